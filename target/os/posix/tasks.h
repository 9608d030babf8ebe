/* The living threads, by the kernel's ID. Any thread may add one without a lock; only the holder of
 * the control lock removes them. A task has a thread record's slot, or shares that of the rest. */
#ifndef RTGPROF_POSIX_TASKS_H
#define RTGPROF_POSIX_TASKS_H

#include <time.h>

#include "../../core/hosted.h"

/* Since the thread began; times in nanoseconds. */
struct rtgprof_usage {
    uint64_t running, preempted, switches;
};

enum rtgprof_task_state {
    RTGPROF_TASK_WAITING,
    RTGPROF_TASK_RUNNING,
    RTGPROF_TASK_PREEMPTED,
};

struct rtgprof_task {
    struct rtgprof_writer writer; /* first, so that a thread finds its task from it */
    uint32_t id;
    uint32_t slot; /* 0 until the task is ready for use */
    uint32_t timer_state;
    timer_t timer;
    uint32_t timer_interval_ns;
    bool awaits_tick; /* the timer has not fired yet */
    /* Beside the kernel's sampler: until when the timer samples it instead. */
    uint64_t timed_until;
    clockid_t clock;
    bool has_clock;
    bool has_final;
    struct rtgprof_usage final; /* left by the thread itself as it ends */

    /* The rest belongs to the holder of the control lock. */
    uint32_t foreign_process; /* 0 for one of our own threads */
    struct rtgprof_usage seen, charged;
    uint64_t charged_at, ended_at;
    uint64_t described_running;
    bool missing;
    /* From the kernel's records. */
    enum rtgprof_task_state state;
    uint64_t state_since;
    uint64_t cpus_used; /* a bit for each, modulo 64 */
    uint32_t samples_left_to_timer;
    int64_t unsampled; /* running time that no sample stands for */
};

extern struct rtgprof_task rtgprof_tasks[RTGPROF_TASKS];

/* When a thread last needed a slot. */
extern uint64_t rtgprof_slot_wanted_at;

/* The first task at or after `from` that is ready for use, or NULL. */
struct rtgprof_task *rtgprof_task_next(struct rtgprof_task *from);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared here */
#define FOR_EACH_TASK(task)                                                  \
    for (struct rtgprof_task *task = rtgprof_task_next(rtgprof_tasks); task; \
         task = rtgprof_task_next(task + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* These three return NULL if there is no such task, or no room for it. */
struct rtgprof_task *rtgprof_task_find(uint32_t id);
struct rtgprof_task *rtgprof_task_add(uint32_t id);
struct rtgprof_task *rtgprof_task_add_foreign(uint32_t id, uint32_t process);

/* Once the thread can write no more. */
void rtgprof_task_remove(struct rtgprof_task *task);

/* Ignores the slots that several threads share. */
void rtgprof_task_name(const struct rtgprof_task *task, const char *name);

/* In a child, where the parent's threads are no more. Their records stay until the next run. */
void rtgprof_tasks_forget(void);

/* NULL if there is no room for it. Safe in a signal handler. */
RTGPROF_INLINE struct rtgprof_task *rtgprof_task_self(void)
{
    return (struct rtgprof_task *)(rtgprof_self.writer ? rtgprof_self.writer : rtgprof_attach());
}

RTGPROF_INLINE rtgprof_thread rtgprof_task_slot(const struct rtgprof_task *task)
{
    return task ? RTGPROF_LOAD(task->slot) : RTGPROF_OTHER_THREADS;
}

#endif
