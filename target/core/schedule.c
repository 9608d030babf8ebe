#include "schedule.h"

#include "ring.h"

/* The clock may not be read before the port has started it. */
RTGPROF_INLINE bool clock_runs(void)
{
    return RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_OFF;
}

RTGPROF_INLINE void charge(struct rtgprof_stream *stream, uintptr_t now)
{
    RTGPROF_STORE(*stream->charged, *stream->charged + (now - stream->since));
    RTGPROF_STORE(stream->since, now);
}

RTGPROF_UNPROFILED static uintptr_t settle(struct rtgprof_stream *stream)
{
    uintptr_t now = rtgprof_clock();
    if (RTGPROF_OWNS_CORES && rtgprof_gate_open(RTGPROF_GATE_COUNT))
        charge(stream, now);
    else
        RTGPROF_STORE(stream->since, now);
    return now;
}

RTGPROF_UNPROFILED uint64_t rtgprof_keep_time(void)
{
    if (!RTGPROF_OWNS_CORES)
        return rtgprof_clock();
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    uint64_t now = rtgprof_extend(stream, settle(stream));
    RTGPROF_STORE(stream->time, now);
    rtgprof_stream_leave(guard);
    return now;
}

/* The second step of a change of thread or handler; two keep each masked stretch short. Time goes
 * to the old account until this one. */
RTGPROF_SHARED void change_account(void)
{
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    if (!stream)
        return;
    if (clock_runs())
        settle(stream);
    RTGPROF_STORE(stream->charged, stream->depth ? &stream->interrupt_ticks
                                                 : &rtgprof.threads[stream->thread].running);
    rtgprof_stream_leave(guard);
}

RTGPROF_INLINE void enter_thread(struct rtgprof_stream *stream, rtgprof_thread thread, bool counted)
{
    uint32_t *switches = RTGPROF_NEAR(&rtgprof.threads[thread].switches);
    RTGPROF_STORE(stream->thread, (uint16_t)thread);
    /* It stops at its maximum. */
    uint32_t count = RTGPROF_LOAD(*switches) + counted;
    if (count)
        RTGPROF_STORE(*switches, count);
}

__attribute__((used, noinline)) RTGPROF_UNPROFILED void rtgprof_switch_slowly(rtgprof_thread thread)
{
#ifndef __OPTIMIZE_SIZE__
    if (rtgprof_gate_open(RTGPROF_GATE_TRACE))
#endif
        rtgprof_record(rtgprof_event(RTGPROF_EVENT_SWITCH, thread), 0, 0, RTGPROF_GATE_TRACE);
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    if (!stream)
        return;
    enter_thread(stream, thread, rtgprof_gate_open(RTGPROF_GATE_COUNT));
    rtgprof_stream_leave(guard);
    change_account();
}

#if defined(__OPTIMIZE_SIZE__) && RTGPROF_OWNS_CORES
RTGPROF_UNPROFILED void rtgprof_thread_switch(rtgprof_thread thread)
{
    if (rtgprof.streams[rtgprof_core()].thread != thread)
        rtgprof_switch_slowly(thread);
}
#elif !defined(RTGPROF_TUNED_SWITCH)
/* An open block implies that the gates are open, so one test serves for all. */
RTGPROF_UNPROFILED void rtgprof_thread_switch(rtgprof_thread thread)
{
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    if (!stream)
        return;
    bool done = stream->thread == thread;
    struct rtgprof_block *block = rtgprof_open_block(stream);
    if (!done && block) {
        uintptr_t now = rtgprof_clock();
        done = rtgprof_append(block, now, rtgprof_event(RTGPROF_EVENT_SWITCH, thread), 0, 0, 0);
        if (done && RTGPROF_OWNS_CORES)
            charge(stream, now);
        if (done) {
            enter_thread(stream, thread, true);
            RTGPROF_STORE(stream->charged, &rtgprof.threads[thread].running);
        }
    }
    rtgprof_stream_leave(guard);
    if (!done)
        rtgprof_switch_slowly(thread);
}
#endif

/* `number` is RTGPROF_NO_INTERRUPT to leave the innermost handler. */
RTGPROF_SHARED void nest(unsigned number, uint32_t event)
{
    rtgprof_record(event, 0, 0, PROFILE_INTERRUPTS);
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    if (!stream)
        return;
    unsigned depth = stream->depth;
    if (number == RTGPROF_NO_INTERRUPT)
        depth -= depth > 0;
    else if (depth++ < RTGPROF_NESTING)
        RTGPROF_STORE(stream->interrupts[depth - 1], (uint16_t)number);
    RTGPROF_STORE(stream->depth, (uint8_t)depth);
    rtgprof_stream_leave(guard);
    change_account();
}

RTGPROF_UNPROFILED void rtgprof_interrupt_enter(unsigned number)
{
    nest(number, rtgprof_event(RTGPROF_EVENT_INTERRUPT_ENTER, number & RTGPROF_ARGUMENT_MASK));
}

RTGPROF_UNPROFILED void rtgprof_interrupt_exit(void)
{
    nest(RTGPROF_NO_INTERRUPT, RTGPROF_EVENT_INTERRUPT_EXIT);
}

RTGPROF_UNPROFILED void rtgprof_record_thread(rtgprof_thread thread, uintptr_t value,
                                              enum rtgprof_event_type type)
{
    rtgprof_record(rtgprof_event(type, thread), value, 0, PROFILE_WAITS);
}

RTGPROF_UNPROFILED void rtgprof_thread_ready(rtgprof_thread thread)
{
    rtgprof_record_thread(thread, 0, RTGPROF_EVENT_READY);
    RTGPROF_STORE(rtgprof.threads[thread].ready_at,
                  rtgprof_gate_open(RTGPROF_GATE_COUNT) ? rtgprof_clock() : 0);
}

RTGPROF_UNPROFILED void rtgprof_thread_block(enum rtgprof_wait reason, const void *object,
                                             const void *site)
{
    rtgprof_record(rtgprof_event(RTGPROF_EVENT_BLOCK, reason), (uintptr_t)object, (uintptr_t)site,
                   PROFILE_WAITS);
}

RTGPROF_UNPROFILED void rtgprof_thread_suspend(rtgprof_thread thread)
{
    rtgprof_record_thread(thread, 0, RTGPROF_EVENT_SUSPEND);
}
