#include "analyse/late/gaps.h"

#include "analyse/late/history.h"

/* Each array holds struct window, in order. */
struct gaps {
    const struct capture *capture;
    GArray *of_cpus;
    GArray **of_threads; /* NULL for a thread that has none */
};

static void follow_own_stream(GArray **gaps, const struct event *event)
{
    struct window *last = *gaps ? &g_array_index(*gaps, struct window, (*gaps)->len - 1) : NULL;
    bool in_gap = last && last->end == INT64_MAX;
    if (in_gap && event->kind == EVENT_RESUME) {
        last->end = event->time;
    } else if (!in_gap && event->kind == EVENT_GAP) {
        struct window gap = {event->time, INT64_MAX};
        *gaps = *gaps ? *gaps : g_array_new(FALSE, FALSE, sizeof gap);
        g_array_append_val(*gaps, gap);
    }
}

struct gaps *gaps_new(const struct capture *capture)
{
    struct gaps *gaps = g_new(struct gaps, 1);
    *gaps = (struct gaps){capture, schedule_gaps(capture), g_new0(GArray *, capture->threads->len)};
    FOR_EVENTS_OF (event, capture->events, EVENT_BIT(EVENT_GAP) | EVENT_BIT(EVENT_RESUME)) {
        if (event->cpu == NO_CPU && event->thread != NO_INDEX)
            follow_own_stream(&gaps->of_threads[event->thread], event);
    }
    return gaps;
}

void gaps_free(struct gaps *gaps)
{
    for (guint i = 0; i < gaps->capture->threads->len; i++)
        g_clear_pointer(&gaps->of_threads[i], g_array_unref);
    g_free(gaps->of_threads);
    g_array_unref(gaps->of_cpus);
    g_free(gaps);
}

static bool any_touches(GArray *gaps, struct window window)
{
    guint begun = gaps ? count_until(gaps, window.end - 1) : 0;
    return begun && g_array_index(gaps, struct window, begun - 1).end > window.begin;
}

bool gaps_touch(const struct gaps *gaps, uint32_t thread, struct window window)
{
    const struct capture *capture = gaps->capture;
    return !capture->events->len || window.begin < capture->begin || window.end > capture->end ||
           any_touches(gaps->of_cpus, window) ||
           (thread != NO_INDEX && any_touches(gaps->of_threads[thread], window));
}
