/* How far a function trace can be trusted. */
#include "analyse/schedule/calls.h"

#include <inttypes.h>

#define TRACED_THROUGHOUT 0.9

struct coverage calls_coverage(const struct capture *capture, const struct selection *selection)
{
    struct coverage span = schedule_coverage(capture, selection);
    if (selection_has_window(selection) || !capture->run.snapshots || span.partial)
        return span;
    struct window traced = {capture->end, capture->end};
    int64_t open = 0;
    FOR_EVENTS_OF (event, capture->events, CALL_EVENTS) {
        bool enters = event->kind == EVENT_FUNCTION_ENTER;
        traced.begin = enters || open ? MIN(traced.begin, event->time) : capture->begin;
        open = enters ? open + 1 : MAX(open - 1, 0);
        traced.end = open ? capture->end : event->time;
    }
    int64_t ns = schedule_recorded_ns(capture, traced);
    if (span.asked_ns - ns < UNRECORDED_ANYWAY_NS ||
        (double)ns >= TRACED_THROUGHOUT * (double)span.asked_ns)
        return span;
    return (struct coverage){span.asked_ns, ns,         (double)ns / (double)span.asked_ns,
                             true,          span.lossy, false};
}

void calls_doubt(GPtrArray *doubts, const struct calls_summary *summary)
{
    if (summary->inherited || summary->cut)
        doubts_add(doubts,
                   "calls cut by a gap or an end of the window are timed only inside it: %" PRIu64
                   " began earlier and are not counted as calls, %" PRIu64 " had not returned",
                   summary->inherited, summary->cut);
    if (summary->unwound)
        doubts_add(doubts,
                   "calls left by longjmp or an exception: %" PRIu64 "; each is timed up to the "
                   "next traced call or return outside it",
                   summary->unwound);
    if (summary->unscheduled)
        doubts_add(doubts,
                   "no context switches were recorded around %" PRIu64 " of %" PRIu64
                   " calls, so their time includes any time switched out",
                   summary->unscheduled, summary->calls);
    if (summary->too_deep)
        doubts_add(doubts, "more than %d calls were open at once, and were cut short",
                   MAX_OPEN_FRAMES);
}
