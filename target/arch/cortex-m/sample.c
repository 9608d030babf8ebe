/* The sampling timer's handler. It finds what was interrupted in the exception frame: bit 2 of
 * EXC_RETURN says which stack has that, and the saved xPSR which handler, if any, was running. */
#include "../../core/samples.h"

#ifdef RTGPROF_CORTEX_M_PRIMITIVES_H
#include <rtgprof/board.h>

#define EXCEPTION_MASK 0x1ffU

/* See os/bare/firmware.c. */
__attribute__((used)) const char rtgprof_handler_anchor = 0;

#ifdef RTGPROF_TUNED_SAMPLE
_Static_assert(offsetof(struct rtgprof_sampler, multiplier) == 4 &&
                   offsetof(struct rtgprof_sampler, shortest) == 8 &&
                   offsetof(struct rtgprof_sampler, spread) == 12 &&
                   offsetof(struct rtgprof_sampler, detour_mask) == 16 &&
                   offsetof(struct rtgprof_sampler, start) == 20 &&
                   offsetof(struct rtgprof_sampler, size) == 24 &&
                   offsetof(struct rtgprof_sampler, bucket_mask) == 28 &&
                   offsetof(struct rtgprof_sampler, table) == 32,
               "the handler loads its settings at once");
_Static_assert(sizeof(struct rtgprof_sample_record) == 12 &&
                   offsetof(struct rtgprof_sample_record, context) == 4 &&
                   offsetof(struct rtgprof_sample_record, address) == 8,
               "the handler loads a record at once");

#define HOMES (RTGPROF_FINE_SLOTS - RTGPROF_SAMPLE_WAYS + 1)
#ifdef __OPTIMIZE_SIZE__
#define UNROLLED_WAYS 1
#else
#define UNROLLED_WAYS RTGPROF_SAMPLE_WAYS
#endif

/* rtgprof_timer_interrupt() with r5 the PC, r6 the context and r7 zero when a detour is due. */
RTGPROF_NAKED void RTGPROF_SAMPLE_HANDLER(void)
{
    __asm__ volatile("    push    {r3-r11, lr}                 \n"
                     "    ldr     r1, =%c[sampler]             \n"
                     "    ldm     r1, {r2, r4-r11}             \n"
                     "    mla     r2, r2, r4, r4               \n"
                     "    str     r2, [r1]                     \n"
                     "    ands    r7, r2                       \n"
                     "    umull   r1, r0, r2, r6               \n"
                     "    add     r0, r5                       \n"
                     "    tst     lr, #4                       \n"
                     "    beq     7f                           \n"
                     "    mrs     r5, psp                      \n"
                     "    ldr     r5, [r5, #24]                \n"
                     "0:  ldr     r6, =%c[thread]              \n"
                     "    ldrh    r6, [r6]                     \n"
                     "1:  bl      %c[reload]                   \n"

                     "    sub     r8, r5, r8                   \n"
                     "    cmp     r8, r9                       \n"
                     "    bhs     5f                           \n"
                     "    and     r10, r5                      \n"
                     "    add     r0, r10, r6, lsl #16         \n"
                     "    muls    r0, r4, r0                   \n"
                     "    ldr     r1, =%c[homes]               \n"
                     "    umull   r0, r1, r0, r1               \n"
                     "    add     r1, r1, r1, lsl #1           \n"
                     "    add     r3, r11, r1, lsl #2          \n"
                     /* Each record that may hold the key. The last falls through to the core. */
                     "    .rept   %c[ways]                     \n"
                     "    ldm     r3!, {r0, r1, r2}            \n"
                     "    cmp     r2, r10                      \n"
                     "    bne     2f                           \n"
                     "    eors    r1, r6                       \n"
                     "    lsls    r1, r1, #16                  \n"
                     "    beq     3f                           \n"
                     "2:                                       \n"
                     "    .endr                                \n"
                     "5:  mov     r0, r5                       \n"
                     "    mov     r1, r6                       \n"
                     "    bl      %c[count]                    \n"
                     "    b       4f                           \n"
                     "3:  adds    r0, #1                       \n"
                     "    beq     5b                           \n"
                     "    str     r0, [r3, #-12]               \n"
                     "4:  cbz     r7, 6f                       \n"
                     "    pop     {r3-r11, pc}                 \n"

                     "6:  mov     r0, r5                       \n"
                     "    subs    r1, r6, %[interrupt]         \n"
                     "    it      lo                           \n"
                     "    movlo   r1, #-1                      \n"
                     "    pop     {r3-r11, lr}                 \n"
                     "    b       %c[detour]                   \n"

                     /* The frame is on the main stack, above what was pushed. */
                     "7:  ldrd    r5, r6, [sp, #64]            \n"
                     "    lsls    r6, r6, #23                  \n"
                     "    beq     0b                           \n"
                     "    lsrs    r6, r6, #23                  \n"
                     "    ldr     r1, =%c[idles_in]            \n"
                     "    ldr     r1, [r1]                     \n"
                     "    cmp     r6, r1                       \n"
                     "    beq     0b                           \n"
                     "    add     r6, r6, %[interrupt]         \n"
                     "    b       1b                           \n"
                     "    .ltorg"
                     :
                     : [sampler] "i"(rtgprof_samplers), [thread] "i"(&rtgprof.streams[0].thread),
                       [reload] "i"(rtgprof_timer_reload), [count] "i"(rtgprof_sample_count),
                       [detour] "i"(rtgprof_sample_detour), [homes] "i"(HOMES),
                       [idles_in] "i"(&rtgprof_live.idle_exception), [ways] "i"(UNROLLED_WAYS),
                       [interrupt] "i"(RTGPROF_CONTEXT_INTERRUPT));
}
#else
struct exception_frame {
    uint32_t r0_to_r3[4], ip, lr, pc, xpsr;
};

RTGPROF_UNPROFILED static void sample_frame(const struct exception_frame *frame)
{
    unsigned exception = frame->xpsr & EXCEPTION_MASK;
    bool in_thread = !exception || exception == rtgprof_live.idle_exception;
    rtgprof_timer_interrupt(frame->pc, in_thread ? RTGPROF_NO_INTERRUPT : exception);
}

RTGPROF_NAKED void RTGPROF_SAMPLE_HANDLER(void)
{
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
}
#endif
#endif
