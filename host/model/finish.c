/* Puts the events of all inputs on one timeline. */
#include "model/capture.h"

#define MAX_INTERRUPT_DEPTH 32

struct occupancy {
    uint32_t thread;
    uint32_t depth;
    uint32_t interrupts[MAX_INTERRUPT_DEPTH];
};

struct resolving {
    struct capture *capture;
    struct occupancy *cpus;
};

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

static void add_resolved(void *context, const struct event *unresolved)
{
    const struct resolving *resolving = context;
    struct capture *capture = resolving->capture;
    struct event event = *unresolved;
    struct occupancy *cpu = event.cpu == NO_CPU ? NULL : &resolving->cpus[event.cpu];
    uint32_t current = cpu ? occupant(cpu) : NO_INDEX;
    if (event.thread == CURRENT_THREAD)
        event.thread = event.kind == EVENT_IRQ_EXIT && cpu && !cpu->depth ? NO_INDEX : current;
    if (event.peer == CURRENT_THREAD)
        event.peer = current;
    if (cpu) {
        follow(cpu, &event);
        capture->cpus = MAX(capture->cpus, event.cpu + 1U);
    }
    event_store_add(capture->events, &event);
}

void capture_finish(struct capture *capture)
{
    if (capture->events->len == 0) {
        capture->begin = capture->end = UNKNOWN_TIME;
        return;
    }
    g_autoptr(EventStore) events = capture_take_events(capture);
    g_autofree struct occupancy *cpus = g_new0(struct occupancy, MAX_CPUS);
    for (size_t i = 0; i < MAX_CPUS; i++)
        cpus[i].thread = NO_INDEX;
    event_store_visit_in_order(events, add_resolved, &(struct resolving){capture, cpus});
    capture->begin =
        capture->begin == UNKNOWN_TIME ? events->first : MIN(capture->begin, events->first);
    capture->end = MAX(capture->end, events->last);
}
