/*
 * All the profiler's data: one static block that is itself a snapshot, so that a debugger can copy
 * it after a crash. Nothing in it ever moves.
 *
 * Shared fields are reached through the port's RTGPROF_LOAD, RTGPROF_STORE and RTGPROF_REPLACE
 * (compare and swap, called with interrupts masked).
 */
#ifndef RTGPROF_CORE_STATE_H
#define RTGPROF_CORE_STATE_H

#include "../arch/select.h"

#include <rtgprof/port.h>
#include <rtgprof/profile.h>
#include <stdbool.h>
#include <stddef.h>

#include "../../gmon/snapshot_records.h"

#define RTGPROF_THREAD_SLOTS (RTGPROF_THREADS + 2)
#define RTGPROF_BLOCKS (RTGPROF_RING_BYTES / RTGPROF_BLOCK_BYTES)
/* Even, so that the next section starts on a multiple of 8. */
#define RTGPROF_ARC_SLOTS (RTGPROF_ARCS / 2 * 2)

/* Set aside for what lies outside the block: one server with its packet, and the hooks' settings.
 */
#define RTGPROF_RESERVED_BYTES (RTGPROF_BLOCK_BYTES + 768 + 48 * RTGPROF_CORES)

#define RTGPROF_BYTES_BESIDE_SAMPLES                                                               \
    (RTGPROF_RESERVED_BYTES + sizeof(struct rtgprof_header) +                                      \
     10 * sizeof(struct rtgprof_section) + sizeof(struct rtgprof_run) +                            \
     sizeof(struct rtgprof_losses) + RTGPROF_STREAMS * sizeof(struct rtgprof_stream) +             \
     RTGPROF_THREAD_SLOTS * sizeof(struct rtgprof_thread_record) +                                 \
     RTGPROF_OBJECTS * sizeof(struct rtgprof_object) + RTGPROF_JOBS * sizeof(struct rtgprof_job) + \
     RTGPROF_BLOCKS * sizeof(struct rtgprof_block) +                                               \
     RTGPROF_ARC_SLOTS * sizeof(struct rtgprof_arc))

/* For each core. */
#define RTGPROF_SAMPLE_SLOTS                                                                     \
    ((RTGPROF_RAM_BYTES - RTGPROF_BYTES_BESIDE_SAMPLES) / sizeof(struct rtgprof_sample_record) / \
     RTGPROF_CORES / 2 * 2)

#ifndef RTGPROF_ARGUMENT_BITS
#define RTGPROF_ARGUMENT_BITS 9
#endif

_Static_assert(RTGPROF_RAM_BYTES >= RTGPROF_BYTES_BESIDE_SAMPLES +
                                        48 * RTGPROF_CORES * sizeof(struct rtgprof_sample_record),
               "RTGPROF_RAM_BYTES leaves no room for samples: raise it, or shrink another table");
_Static_assert(RTGPROF_BLOCKS >= 2 * RTGPROF_CORES + 2, "RTGPROF_RING_BYTES is too small");
_Static_assert(RTGPROF_ARC_SLOTS >= 32, "RTGPROF_ARCS must be at least 32");
_Static_assert(RTGPROF_THREAD_SLOTS <= 1 << RTGPROF_ARGUMENT_BITS, "RTGPROF_THREADS is too large");
_Static_assert(RTGPROF_JOBS >= 1 && RTGPROF_JOBS <= 1 << RTGPROF_ARGUMENT_BITS,
               "RTGPROF_JOBS is out of range");
_Static_assert(RTGPROF_NAME_BYTES % 8 == 0, "RTGPROF_NAME_BYTES must be a multiple of 8");
_Static_assert(RTGPROF_BLOCK_BYTES % 8 == 0 && RTGPROF_BLOCK_BYTES >= 256 &&
                   RTGPROF_BLOCK_BYTES <= 32768,
               "RTGPROF_BLOCK_BYTES must be a multiple of 8, from 256 to 32768");

/* Wide enough for the length of any table. */
#if RTGPROF_RAM_BYTES < 512 * 1024
typedef uint16_t rtgprof_count;
#else
typedef uint32_t rtgprof_count;
#endif

