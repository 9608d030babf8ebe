/* rtgprof_thread_switch() as in core/schedule.c, for a switch that fits the open block. */
#include "../../core/ring.h"
#include "../../core/schedule.h"

#if defined(RTGPROF_CORTEX_M_PRIMITIVES_H) && defined(RTGPROF_TUNED_SWITCH)
#define STREAM(member) offsetof(struct rtgprof_stream, member)
#define BLOCK(member) offsetof(struct rtgprof_block, member)
#define THREAD(member) offsetof(struct rtgprof_thread_record, member)
#define STREAM_TO_THREADS \
    (offsetof(struct rtgprof_state, threads) - offsetof(struct rtgprof_state, streams))

_Static_assert(BLOCK(last) == BLOCK(fill) + 4 && STREAM(charged) == STREAM(since) + 4 &&
                   THREAD(running) == THREAD(switches) + 4,
               "these are loaded or stored in pairs");
_Static_assert(sizeof(struct rtgprof_thread_record) == 5 << 3 && RTGPROF_EVENT_SWITCH == 1,
               "two shifts find a thread's record, and one register holds 1 for two uses");

/* r4 is the stream, r5 the old mask, r6 the block, r7 the thread, r8 one and r0 the time. */
RTGPROF_NAKED void rtgprof_thread_switch(__attribute__((unused)) rtgprof_thread thread)
{
    __asm__ volatile(
        "    push    {r4-r8, lr}                  \n"
        "    ldrd    r4, r8, 2f                   \n"
        "    mov     r7, r0                       \n"
        "    mrs     r5, primask                  \n"
        "    cpsid   i                            \n"
        "    ldrh    r1, [r4, %[thread]]          \n"
        "    cmp     r1, r0                       \n"
        "    beq     0f                           \n"
        "    ldr     r6, [r4, %[block]]           \n"
        "    cbz     r6, 1f                       \n"
        "    bl      %c[clock]                    \n"
        "    ldrd    r1, r2, [r6, %[fill]]        \n"
        "    subs    r2, r0, r2                   \n"
        "    cmp     r2, %[delta_limit]           \n"
        "    bhs     1f                           \n"
        "    cmp     r1, %[fill_limit]            \n"
        "    bhs     1f                           \n"
        /* Append the event. Its count, in the low half of `fill`, is shifted out. */
        "    add     r3, r8, r7, lsl %[type_bits] \n"
        "    add     r2, r3, r2, lsl %[delta_at]  \n"
        "    add     r3, r6, r1, lsr #14          \n"
        "    str     r2, [r3, %[words]]           \n"
        "    add     r1, r1, #0x10001             \n"
        "    strd    r1, r0, [r6, %[fill]]        \n"
        /* Charge the old thread. */
        "    ldrd    r1, r2, [r4, %[since]]       \n"
        "    subs    r1, r0, r1                   \n"
        "    ldrd    r3, r6, [r2]                 \n"
        "    umlal   r3, r6, r1, r8               \n"
        "    strd    r3, r6, [r2]                 \n"
        /* Count the switch, which leaves r2 at the new thread's running time. */
        "    add     r2, r7, r7, lsl #2           \n"
        "    add     r2, r4, r2, lsl #3           \n"
        "    ldr     r1, [r2, %[switches]]!       \n"
        "    adds    r1, #1                       \n"
        "    str     r1, [r2], #4                 \n"
        "    strd    r0, r2, [r4, %[since]]       \n"
        "    strh    r7, [r4, %[thread]]          \n"
        "0:  msr     primask, r5                  \n"
        "    pop     {r4-r8, pc}                  \n"

        "1:  msr     primask, r5                  \n"
        "    mov     r0, r7                       \n"
        "    pop     {r4-r8, lr}                  \n"
        "    b       %c[slowly]                   \n"
        "    .balign 4                            \n"
        "2:  .word   %c[stream], 1"
        :
        : [stream] "i"(rtgprof.streams), [clock] "i"(rtgprof_clock),
          [slowly] "i"(rtgprof_switch_slowly), [thread] "i"(STREAM(thread)),
          [block] "i"(STREAM(block)), [since] "i"(STREAM(since)), [fill] "i"(BLOCK(fill)),
          [words] "i"(BLOCK(words)), [switches] "i"(STREAM_TO_THREADS + THREAD(switches)),
          [delta_limit] "i"(RTGPROF_DELTA_LIMIT), [fill_limit] "i"(RTGPROF_FILL_LIMIT),
          [type_bits] "i"(RTGPROF_TYPE_BITS), [delta_at] "i"(RTGPROF_DELTA_SHIFT));
}
#endif
