/*
 * The stub that -pg calls, as `push {lr}; bl __gnu_mcount_nc`. It pops that word back into lr, and
 * may change only ip and the flags. Weak, since an eCos HAL may bring its own.
 */
#include "../../core/arcs.h"

#ifdef RTGPROF_CORTEX_M_PRIMITIVES_H
void __gnu_mcount_nc(void) __attribute__((weak));

#ifdef RTGPROF_TUNED_MCOUNT
_Static_assert(sizeof(struct rtgprof_arc) == 12 && offsetof(struct rtgprof_arc, caller) == 4 &&
                   offsetof(struct rtgprof_arc, callee) == 8,
               "mcount loads a slot at once");
_Static_assert(offsetof(struct rtgprof_arc_gate, multiplier) == 4 &&
                   offsetof(struct rtgprof_arc_gate, homes) == 8,
               "mcount loads the gate at once");

/*
 * rtgprof_call() with r0 the slot, r3 the caller and lr the callee. It calls no C, so
 * floating-point arguments are safe. A count is loaded exclusively before its keys are compared:
 * any interrupt, and so any reset, then fails the store, and the search starts again.
 */
RTGPROF_NAKED void __gnu_mcount_nc(void)
{
    __asm__ volatile("    push    {r0-r5, lr}                  \n"
                     "    ldr     r3, [sp, #28]                \n"
                     "0:  ldr     r0, =%c[gate]                \n"
                     "    ldm     r0, {r0, r1, r2}             \n"
                     "    cbz     r0, 2f                       \n"
                     "    add     r4, r3, lr, lsl #7           \n"
                     "    muls    r4, r1, r4                   \n"
                     "    umull   r4, r1, r4, r2               \n"
                     "    add     r1, r1, r1, lsl #1           \n"
                     "    add     r0, r0, r1, lsl #2           \n"
                     "    ldrex   r1, [r0]                     \n"
                     "    ldrd    r2, r4, [r0, #4]             \n"
                     "    cmp     r2, r3                       \n"
                     "    bne     4f                           \n"
                     "    cmp     r4, lr                       \n"
                     "    bne     4f                           \n"
                     /* Count, unless saturated. */
                     "1:  adds    r1, #1                       \n"
                     "    beq     2f                           \n"
                     "    strex   r2, r1, [r0]                 \n"
                     "    cbnz    r2, 3f                       \n"
                     "2:  pop     {r0-r5, ip, lr}              \n"
                     "    bx      ip                           \n"
                     "3:  b       0b                           \n"

                     /* Not in its home slot. From here r0 is one slot ahead, and r5 the limit. */
                     "4:  add     r5, r0, %[probes] * 12       \n"
                     "    adds    r0, #12                      \n"
                     "    cbz     r2, 8f                       \n"
                     "5:  ldm     r0!, {r1, r2, r4}            \n"
                     "    cmp     r4, lr                       \n"
                     "    beq     7f                           \n"
                     "    cbz     r2, 8f                       \n"
                     "    cmp     r0, r5                       \n"
                     "    bne     5b                           \n"
                     "6:  ldr     r0, =%c[lost]                \n"
                     "    ldrex   r1, [r0]                     \n"
                     "    b       1b                           \n"
                     "7:  cmp     r2, r3                       \n"
                     "    beq     9f                           \n"
                     "    cmp     r0, r5                       \n"
                     "    bne     5b                           \n"
                     "    b       6b                           \n"
                     "9:  subs    r0, #12                      \n"
                     "    ldrex   r1, [r0]                     \n"
                     "    ldrd    r2, r4, [r0, #4]             \n"
                     "    cmp     r2, r3                       \n"
                     "    bne     0b                           \n"
                     "    cmp     r4, lr                       \n"
                     "    beq     1b                           \n"
                     "    b       0b                           \n"

                     /* Claim a free slot. A caller of 0 would leave it looking free. */
                     "8:  cbnz    r3, 10f                      \n"
                     "    subs    r3, #1                       \n"
                     "    b       0b                           \n"
                     "10: mrs     r5, primask                  \n"
                     "    cpsid   i                            \n"
                     "    ldr     r2, [r0, #-8]                \n"
                     "    cbnz    r2, 11f                      \n"
                     "    strd    r3, lr, [r0, #-8]            \n"
                     "11: msr     primask, r5                  \n"
                     "    b       9b                           \n"
                     "    .ltorg"
                     :
                     : [gate] "i"(&rtgprof_arc_gate), [lost] "i"(&rtgprof.losses.calls),
                       [probes] "i"(RTGPROF_ARC_PROBES));
}
#else
#ifdef __ARM_PCS_VFP
#define WITH_FLOATS_SAVED(call) "vpush {d0-d7}\n" call "vpop {d0-d7}\n"
#else
#define WITH_FLOATS_SAVED(call) call
#endif

RTGPROF_NAKED void __gnu_mcount_nc(void)
{
    __asm__ volatile("    push    {r0-r3, lr}                  \n"
                     "    ldr     r0, [sp, #20]                \n"
                     "    mov     r1, lr                       \n" //
                     WITH_FLOATS_SAVED("bl %c[count]\n")           //
                     "    ldr     r0, [sp, #16]                \n"
                     "    mov     ip, r0                       \n"
                     "    ldr     r0, [sp, #20]                \n"
                     "    mov     lr, r0                       \n"
                     "    pop     {r0-r3}                      \n"
                     "    add     sp, #8                       \n"
                     "    bx      ip"
                     :
                     : [count] "i"(rtgprof_call));
}
#endif
#endif
