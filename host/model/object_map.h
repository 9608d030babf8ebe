/* Which object file defines each function, for -R. */
#ifndef HOST_MODEL_OBJECT_MAP_H
#define HOST_MODEL_OBJECT_MAP_H

#include <glib.h>

struct object_map {
    GPtrArray *objects;    /* each name once, in the map's order */
    GHashTable *object_of; /* from a function's symbol to one of those */
};

#endif
