/*
 * Call counts: a hash table with write-once keys and linear probing into a spare tail.
 * A tuned mcount does the same search in assembler, and calls rtgprof_call_at() only to insert.
 */
#ifndef RTGPROF_CORE_ARCS_H
#define RTGPROF_CORE_ARCS_H

#define RTGPROF_ARC_PROBES 16
#define RTGPROF_HASH_MULTIPLIER 0x9e3779b1

#ifndef __ASSEMBLER__
#include "state.h"

#define RTGPROF_ARC_HOMES (RTGPROF_ARC_SLOTS - RTGPROF_ARC_PROBES + 1)

/* What mcount needs, in the order in which assembler loads it. */
struct rtgprof_arc_gate {
    struct rtgprof_arc *table; /* NULL unless calls are being counted */
    uint32_t multiplier;
    uint32_t homes;
};

extern struct rtgprof_arc_gate rtgprof_arc_gate;

/* Maps a key evenly onto [0, homes). */
RTGPROF_INLINE uint32_t rtgprof_home(uint32_t key, uint32_t homes)
{
    return (uint32_t)((uint64_t)(key * (uint32_t)RTGPROF_HASH_MULTIPLIER) * homes >> 32);
}

RTGPROF_INLINE uint32_t rtgprof_arc_key(uintptr_t caller, uintptr_t callee)
{
    return (uint32_t)(caller + (callee << 7));
}

/* Counts the call in `slot`, claiming the slot if it is free. False if another arc has it. */
bool rtgprof_call_at(uintptr_t caller, uintptr_t callee, struct rtgprof_arc *slot);

void rtgprof_arcs_clear(void);
#endif

#endif