struct rtgprof_state {
    struct rtgprof_header header;
    struct rtgprof_section run_section;
    struct rtgprof_run run;
    struct rtgprof_section streams_section;
    struct rtgprof_stream streams[RTGPROF_STREAMS];
    struct rtgprof_section threads_section;
    struct rtgprof_thread_record threads[RTGPROF_THREAD_SLOTS];
    struct rtgprof_section objects_section;
    struct rtgprof_object objects[RTGPROF_OBJECTS];
    struct rtgprof_section jobs_section;
    struct rtgprof_job jobs[RTGPROF_JOBS];
    struct rtgprof_section blocks_section;
    struct rtgprof_block blocks[RTGPROF_BLOCKS];
    struct rtgprof_section samples_section;
    struct rtgprof_sample_record samples[RTGPROF_CORES * RTGPROF_SAMPLE_SLOTS];
    struct rtgprof_section arcs_section;
    struct rtgprof_arc arcs[RTGPROF_ARC_SLOTS];
    struct rtgprof_section losses_section;
    struct rtgprof_losses losses;
    struct rtgprof_section end_section;
};

/* Bits of rtgprof_live.gates, beside those of enum profile_class. */
#define RTGPROF_GATE_TRACE (1U << 16)  /* the window is open */
#define RTGPROF_GATE_COUNT (1U << 17)  /* profiling is on and not paused */
#define RTGPROF_GATE_TABLES (1U << 18) /* and samples and arcs are not being cleared */

/* Units of rtgprof_live.clearing. The first two count clearings under way, for which the gates stay
 * shut. The last only rises, so that a transfer can tell that one came between. */
#define RTGPROF_CLEARING_COUNTS 1U
#define RTGPROF_CLEARING_ALL (1U << 6)
#define RTGPROF_CLEARING_STEP (1U << 12)

/* In a build for size, keeps one copy of a function that the compiler would repeat. */
#ifdef __OPTIMIZE_SIZE__
#define RTGPROF_SHARED static __attribute__((noinline, no_instrument_function))
#else
#define RTGPROF_SHARED static inline RTGPROF_UNPROFILED
#endif

/* What a snapshot does not need. */
struct rtgprof_live {
    uint32_t gates;
    uint32_t clearing;
    uint32_t exports; /* transfers under way; sample records hold still for them */
    /* The Cortex-M handler in which the kernel idles, or 0: its samples go to the thread. */
    uint32_t idle_exception;
    /* A POSIX port sets these. Only the program's own addresses go into gmon.out. */
    uintptr_t program_bias, program_start, program_size;
    /* Writes record number `index` of the port's own, up to RTGPROF_BLOCK_BYTES, and its `section`.
     * Returns false after the last. A count of 0 leaves that record out. */
    bool (*port_record)(unsigned index, struct rtgprof_section *section, void *record);
    /* Whether the ring must step over this block. */
    bool (*keep_block)(const struct rtgprof_block *block);
};

extern struct rtgprof_state rtgprof;
extern struct rtgprof_live rtgprof_live;

/* Fills in the header and the section headers. */
void rtgprof_describe_state(void);

/* Adds atomically, and returns the sum. */
uint32_t rtgprof_add(uint32_t *counter, uint32_t amount);

/* Adds to one of rtgprof.losses, which stop at their maximum. */
void rtgprof_count_loss(uint32_t *counter, uint32_t amount);

/* Zeroes whole words, leaving a process's untouched pages untouched. */
void rtgprof_clear(void *start, size_t size);

void rtgprof_copy_name(char *to, const char *name);

RTGPROF_INLINE struct rtgprof_section *rtgprof_next_section(const struct rtgprof_section *section)
{
    return (struct rtgprof_section *)((char *)(section + 1) +
                                      section->record_bytes * section->count);
}

/* A port that owns its cores buffers nothing. */
RTGPROF_INLINE void rtgprof_flush(void)
{
    if (!RTGPROF_OWNS_CORES && RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_OFF)
        rtgprof_port_flush();
}

RTGPROF_INLINE bool rtgprof_gate_open(uint32_t gate)
{
    return (RTGPROF_LOAD(rtgprof_live.gates) & gate) != 0;
}

#endif
