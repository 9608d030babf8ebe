/* On one CPU a thread does not stay ready while it idles. If one seems to, the events lack its wait
 * or its end, or it ran on a CPU that they do not cover. */
#include "analyse/schedule/schedule_state.h"

/* A wake-up may come just after the kernel has chosen to idle, and the CPU may sleep briefly. */
#define RACE_NS 500000
/* A kernel may notice a wake-up only at its next tick, and lets threads of the idle thread's own
 * priority take turns with it. */
#define LONGEST_TICK_NS 100000000

struct idling idle_so_far(const struct schedule *schedule)
{
    struct idling idle = schedule->idle;
    if (schedule->capture->cpus != 1 || schedule->cpus->open.occupant == NO_INDEX)
        return idle;
    const struct cpu_interval *open = &schedule->cpus->open;
    const struct thread *occupant = capture_thread_at(schedule->capture, open->occupant);
    if (occupant->kind == THREAD_IDLE) {
        idle.ns += schedule->now - open->begin;
        idle.priority = occupant->priority == UNKNOWN_PRIORITY ? 0 : occupant->priority;
    }
    return idle;
}

bool idle_contradicts(const struct schedule *schedule, const struct thread_track *thread)
{
    if (thread->open.state != STATE_PREEMPTED && thread->open.state != STATE_READY)
        return false;
    struct idling idle = idle_so_far(schedule);
    bool passed_over =
        idle.switches != thread->idle_before.switches &&
        capture_thread_at(schedule->capture, thread->open.thread)->priority != idle.priority;
    return idle.ns - thread->idle_before.ns > (passed_over ? RACE_NS : LONGEST_TICK_NS);
}
