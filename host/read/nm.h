/* What nm prints: a list of symbols for -S, or with -o a map of object files for -R. */
#ifndef HOST_READ_NM_H
#define HOST_READ_NM_H

#include "model/object_map.h"
#include "model/symbols_table.h"

/* Adds the functions to `candidates` (struct code_symbol). `table` gives their sections. */
bool nm_read_symbols(const char *path, struct symbols *symbols, const struct symbol_table *table,
                     GArray *candidates, GError **error);

/* The map needs clearing whether or not this succeeds. */
bool nm_read_object_map(const char *path, struct object_map *map, GError **error);
void object_map_clear(struct object_map *map);

typedef struct object_map ObjectMap;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ObjectMap, object_map_clear)

#endif
