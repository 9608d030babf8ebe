/* The sampler is the profiler's only sure way to get the CPU, so it also does the chores: each is
 * cut into steps that are short enough for an interrupt handler. */
#include "sampler.h"

#include "control.h"
#include "threads.h"

/* With the slowest interval that counts as quick, this is under a second, and so under one wrap of
 * any clock. */
#define SAMPLES_BETWEEN_CHORES 64
#define HURRIED_INTERVAL_NS 100000U
#define COST_SMOOTHING 16

/* What it costs to get into the handler and reload the timer, which the sampler cannot time. It is
 * in eighths of the time that the chores take; a test compares the sum with the truth. */
#ifndef RTGPROF_ENTRY_EIGHTHS
#define RTGPROF_ENTRY_EIGHTHS 2
#endif

RTGPROF_UNPROFILED static void set_interval(struct rtgprof_sample_table *sampler, uint32_t ticks)
{
    /* A spread of one whole interval makes the phase against any tick of that period even. */
    RTGPROF_STORE(sampler->shortest, ticks - ticks / 2);
    RTGPROF_STORE(sampler->spread, ticks | 1);
}

RTGPROF_UNPROFILED void rtgprof_set_timer_ticks(uint32_t ticks)
{
    for (unsigned core = 0; core < RTGPROF_CORES; core++) {
        RTGPROF_STORE(rtgprof_sample_tables[core].timer_ticks, ticks);
        RTGPROF_STORE(rtgprof_sample_tables[core].until_chores, 1);
        set_interval(&rtgprof_sample_tables[core], ticks);
    }
}

/* Nothing is counted during a reset, so the timer may as well hurry it along. */
RTGPROF_INLINE void go_on_resetting(struct rtgprof_sample_table *sampler)
{
    uint32_t haste = rtgprof_reset_step() ? rtgprof.run.interval_ns / HURRIED_INTERVAL_NS : 0;
    uint32_t ticks = haste ? sampler->timer_ticks / haste : 0;
    set_interval(sampler, ticks >= 2 ? ticks : sampler->timer_ticks);
}

/* Two boots of one firmware soon differ in where and when they are sampled. */
RTGPROF_INLINE void extend_trail(uintptr_t pc, uint64_t now)
{
    uint32_t chores = ++rtgprof_live.chores, mark = 0;
    rtgprof_live.history += (uint32_t)pc + (uint32_t)now + (uint32_t)rtgprof.streams->record.next;
    rtgprof_random(&rtgprof_live.history);
    if (chores & (chores - 1))
        return;
    while (chores >>= 1)
        mark++;
    if (mark < RTGPROF_TRAIL_MARKS && !rtgprof.run.trail[mark])
        RTGPROF_STORE(rtgprof.run.trail[mark], (uint16_t)(rtgprof_live.history >> 16 | 1));
}

/* The sampler cannot sample itself, so it times itself now and then. */
RTGPROF_INLINE void note_cost(uint32_t sample_ticks, uint32_t chore_ticks, uint32_t samples)
{
    uint32_t cost = sample_ticks * RTGPROF_COST_UNITS +
                    chore_ticks * (RTGPROF_COST_UNITS / 8 * RTGPROF_ENTRY_EIGHTHS +
                                   RTGPROF_COST_UNITS / samples);
    uint32_t weight =
        rtgprof_live.chores - 1 < COST_SMOOTHING ? rtgprof_live.chores : COST_SMOOTHING;
    int32_t step = (int32_t)(cost - rtgprof.run.sample_cost) / (int32_t)weight;
    RTGPROF_STORE(rtgprof.run.sample_cost, rtgprof.run.sample_cost + (uint32_t)step);
}

RTGPROF_RARE void rtgprof_sample_and_do_chores(uintptr_t pc, unsigned in_handler)
{
    struct rtgprof_sample_table *sampler = &rtgprof_sample_tables[rtgprof_core()];
    bool leads = rtgprof_core() == 0;
    sampler->until_chores = 1;
    if (RTGPROF_LOAD(rtgprof.run.state) == RTGPROF_OFF)
        return;
    if (RTGPROF_LOAD(rtgprof.run.reset_requested) || RTGPROF_LOAD(rtgprof_live.reset_page)) {
        if (leads)
            go_on_resetting(sampler);
        return;
    }
    uintptr_t began = rtgprof_read_clock();
    sampler->until_chores = 2;
    rtgprof_take_sample(pc, in_handler);
    uintptr_t sampled = rtgprof_read_clock();

    uint64_t now = rtgprof_keep_time();
    rtgprof_ring_catch_up();
    if (rtgprof_samples_yield_step() || (leads && rtgprof_fold_step(RTGPROF_KEPT_ENDED)))
        return;
    /* With several cores every sample keeps time, since only a core itself may charge it. */
    bool every_sample = RTGPROF_CORES > 1 || rtgprof.run.interval_ns > RTGPROF_SLOW_INTERVAL_NS;
    sampler->until_chores = every_sample ? 1 : SAMPLES_BETWEEN_CHORES;
    if (leads && rtgprof_gate_open(RTGPROF_GATE_TABLES)) {
        extend_trail(pc, now);
        note_cost((uint32_t)(sampled - began), (uint32_t)(rtgprof_read_clock() - sampled),
                  sampler->until_chores);
    }
}

RTGPROF_RARE void rtgprof_take_sample(uintptr_t pc, unsigned in_handler)
{
    rtgprof_take_sample_inline(pc, in_handler);
}

RTGPROF_UNPROFILED uint32_t rtgprof_sample(uintptr_t pc, unsigned interrupt)
{
    rtgprof_take_sample(pc, rtgprof_in_handler(interrupt));
    return rtgprof_next_interval();
}
