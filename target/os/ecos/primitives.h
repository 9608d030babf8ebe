/* Any CPU under eCos, through its HAL. */
#ifndef RTGPROF_ECOS_PRIMITIVES_H
#define RTGPROF_ECOS_PRIMITIVES_H

#include <cyg/hal/hal_intr.h>
#include <rtgprof/port.h>

#define RTGPROF_CPU_FLAGS 0

typedef CYG_INTERRUPT_STATE rtgprof_guard;

/* Not every HAL tells the compiler that these order memory. */
RTGPROF_INLINE rtgprof_guard rtgprof_mask(void)
{
    rtgprof_guard guard;
    HAL_DISABLE_INTERRUPTS(guard);
    __asm__ volatile("" : : : "memory");
    return guard;
}

RTGPROF_INLINE void rtgprof_unmask(rtgprof_guard guard)
{
    __asm__ volatile("" : : : "memory");
    HAL_RESTORE_INTERRUPTS(guard);
}

/* No HAL macro says; rtgprof_interrupt_enter() does. */
RTGPROF_INLINE unsigned rtgprof_active_interrupt(void)
{
    return RTGPROF_NO_INTERRUPT;
}

#include "../../arch/firmware.h"

#endif
