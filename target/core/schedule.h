/* Who has each core, and for how long. The kernel's hooks are declared in <rtgprof/port.h>. */
#ifndef RTGPROF_CORE_SCHEDULE_H
#define RTGPROF_CORE_SCHEDULE_H

#include "state.h"

/* The thread or hooked handler that the stream is in. */
RTGPROF_INLINE unsigned rtgprof_context(const struct rtgprof_stream *stream)
{
    unsigned depth = stream->depth < RTGPROF_NESTING ? stream->depth : RTGPROF_NESTING;
    return depth ? stream->interrupts[depth - 1] | RTGPROF_CONTEXT_INTERRUPT : stream->thread;
}

/* Charges this core's time so far and returns the full time. It must run once in every wrap of the
 * clock, which the sampler sees to. */
uint64_t rtgprof_keep_time(void);

/* Records something that happened to `thread`. */
void rtgprof_record_thread(rtgprof_thread thread, uintptr_t value, enum rtgprof_event_type type);

/* rtgprof_thread_switch() without its fast path, for a tuned one to fall back on. */
void rtgprof_switch_slowly(rtgprof_thread thread);

#endif
