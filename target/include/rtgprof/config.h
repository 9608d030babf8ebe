/* Defaults. Override them with -D, or in an rtgprof_config.h on the include path. */
#ifndef RTGPROF_CONFIG_H
#define RTGPROF_CONFIG_H

#ifdef __has_include
#if __has_include("rtgprof_config.h")
#include "rtgprof_config.h"
#endif
#endif

/* All the RAM that the profiler may use, stacks aside. */
#ifndef RTGPROF_RAM_BYTES
#define RTGPROF_RAM_BYTES 8192
#endif

/* 0: record no events until profile_trace_start(). */
#ifndef RTGPROF_TRACE_AT_START
#define RTGPROF_TRACE_AT_START 1
#endif

/* 0: let the ring overwrite the events around each job's worst miss. */
#ifndef RTGPROF_KEEP_WORST_MISS
#define RTGPROF_KEEP_WORST_MISS 1
#endif

#ifndef RTGPROF_CORES
#define RTGPROF_CORES 1
#endif

/*
 * How the RAM is shared out. Samples get what the rest leave.
 */

/* Threads that can be told apart; any more are counted together. */
#ifndef RTGPROF_THREADS
#define RTGPROF_THREADS (RTGPROF_RAM_BYTES < 256 * 1024 ? 2 + RTGPROF_RAM_BYTES / 1024 : 254)
#endif

/* Mutexes and queues that can have a name. */
#ifndef RTGPROF_OBJECTS
#define RTGPROF_OBJECTS (RTGPROF_THREADS / 2)
#endif

/* Pairs of a job and a thread that runs it. */
#ifndef RTGPROF_JOBS
#define RTGPROF_JOBS (RTGPROF_THREADS / 3)
#endif

/* Characters kept of each name; a multiple of 8. */
#ifndef RTGPROF_NAME_BYTES
#define RTGPROF_NAME_BYTES 16
#endif

/* Above the default size most goes to arcs, since -pg is the usual reason to raise it. */
#define RTGPROF_EXTRA_RAM (RTGPROF_RAM_BYTES > 8192 ? RTGPROF_RAM_BYTES - 8192 : 0)

/* Slots for call arcs. Losses begin at about two thirds full. */
#ifndef RTGPROF_ARCS
#define RTGPROF_ARCS \
    ((RTGPROF_RAM_BYTES / 8 + RTGPROF_EXTRA_RAM * 3 / 8) / (3 * __SIZEOF_POINTER__))
#endif

/* The event ring. */
#ifndef RTGPROF_RING_BYTES
#define RTGPROF_RING_BYTES (RTGPROF_RAM_BYTES * 3 / 8 - RTGPROF_EXTRA_RAM / 8)
#endif

#ifndef RTGPROF_BLOCK_BYTES
#define RTGPROF_BLOCK_BYTES 256
#endif

#endif
