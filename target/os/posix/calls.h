/*
 * Call counts without contention. Each thread counts in a lane of its own, and a flush adds what is
 * new there to the core's table. Calls that find no lane or no room in it go straight to that
 * table.
 */
#ifndef RTGPROF_POSIX_CALLS_H
#define RTGPROF_POSIX_CALLS_H

#define RTGPROF_LANE_BITS 12
#define RTGPROF_LANE_PROBES 8

#ifndef __ASSEMBLER__
#include <stdint.h>

/* mcount knows this layout. Keys are written once. */
struct rtgprof_lane_entry {
    uintptr_t caller, callee;
    uint64_t count;
    uint64_t harvested;
};

/* For mcount, once calls are being counted. It calls nothing outside this library. */
void rtgprof_lane_call(uintptr_t caller, uintptr_t callee);

/* Inside rtgprof_control_enter(). */
void rtgprof_lanes_harvest(void);

/* Passes the lane of a thread that is ending on to another. */
void rtgprof_lane_leave(void);

/* In a child, frees the lanes of the parent's other threads. */
void rtgprof_lanes_forget(void);
#endif

#endif
