/* PC samples by bucket and context, in a table whose size does not depend on the code's. */
#ifndef RTGPROF_CORE_SAMPLES_H
#define RTGPROF_CORE_SAMPLES_H

#include "state.h"

/* Records that may hold one key. */
#define RTGPROF_SAMPLE_WAYS 4
/* The first records of each core's table are single buckets. */
#define RTGPROF_FINE_SLOTS (RTGPROF_SAMPLE_SLOTS * 8 / 32)

/*
 * What the sampling handler needs, for assembler to load at once. A tuned handler steps the seed as
 * rtgprof_sample() does and counts a sample whose record it finds. For any other sample it calls
 * rtgprof_sample_count(). Then it calls rtgprof_sample_detour() if seed & detour_mask is 0.
 */
struct rtgprof_sampler {
    uint32_t seed;
    uint32_t multiplier;
    uint32_t shortest; /* timer ticks; the interval is this plus a random part of `spread` */
    uint32_t spread;
    uint32_t detour_mask;
    uintptr_t start;
    uintptr_t size; /* 0 unless samples are being counted */
    uintptr_t bucket_mask;
    struct rtgprof_sample_record *table;
    uint32_t homes;
    uint32_t admission_seed;
};

extern struct rtgprof_sampler rtgprof_samplers[RTGPROF_CORES];

RTGPROF_INLINE uint32_t rtgprof_sample_key(uintptr_t address, unsigned context)
{
    return (uint32_t)address + (context << 16);
}

void rtgprof_sample_count(uintptr_t pc, unsigned context);

/* Keeps the clock, and puts the sample on the timeline. */
void rtgprof_sample_detour(uintptr_t pc, unsigned interrupt);

/* Counts `weight` samples at `pc`, or of the kernel if it is RTGPROF_SAMPLE_KERNEL. Each core's
 * table has one writer: its handler, or a port's thread inside rtgprof_control_enter(). */
void rtgprof_samples_add(uintptr_t pc, unsigned context, uint32_t weight);

/* After rtgprof.run has its range and bucket size. */
void rtgprof_samples_configure(uint32_t timer_ticks);

#endif
