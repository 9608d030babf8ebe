/* eCos's HAL contract, as the timer of any board that defines no other. It has no clock. */
#include "../../select.h"

#ifdef RTGPROF_PORT_HAL_TIMER
#include <rtgprof/board.h>

#include "profile/profile.h"

#define DEFAULT __attribute__((weak, used)) RTGPROF_UNPROFILED
#define MAX_INTERVAL_US 4000000

#pragma weak hal_enable_profile_timer
#pragma weak hal_disable_profile_timer

DEFAULT bool rtgprof_timer_start(struct rtgprof_timing *timing)
{
    if (!hal_enable_profile_timer)
        return false;
    int interval_us = hal_enable_profile_timer((int)(timing->interval_ns / 1000));
    timing->interval_ns = (uint32_t)interval_us * 1000;
    return interval_us > 0 && interval_us <= MAX_INTERVAL_US;
}

DEFAULT void rtgprof_timer_reload(uint32_t ticks)
{
    (void)ticks;
}

DEFAULT void rtgprof_timer_stop(void)
{
    if (hal_disable_profile_timer)
        hal_disable_profile_timer();
}

DEFAULT uint32_t rtgprof_clock_start(void)
{
    return 0;
}

DEFAULT uintptr_t rtgprof_clock(void)
{
    return 0;
}

RTGPROF_UNPROFILED void __profile_hit(uintptr_t pc)
{
    rtgprof_sample(pc, RTGPROF_NO_INTERRUPT);
}
#endif
