/* Puts the events of all inputs on one timeline. */
#include "model/lost_exits.h"
#include "model/totals_check.h"

#define MAX_INTERRUPT_DEPTH 32

struct occupancy {
    uint32_t thread;
    uint32_t depth;
    uint32_t interrupts[MAX_INTERRUPT_DEPTH];
};

struct resolving {
    struct capture *capture;
    struct occupancy *cpus;
    struct lost_exits *lost;
    bool lost_are_known; /* from a first pass */
    uint32_t entries;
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
    struct resolving *resolving = context;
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
    if (cpu && !resolving->lost_are_known) {
        lost_exits_follow(resolving->lost, &event);
    } else if (cpu && event.kind == EVENT_IRQ_ENTER &&
               lost_exits_has(resolving->lost, resolving->entries++)) {
        event.kind = EVENT_IRQ_EXIT;
        event.detail = EXIT_MADE_UP;
        follow(cpu, &event);
        event_store_add(capture->events, &event);
    }
}

static void resolve(const struct event_store *events, struct resolving resolving)
{
    g_autofree struct occupancy *cpus = g_new0(struct occupancy, MAX_CPUS);
    for (size_t i = 0; i < MAX_CPUS; i++)
        cpus[i].thread = NO_INDEX;
    resolving.cpus = cpus;
    event_store_visit_in_order(events, add_resolved, &resolving);
}

void capture_finish(struct capture *capture)
{
    capture_check_totals(capture);
    if (capture->events->len == 0) {
        capture->begin = capture->end = UNKNOWN_TIME;
        return;
    }
    g_autoptr(EventStore) events = capture_take_events(capture);
    capture->begin =
        capture->begin == UNKNOWN_TIME ? events->first : MIN(capture->begin, events->first);
    capture->end = MAX(capture->end, events->last);
    g_autoptr(LostExits) lost = lost_exits_new();
    resolve(events, (struct resolving){capture, .lost = lost});
    if (lost_exits_finish(lost, capture)) {
        event_store_free(capture_take_events(capture));
        resolve(events, (struct resolving){capture, .lost = lost, .lost_are_known = true});
    }
}
