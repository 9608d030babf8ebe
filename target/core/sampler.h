/* What happens at each tick of the sampling timer. */
#ifndef RTGPROF_CORE_SAMPLER_H
#define RTGPROF_CORE_SAMPLER_H

#include "ring.h"
#include "samples.h"
#include "schedule.h"

/* The timer ticks until the next sample. */
RTGPROF_INLINE uint32_t rtgprof_next_interval(void)
{
    struct rtgprof_sample_table *sampler = &rtgprof_sample_tables[rtgprof_core()];
    return sampler->shortest +
           (uint32_t)((uint64_t)rtgprof_random(&sampler->seed) * sampler->spread >> 32);
}

/* `in_handler` is one more than the number of the handler that the CPU says was running, or 0. */
void rtgprof_take_sample(uintptr_t pc, unsigned in_handler);
void rtgprof_sample_and_do_chores(uintptr_t pc, unsigned in_handler);

RTGPROF_INLINE void rtgprof_take_sample_inline(uintptr_t pc, unsigned in_handler)
{
    struct rtgprof_sample_table *sampler = &rtgprof_sample_tables[rtgprof_core()];
    if (!RTGPROF_LIKELY(--sampler->until_chores && !RTGPROF_LOAD(rtgprof.run.reset_requested))) {
        rtgprof_sample_and_do_chores(pc, in_handler);
        return;
    }
    rtgprof_record_inline(RTGPROF_SAMPLES, rtgprof_event(RTGPROF_EVENT_SAMPLE, in_handler),
                          RTGPROF_VALUES(pc));
    rtgprof_count_sample(pc, in_handler ? RTGPROF_CONTEXT_INTERRUPT + in_handler - 1
                                        : rtgprof_context(&rtgprof.streams[rtgprof_core()]));
}

RTGPROF_INLINE unsigned rtgprof_in_handler(unsigned interrupt)
{
    return (interrupt + 1) % (1U << RTGPROF_ARGUMENT_BITS);
}

/* For a Cortex-M's sampler, which has the number of the exception that it interrupted, or 0. */
RTGPROF_INLINE unsigned rtgprof_in_exception(unsigned number)
{
    return !number || number == rtgprof_live.idle_exception ? 0 : number + 1;
}

#endif
