/* Between clock ticks and microseconds, with no division and no drift. */
#ifndef RTGPROF_CORE_MICROSECONDS_H
#define RTGPROF_CORE_MICROSECONDS_H

#include "state.h"

/* Both need rtgprof.run.clock_hz to be set. */
uint64_t rtgprof_ticks_to_us(uint64_t ticks);
uint64_t rtgprof_us_to_ticks(uint64_t us);

#endif
