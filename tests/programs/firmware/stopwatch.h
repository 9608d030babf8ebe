/* Exact instruction counts on MPS2 under -icount shift=7, where 5 instructions take 16 ticks. */
#ifndef STOPWATCH_H
#define STOPWATCH_H

#include "mps2.h"
#include "work.h"

RTGPROF_INLINE uint32_t instructions_in(void (*repeat)(int times), int times)
{
    uint32_t start = MPS2_COUNTER;
    repeat(times);
    return ((MPS2_COUNTER - start) * 5 + 8) / 16;
}

/* What so many more turns cost, which leaves out the cost of starting and of the first time. */
__attribute__((noipa, unused)) static uint32_t cost_of(void (*repeat)(int times), int times)
{
    repeat(1);
    uint32_t once = instructions_in(repeat, times);
    return instructions_in(repeat, 2 * times) - once;
}

/* Profiling is on, but no sample comes unless the program asks for one. */
RTGPROF_INLINE void start_without_timer(void)
{
    CHECK(profile_on(_stext, _etext, 4, 1000) == 0);
    rtgprof_timer_stop();
}

#endif
