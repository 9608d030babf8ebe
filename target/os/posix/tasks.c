#include "tasks.h"

#include <errno.h>
#include <string.h>

#include "system.h"

/* A task lies within this many entries of its ID's place. */
#define WINDOW 64

_Thread_local struct rtgprof_self rtgprof_self;
struct rtgprof_task rtgprof_tasks[RTGPROF_TASKS];
uint64_t rtgprof_slot_wanted_at;

/* Apart from the tasks, so that a search touches few pages. */
static uint32_t ids[RTGPROF_TASKS];

uintptr_t rtgprof_monotonic(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uintptr_t)now.tv_sec * 1000000000 + (uintptr_t)now.tv_nsec;
}

struct rtgprof_task *rtgprof_task_next(struct rtgprof_task *from)
{
    for (size_t i = (size_t)(from - rtgprof_tasks); i < RTGPROF_TASKS; i++) {
        if (RTGPROF_LOAD(ids[i]) && RTGPROF_LOAD(rtgprof_tasks[i].slot))
            return &rtgprof_tasks[i];
    }
    return NULL;
}

struct rtgprof_task *rtgprof_task_find(uint32_t id)
{
    for (uint32_t i = 0; id && i < WINDOW; i++) {
        if (RTGPROF_LOAD(ids[(id + i) % RTGPROF_TASKS]) == id)
            return &rtgprof_tasks[(id + i) % RTGPROF_TASKS];
    }
    return NULL;
}

/* A thread and the drain thread may both be adding it, and then meet at the same entry. */
static struct rtgprof_task *find_or_claim(uint32_t id)
{
    struct rtgprof_task *task = rtgprof_task_find(id);
    for (uint32_t i = 0; !task && i < WINDOW; i++) {
        uint32_t *entry = &ids[(id + i) % RTGPROF_TASKS];
        if (RTGPROF_REPLACE(*entry, 0, id) || RTGPROF_LOAD(*entry) == id)
            task = &rtgprof_tasks[entry - ids];
    }
    return task;
}

/* Whoever comes second gives back its slot. */
static void publish(struct rtgprof_task *task, uint32_t id, rtgprof_thread slot)
{
    RTGPROF_STORE(task->id, id);
    if (RTGPROF_REPLACE(task->slot, 0, slot ? slot : RTGPROF_OTHER_THREADS)) {
        if (!slot)
            rtgprof_lose_thread();
    } else if (slot) {
        rtgprof_slot_free(slot);
    }
}

struct rtgprof_task *rtgprof_task_add(uint32_t id)
{
    struct rtgprof_task *task = find_or_claim(id);
    if (!task || RTGPROF_LOAD(task->slot))
        return task;
    clockid_t clock;
    if (rtgprof_system_thread_clock(id, &clock)) {
        RTGPROF_STORE(task->clock, clock);
        RTGPROF_STORE(task->has_clock, true);
    }
    RTGPROF_STORE(rtgprof_slot_wanted_at, rtgprof_monotonic());
    publish(task, id, rtgprof_slot_claim(id, 0));
    return task;
}

struct rtgprof_task *rtgprof_task_add_foreign(uint32_t id, uint32_t process)
{
    rtgprof_thread slot = rtgprof_slot_claim(id, RTGPROF_THREAD_FOREIGN);
    struct rtgprof_task *task = slot ? find_or_claim(id) : NULL;
    if (task) {
        task->foreign_process = process;
        publish(task, id, slot);
    } else if (slot) {
        rtgprof_slot_free(slot);
    }
    return task;
}

void rtgprof_task_remove(struct rtgprof_task *task)
{
    (void)RTGPROF_LOAD(task->writer.busy); /* orders the thread's last writes before ours */
    if (task->writer.stream)
        rtgprof_stream_close(task->writer.stream);
    rtgprof_thread slot = RTGPROF_LOAD(task->slot);
    if (slot > RTGPROF_OTHER_THREADS)
        rtgprof_slot_retire(slot);
    RTGPROF_STORE(task->slot, 0);
    memset(task, 0, sizeof *task);
    RTGPROF_STORE(ids[task - rtgprof_tasks], 0);
}

void rtgprof_task_name(const struct rtgprof_task *task, const char *name)
{
    if (rtgprof_task_slot(task) > RTGPROF_OTHER_THREADS)
        rtgprof_thread_name(rtgprof_task_slot(task), name);
}

struct rtgprof_writer *rtgprof_attach(void)
{
    int saved_errno = errno;
    struct rtgprof_task *task = rtgprof_task_add(rtgprof_system_thread_id());
    errno = saved_errno;
    if (!task)
        return NULL;
    task->writer.stream = rtgprof_stream_begin(RTGPROF_CPUS + (size_t)(task - rtgprof_tasks),
                                               RTGPROF_STREAM_THREAD, 0, rtgprof_task_slot(task));
    RTGPROF_STORE(task->writer.busy, false);
    return rtgprof_self.writer = &task->writer;
}

bool rtgprof_wake_up_is_latest(void)
{
    return rtgprof_self.waits_at_wake_up > 0 &&
           rtgprof_self.waits_at_wake_up == rtgprof_system_waits();
}

void rtgprof_tasks_forget(void)
{
    for (size_t i = 0; i < RTGPROF_TASKS; i++) {
        if (ids[i])
            rtgprof_task_remove(&rtgprof_tasks[i]);
    }
    RTGPROF_FOR_EACH_THREAD (slot)
        rtgprof_slot_retire(slot);
    rtgprof_self.writer = NULL;
}
