/* Interrupt handlers, the tick, and sleep without ticks. */
#include "../../core/schedule.h"
#include "freertos_port.h"

#ifdef RTGPROF_FREERTOS_H
#define SYSTICK 15

/* From 11.0 the kernel brackets SysTick, which the project may have wrapped as well. */
static struct {
    uint8_t depth;
    bool kernel_inside;
} systicks[RTGPROF_CORES];

/* A HAL runs SysTick before the scheduler does, when there is no task to sample. */
static bool kernel_has_ticked;

RTGPROF_INLINE void begin_systick(void)
{
    if (!RTGPROF_TIMER_SYSTICK)
        return;
    rtgprof_systick_count();
    if (kernel_has_ticked)
        rtgprof_systick_sample();
}

RTGPROF_UNPROFILED void rtgprof_freertos_enter(void)
{
    unsigned number = rtgprof_active_interrupt();
    if (number == RTGPROF_NO_INTERRUPT || (number == SYSTICK && systicks[rtgprof_core()].depth++))
        return;
    if (number == SYSTICK)
        begin_systick();
    rtgprof_interrupt_enter(number);
}

RTGPROF_UNPROFILED void rtgprof_freertos_leave(const int *scope)
{
    (void)scope;
    unsigned number = rtgprof_active_interrupt();
    if (number != RTGPROF_NO_INTERRUPT && (number != SYSTICK || !--systicks[rtgprof_core()].depth))
        rtgprof_interrupt_exit();
}

RTGPROF_UNPROFILED void rtgprof_freertos_kernel_enter(void)
{
    if (rtgprof_active_interrupt() == SYSTICK && !systicks[rtgprof_core()].kernel_inside) {
        systicks[rtgprof_core()].kernel_inside = true;
        rtgprof_freertos_enter();
    }
}

/* portYIELD_FROM_ISR() comes here too, from handlers whose entry the kernel never saw. */
RTGPROF_UNPROFILED void rtgprof_freertos_kernel_leave(void)
{
    if (rtgprof_active_interrupt() == SYSTICK && systicks[rtgprof_core()].kernel_inside) {
        systicks[rtgprof_core()].kernel_inside = false;
        rtgprof_freertos_leave(NULL);
    }
}

RTGPROF_UNPROFILED void rtgprof_freertos_from_interrupt(void)
{
    unsigned number = rtgprof_active_interrupt();
    if (number != RTGPROF_NO_INTERRUPT && !RTGPROF_LOAD(rtgprof.streams[rtgprof_core()].depth))
        RTGPROF_STORE(rtgprof_freertos_facts.unwrapped_exception, number);
}

/* The kernel holds ticks back while the scheduler is suspended, and calls this again for each when
 * it resumes. A task that one of them wakes has been kept waiting since the first call. */
RTGPROF_UNPROFILED void rtgprof_freertos_tick(uint32_t count, int suspended)
{
    static uint32_t held_back;
    if (RTGPROF_TIMER_SYSTICK && rtgprof_active_interrupt() == SYSTICK) {
        kernel_has_ticked = true;
        if (!systicks[0].depth)
            begin_systick();
    }
    held_back = suspended ? held_back + 1 : 0;
    if (suspended)
        rtgprof_freertos_end_delays((TickType_t)(count + held_back));
}

#if configUSE_TICKLESS_IDLE
static uint64_t fell_asleep; /* 0 if not profiling then */

RTGPROF_UNPROFILED void rtgprof_freertos_sleep(void)
{
    fell_asleep = rtgprof_gate_open(RTGPROF_GATE_COUNT) ? rtgprof_keep_time() : 0;
}

/* A deep sleep stops most timers, which shows only against the kernel's count of ticks. */
RTGPROF_UNPROFILED void rtgprof_freertos_slept(uint32_t ticks)
{
    if (!fell_asleep || ticks < 2 || !rtgprof_gate_open(RTGPROF_GATE_COUNT))
        return;
    /* The first tick may be a short one, and a sleep timer's oscillator an eighth off. */
    uint64_t whole_ticks = (uint64_t)(ticks - 1) * rtgprof.run.clock_hz;
    if ((rtgprof_keep_time() - fell_asleep) * configTICK_RATE_HZ < whole_ticks - whole_ticks / 8)
        RTGPROF_STORE(rtgprof_freertos_facts.clock_stopped_in, rtgprof.run.number);
}
#else
RTGPROF_UNPROFILED void rtgprof_freertos_slept(uint32_t ticks)
{
    (void)ticks;
}
#endif

#if RTGPROF_CORES > 1 && defined(RTGPROF_CORTEX_M_PRIMITIVES_H)
RTGPROF_UNPROFILED unsigned rtgprof_core(void)
{
    return (unsigned)portGET_CORE_ID();
}
#endif
#endif
