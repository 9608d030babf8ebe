#ifndef RTGPROF_CORTEX_M_PRIMITIVES_H
#define RTGPROF_CORTEX_M_PRIMITIVES_H

#include <rtgprof/config.h>
#include <rtgprof/port.h>

/* GCC moves 64-bit numbers through the FPU. In a hook that would fault with the FPU off, or give an
 * integer thread a floating-point context that its stack has no room for. */
#if defined(__ARM_FP) && __GNUC__ >= 9
#pragma GCC target("general-regs-only")
#endif

#define RTGPROF_CPU_FLAGS RTGPROF_RUN_THUMB

/* Assembler serves one Thumb-2 core; Cortex-M0, M23 and multi-core parts use the core's C. */
#if __ARM_ARCH_ISA_THUMB == 2 && RTGPROF_CORES == 1 && !defined(__ARM_BIG_ENDIAN)
#define RTGPROF_TUNED_MCOUNT
#define RTGPROF_TUNED_SAMPLE
#if RTGPROF_NAME_BYTES == 16 && RTGPROF_BLOCK_BYTES <= 1024
#define RTGPROF_TUNED_SWITCH
#endif
#endif

/* The body is one asm statement, whose operands are all constants. */
#define RTGPROF_NAKED __attribute__((naked, used, noinline)) RTGPROF_UNPROFILED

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
