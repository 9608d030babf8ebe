/* The sampling timer's handler. It finds what was interrupted in the exception frame: bit 2 of
 * EXC_RETURN says which stack has that, and the saved xPSR which handler, if any, was running. */
#include "../../core/sampler.h"

#ifdef RTGPROF_PORT_CORTEX_M
#include <rtgprof/board.h>

#define EXCEPTION_MASK 0x1ffU

/* See os/bare/firmware.c. */
__attribute__((used)) const char rtgprof_handler_anchor = 0;

struct exception_frame {
    uint32_t r0_to_r3[4], ip, lr, pc, xpsr;
};

RTGPROF_UNPROFILED static void sample_frame(const struct exception_frame *frame)
{
    rtgprof_take_sample(frame->pc, rtgprof_in_exception(frame->xpsr & EXCEPTION_MASK), true);
}

RTGPROF_NAKED void RTGPROF_SAMPLE_HANDLER(void)
{
#if __ARM_ARCH_ISA_THUMB == 2
    /* What runs on the process stack is no handler. */
    __asm__ volatile("    tst     lr, #4                       \n"
                     "    beq     0f                           \n"
                     "    mrs     r0, psp                      \n"
                     "    ldr     r0, [r0, %[pc]]              \n"
                     "    movs    r1, #0                       \n"
                     "    movs    r2, #1                       \n"
                     "    b       %c[take]                     \n"
                     "0:  mov     r0, sp                       \n"
                     "    b       %c[sample]"
                     :
                     : [sample] "i"(sample_frame), [take] "i"(rtgprof_take_sample),
                       [pc] "i"(offsetof(struct exception_frame, pc)));
#else
    __asm__ volatile("    .syntax unified                      \n"
                     "    mov     r0, sp                       \n"
                     "    mov     r1, lr                       \n"
                     "    lsls    r1, r1, #29                  \n"
                     "    bpl     0f                           \n"
                     "    mrs     r0, psp                      \n"
                     "0:  ldr     r1, =%c[sample]              \n"
                     "    bx      r1                           \n"
                     "    .ltorg"
                     :
                     : [sample] "i"(sample_frame));
#endif
}
#endif
