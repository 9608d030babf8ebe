/* Puts the events of all inputs on one timeline. */
#include "model/capture.h"

#include <string.h>

#define MAX_INTERRUPT_DEPTH 32

struct occupancy {
    uint32_t thread;
    uint32_t depth;
    uint32_t interrupts[MAX_INTERRUPT_DEPTH];
};

static gint compare_times(gconstpointer a, gconstpointer b, gpointer events)
{
    int64_t first = ((const struct event *)events)[*(const uint32_t *)a].time;
    int64_t second = ((const struct event *)events)[*(const uint32_t *)b].time;
    return (first > second) - (first < second);
}

static bool in_order(const struct event *events, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (events[i].time < events[i - 1].time)
            return false;
    }
    return true;
}

/* Stable. Sorts indexes and permutes in place, to need 8 spare bytes an event and not 32. */
static void sort_events(struct event *events, uint32_t count)
{
    if (in_order(events, count))
        return;
    g_autofree uint32_t *source = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        source[i] = i;
    g_qsort_with_data(source, (gint)count, sizeof *source, compare_times, events);
    for (uint32_t first = 0; first < count; first++) {
        struct event displaced = events[first];
        uint32_t at = first;
        while (source[at] != first) {
            uint32_t from = source[at];
            events[at] = events[from];
            source[at] = at;
            at = from;
        }
        events[at] = displaced;
        source[at] = at;
    }
}

static uint32_t occupant(const struct occupancy *cpu)
{
    return cpu->depth ? cpu->interrupts[MIN(cpu->depth, MAX_INTERRUPT_DEPTH) - 1] : cpu->thread;
}

static void follow(struct occupancy *cpu, const struct event *event)
{
    if (event->kind == EVENT_SWITCH) {
        cpu->thread = event->thread;
    } else if (event->kind == EVENT_GAP || event->kind == EVENT_RESUME) {
        cpu->thread = event->kind == EVENT_GAP ? NO_INDEX : event->thread;
        cpu->depth = 0;
    } else if (event->kind == EVENT_IRQ_ENTER) {
        if (cpu->depth < MAX_INTERRUPT_DEPTH)
            cpu->interrupts[cpu->depth] = event->thread;
        cpu->depth++;
    } else if (event->kind == EVENT_IRQ_EXIT && cpu->depth) {
        cpu->depth--;
    }
}

static void resolve_threads(struct capture *capture)
{
    g_autofree struct occupancy *cpus = g_new0(struct occupancy, MAX_CPUS);
    for (size_t i = 0; i < MAX_CPUS; i++)
        cpus[i].thread = NO_INDEX;
    for (size_t i = 0; i < capture->events->len; i++) {
        struct event *event = capture_event_at(capture, i);
        struct occupancy *cpu = event->cpu == NO_CPU ? NULL : &cpus[event->cpu];
        uint32_t current = cpu ? occupant(cpu) : NO_INDEX;
        capture->event_kinds |= 1U << event->kind;
        if (event->thread == CURRENT_THREAD)
            event->thread =
                event->kind == EVENT_IRQ_EXIT && cpu && !cpu->depth ? NO_INDEX : current;
        if (event->peer == CURRENT_THREAD)
            event->peer = current;
        if (cpu) {
            follow(cpu, event);
            capture->cpus = MAX(capture->cpus, event->cpu + 1U);
        }
    }
}

void capture_finish(struct capture *capture)
{
    guint count = capture->events->len;
    if (count == 0) {
        capture->begin = capture->end = UNKNOWN_TIME;
        return;
    }
    sort_events(capture_event_at(capture, 0), count);
    resolve_threads(capture);
    int64_t first = capture_event_at(capture, 0)->time;
    capture->begin = capture->begin == UNKNOWN_TIME ? first : MIN(capture->begin, first);
    capture->end = MAX(capture->end, capture_event_at(capture, count - 1)->time);
}
