/*
 * The clock. A HAL offers only the time since the last tick, and the kernel counts ticks late, in a
 * DSR. So periods are counted here: when the time steps back, or else when the tick interrupts.
 */
#include <rtgprof/board.h>

#include "../../select.h"
#include "ecos.h"

#ifdef CYGPKG_PROFILE_THREADS
#include <pkgconf/kernel.h>

#define PERIOD ((uint32_t)CYGNUM_KERNEL_COUNTERS_RTC_PERIOD)

static uint32_t period_start;
static uint32_t last_offset;
static uint32_t latest;
static bool period_counted; /* that of the tick which is due or under way */
static bool in_tick;

RTGPROF_UNPROFILED uint32_t rtgprof_clock_start(void)
{
    /* A tick is NUMERATOR / DENOMINATOR nanoseconds. The compiler does this sum. */
    return (uint32_t)(1e9 * PERIOD * CYGNUM_HAL_RTC_DENOMINATOR / CYGNUM_HAL_RTC_NUMERATOR + 0.5);
}

RTGPROF_UNPROFILED uintptr_t rtgprof_clock(void)
{
    rtgprof_guard guard = rtgprof_mask();
    cyg_uint32 offset;
    HAL_CLOCK_READ(&offset);
    /* Some counters run on past the period until the kernel resets them. */
    if (offset >= PERIOD)
        offset -= PERIOD;
    if (offset < last_offset) {
        period_start += PERIOD;
        period_counted = true;
    }
    last_offset = offset;
    if ((int32_t)(period_start + offset - latest) > 0)
        latest = period_start + offset;
    uint32_t now = latest;
    rtgprof_unmask(guard);
    return now;
}

RTGPROF_UNPROFILED void rtgprof_ecos_tick(void)
{
    if (!in_tick && !period_counted) {
        period_start += PERIOD;
        latest = period_start;
        last_offset = 0;
    }
    in_tick = true;
}

RTGPROF_UNPROFILED void rtgprof_ecos_tick_done(void)
{
    rtgprof_ecos_tick();
    in_tick = period_counted = false;
    last_offset = 0;
}
#else
RTGPROF_UNPROFILED uint32_t rtgprof_clock_start(void)
{
    return 0;
}

RTGPROF_UNPROFILED uintptr_t rtgprof_clock(void)
{
    return 0;
}
#endif
