#ifndef RTGPROF_CORTEX_M_PRIMITIVES_H
#define RTGPROF_CORTEX_M_PRIMITIVES_H

#include <rtgprof/port.h>

#define RTGPROF_CPU_FLAGS RTGPROF_RUN_THUMB

typedef uint32_t rtgprof_guard;

/* PRIMASK, not BASEPRI: the sampler may be more urgent than anything the kernel masks. */
RTGPROF_INLINE rtgprof_guard rtgprof_mask(void)
{
    rtgprof_guard guard;
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(guard) : : "memory");
    return guard;
}

RTGPROF_INLINE void rtgprof_unmask(rtgprof_guard guard)
{
    __asm__ volatile("msr primask, %0" : : "r"(guard) : "memory");
}

RTGPROF_INLINE unsigned rtgprof_active_interrupt(void)
{
    unsigned number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    return number ? number : RTGPROF_NO_INTERRUPT;
}

#include "../firmware.h"

#endif
