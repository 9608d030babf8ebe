/* rtgprof_thread_switch() as in core/schedule.c, for a switch that goes into the ring. */
#include "../../core/ring.h"
#include "../../core/schedule.h"

#if defined(RTGPROF_CORTEX_M_PRIMITIVES_H) && defined(RTGPROF_TUNED_SWITCH) && \
    !defined(__OPTIMIZE_SIZE__)
#define BLOCK(member) offsetof(struct rtgprof_block, member)
#define FROM_SINCE(member)                         \
    ((int)offsetof(struct rtgprof_state, member) - \
     (int)offsetof(struct rtgprof_state, streams[0].since))

_Static_assert(BLOCK(last) == BLOCK(fill) + 4 && FROM_SINCE(streams[0].charged) == 4 &&
                   FROM_SINCE(streams[0].block) == 8 &&
                   FROM_SINCE(threads[0].running) == FROM_SINCE(threads[0].switches) + 4,
               "these are loaded or stored together");
_Static_assert(sizeof(struct rtgprof_thread_record) == 40 && RTGPROF_TYPE_BITS == 5 &&
                   RTGPROF_EVENT_SWITCH == 1,
               "5/4 of the event finds the thread's record, and one register holds 1 for two uses");

/* r4 points at the stream's `since`, `charged` and `block`, which are in r5 to r7. r8 is one, r9
 * the old mask, r10 the old thread, r11 the event and r0 the time. */
RTGPROF_NAKED void rtgprof_thread_switch(__attribute__((unused)) rtgprof_thread thread)
{
    __asm__ volatile(
        "    push    {r0, r4-r11, lr}              \n"
        "    ldrd    r4, r8, 5f                    \n"
        "0:  mrs     r9, primask                   \n"
        "    cpsid   i                             \n"
        "    ldrh    r10, [r4, %[thread]]          \n"
        "    cmp     r10, r0                       \n"
        "    beq     1f                            \n"
        "    ldm     r4, {r5, r6, r7}              \n"
        "    cbz     r7, 3f                        \n"
        "    strh    r0, [r4, %[thread]]           \n"
        "    add     r11, r8, r0, lsl #5           \n"
        "    bl      %c[clock]                     \n"
        "    ldrd    r1, r2, [r7, %[fill]]         \n"
        "    subs    r2, r0, r2                    \n"
        "    cmp     r2, %[delta_limit]            \n"
        "    bhs     2f                            \n"
        "    cmp     r1, %[fill_limit]             \n"
        "    bhs     2f                            \n"
        /* Append the event. The count of events, in the low half of `fill`, is shifted out. */
        "    add     r2, r11, r2, lsl %[delta_at]  \n"
        "    add     r3, r7, r1, lsr #14           \n"
        "    str     r2, [r3, %[words]]            \n"
        "    add     r1, r1, #0x10001              \n"
        "    strd    r1, r0, [r7, %[fill]]         \n"
        /* Charge the old thread. */
        "    subs    r5, r0, r5                    \n"
        "    ldrd    r2, r3, [r6]                  \n"
        "    umlal   r2, r3, r5, r8                \n"
        "    strd    r2, r3, [r6]                  \n"
        /* Count the switch, which leaves r2 at the new thread's running time. */
        "    add     r2, r11, r11, lsr #2          \n"
        "    add     r2, r4                        \n"
        "    ldr     r1, [r2, %[switches] - 1]!    \n"
        "    adds    r1, #1                        \n"
        "    beq     6f                            \n"
        "4:  str     r1, [r2], #4                  \n"
        "    strd    r0, r2, [r4]                  \n"
        "1:  msr     primask, r9                   \n"
        "    pop     {r0, r4-r11, pc}              \n"

        /* The count stops at its maximum. */
        "6:  sub     r1, r8, #2                    \n"
        "    b       4b                            \n"

        /* Make room and try once more. The stacked argument is spoilt to mark the second try. */
        "2:  strh    r10, [r4, %[thread]]          \n"
        "    lsr     r0, r11, #5                   \n"
        "    ldr     r5, [sp]                      \n"
        "    cmp     r5, r0                        \n"
        "    bne     3f                            \n"
        "    msr     primask, r9                   \n"
        "    str     r4, [sp]                      \n"
        "    bl      %c[catch_up]                  \n"
        "    mov     r0, r5                        \n"
        "    b       0b                            \n"

        "3:  msr     primask, r9                   \n"
        "    pop     {r1, r4-r11, lr}              \n"
        "    b       %c[slowly]                    \n"
        "    .balign 4                             \n"
        "5:  .word   %c[since], 1"
        :
        : [since] "i"(&rtgprof.streams[0].since), [clock] "i"(rtgprof_clock),
          [catch_up] "i"(rtgprof_ring_catch_up), [slowly] "i"(rtgprof_switch_slowly),
          [thread] "i"(FROM_SINCE(streams[0].thread)), [fill] "i"(BLOCK(fill)),
          [words] "i"(BLOCK(words)), [switches] "i"(FROM_SINCE(threads[0].switches)),
          [delta_limit] "i"(RTGPROF_DELTA_LIMIT), [fill_limit] "i"(RTGPROF_FILL_LIMIT),
          [delta_at] "i"(RTGPROF_DELTA_SHIFT));
}
#endif
