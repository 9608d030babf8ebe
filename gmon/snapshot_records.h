/* The snapshot's records as the target lays them out. One whose first word is 0 is unused. */
#ifndef RTGPROF_SNAPSHOT_RECORDS_H
#define RTGPROF_SNAPSHOT_RECORDS_H

#include <rtgprof/config.h>
#include <stdint.h>

#include "snapshot_format.h"

/* The same layout on CPUs that align 64-bit numbers to 4 bytes. */
typedef uint64_t rtgprof_u64 __attribute__((aligned(8)));

struct rtgprof_header {
    char magic[RTGPROF_MAGIC_BYTES];
    uint8_t version;
    uint8_t form;
    uint8_t big_endian;
    uint8_t pointer_bytes;
    uint32_t memory_bytes;
};

struct rtgprof_section {
    uint16_t type;
    uint16_t record_bytes;
    uint32_t count;
};

struct rtgprof_run {
    uint32_t number;
    uint32_t counts_cleared;
    uint8_t state;
    uint8_t tracing;
    uint8_t reset_requested; /* set by a debugger; the next sample completes the reset */
    uint8_t bucket_shift;
    uint8_t argument_bits;
    uint8_t build_id_bytes;
    uint16_t flags;
    uint32_t clock_hz;
    uint32_t interval_ns;
    uint32_t next_sequence;
    uint32_t shut_classes;
    rtgprof_u64 boot;
    rtgprof_u64 started;
    rtgprof_u64 now;         /* when it was last brought up to date */
    rtgprof_u64 active;      /* ticks not paused, up to `now` */
    uint32_t hook_pair_cost; /* in 1/256 of a tick, as the next */
    uint32_t sample_cost;
    uint8_t build_id[RTGPROF_BUILD_ID_BYTES];
    uint32_t timeline_cost; /* likewise, of also recording the sample as an event */
    uintptr_t range_start;
    uintptr_t range_size;
    uintptr_t state_address; /* these two expose a wrong ELF where there is no build ID */
    uintptr_t profile_on_address;
};

struct rtgprof_block;

#define RTGPROF_NESTING 6

/* One writer of events: a core, or a thread on a system whose cores are not ours. */
struct rtgprof_stream {
    uint8_t kind;
    uint8_t depth; /* of interrupts */
    uint16_t thread;
    uint16_t cpu;
    uint16_t run;
    rtgprof_u64 events; /* written or dropped, those in `owned` aside */
    rtgprof_u64 time;   /* a recent full reading of the clock */
    rtgprof_u64 interrupt_ticks;
    uintptr_t since; /* time up to here has been charged */
    /* The rest is not part of the format. */
    rtgprof_u64 *charged;
    struct rtgprof_block *block; /* `owned`, or NULL once recording has been stopped */
    struct rtgprof_block *owned;
    uint16_t interrupts[RTGPROF_NESTING];
    uint8_t next_block_flags;
};

struct rtgprof_thread_record {
    uint32_t flags; /* and the priority, above RTGPROF_PRIORITY_SHIFT */
    uint32_t switches;
    rtgprof_u64 running;
    uintptr_t id;
    uintptr_t ready_at; /* 0 once a job has used it */
    char name[RTGPROF_NAME_BYTES];
};

struct rtgprof_object {
    _Alignas(8) uintptr_t address;
    char name[RTGPROF_NAME_BYTES];
};

struct rtgprof_job {
    uint32_t flags; /* and the context, above RTGPROF_JOB_CONTEXT_SHIFT */
    uint32_t missed;
    rtgprof_u64 runs;
    rtgprof_u64 total, worst, worst_release;
    rtgprof_u64 release; /* of the latest run */
    uintptr_t best, deadline;
    const char *key;
    uintptr_t begun;
    char name[RTGPROF_NAME_BYTES];
};

#define RTGPROF_BLOCK_HEADER_BYTES (32 + 2 * sizeof(uintptr_t))
#define RTGPROF_BLOCK_WORDS ((RTGPROF_BLOCK_BYTES - RTGPROF_BLOCK_HEADER_BYTES) / 4)

struct rtgprof_block {
    uint32_t sequence; /* 0 while the header is being written */
    uint32_t closed;   /* the ring's next sequence when it was closed, or RTGPROF_BLOCK_OPEN */
    rtgprof_u64 start;
    rtgprof_u64 first_event;
    uint16_t stream;
    uint16_t run;
    uint16_t thread;
    uint8_t depth;
    uint8_t flags;
    uint32_t fill; /* words << 16 | events, so that one addition counts both */
    uintptr_t last;
    uint32_t words[RTGPROF_BLOCK_WORDS];
};

struct rtgprof_sample_record {
    uint32_t count;
    uint16_t context;
    uint8_t coarseness; /* it covers 2^coarseness buckets */
    uint8_t standing;   /* not part of the format; see core/samples.c */
    uintptr_t address;
};

struct rtgprof_arc {
    uintptr_t count; /* in the low 32 bits */
    uintptr_t caller;
    uintptr_t callee;
};

struct rtgprof_losses {
    uint32_t present;
    uint32_t unplaced_samples;
    uint32_t outside_samples; /* those that have no sample record */
    uint32_t dropped_samples;
    uint32_t calls;
    uint32_t events; /* those that no stream counted */
    uint32_t threads;
    uint32_t job_runs;
};

/* Ports generate the next two, and notes, as a snapshot is sent. */

struct rtgprof_module {
    rtgprof_u64 start, end;
    rtgprof_u64 bias; /* run-time address minus the ELF's */
    uint16_t flags;
    uint16_t build_id_bytes;
    uint8_t build_id[RTGPROF_BUILD_ID_BYTES];
    char path[];
};

struct rtgprof_fact {
    uint32_t kind;
    uint32_t context;
    rtgprof_u64 value;
    char text[];
};

#endif
