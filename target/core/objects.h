/* The names of mutexes and queues. */
#ifndef RTGPROF_CORE_OBJECTS_H
#define RTGPROF_CORE_OBJECTS_H

#include "state.h"

struct rtgprof_object {
    struct rtgprof_object_record record;
    char name[RTGPROF_NAME_BYTES];
};

#endif
