/* Which task waits, and for what. The kernel says "ready" also of a task that was ready before. */
#include "freertos_port.h"

#ifdef RTGPROF_FREERTOS_H
#include "checks.h"

enum state {
    RUNNABLE,
    ABOUT_TO_SEND, /* to a stream buffer, which waits through a notification */
    ABOUT_TO_RECEIVE,
    WAITING,
    DELAYED,
};

/* A state is stored after its event, so that a handler cannot report the wake-up first. */
static volatile uint8_t states[RTGPROF_THREAD_SLOTS];
static volatile union {
    const void *stream_buffer;
    uint32_t wake_tick;
} details[RTGPROF_THREAD_SLOTS];

RTGPROF_INLINE bool has_own_slot(rtgprof_thread task)
{
    return task > RTGPROF_OTHER_THREADS && task < RTGPROF_THREAD_SLOTS;
}

RTGPROF_INLINE rtgprof_thread running_task(void)
{
    rtgprof_guard guard;
    rtgprof_thread task = rtgprof_stream_enter(&guard)->thread;
    rtgprof_stream_leave(guard);
    return task;
}

/* With several cores, the kernel adds a digit. */
RTGPROF_INLINE bool is_idle_name(const char *name, const char *idle_name)
{
    size_t same = 0;
    while (name[same] && name[same] == idle_name[same])
        same++;
    size_t end = same + (RTGPROF_CORES > 1 && name[same] >= '0' && name[same] <= '9');
    return !name[end] && (!idle_name[same] || end == configMAX_TASK_NAME_LEN - 1);
}

RTGPROF_UNPROFILED rtgprof_thread rtgprof_freertos_create(uintptr_t id, const char *name,
                                                          unsigned priority, const void *stack,
                                                          const char *idle_name)
{
    rtgprof_thread task = rtgprof_thread_create(id, name, (int)priority);
    if (has_own_slot(task)) {
        rtgprof_freertos_facts.stacks[task] = stack;
        states[task] = WAITING;
        if (priority == 0 && is_idle_name(name, idle_name))
            rtgprof_thread_idle(task);
    }
    return task;
}

RTGPROF_UNPROFILED void rtgprof_freertos_delete(rtgprof_thread task)
{
    if (has_own_slot(task)) {
        rtgprof_freertos_facts.stacks[task] = NULL;
        states[task] = RUNNABLE;
        rtgprof_thread_exit(task);
    }
}

RTGPROF_UNPROFILED void rtgprof_freertos_priority(rtgprof_thread task, unsigned priority)
{
    if (has_own_slot(task) &&
        RTGPROF_LOAD(rtgprof.threads[task].flags) >> RTGPROF_PRIORITY_SHIFT != priority)
        rtgprof_thread_priority(task, (int)priority);
}

RTGPROF_UNPROFILED void rtgprof_freertos_wake(rtgprof_thread task)
{
    if (states[task] >= WAITING || task == RTGPROF_OTHER_THREADS) {
        states[task] = RUNNABLE;
        rtgprof_thread_ready(task);
    }
}

RTGPROF_UNPROFILED void rtgprof_freertos_suspend(rtgprof_thread task, int running, const void *site)
{
    if (running)
        rtgprof_thread_block(RTGPROF_WAIT_SUSPENDED, NULL, site);
    else if (has_own_slot(task))
        rtgprof_thread_suspend(task);
    states[task] = WAITING;
}

RTGPROF_UNPROFILED void rtgprof_freertos_delay(uint32_t until, const void *site)
{
    rtgprof_thread task = running_task();
    rtgprof_thread_block(RTGPROF_WAIT_SLEEP, NULL, site);
    details[task].wake_tick = until;
    states[task] = DELAYED;
}

RTGPROF_UNPROFILED void rtgprof_freertos_end_delays(TickType_t tick)
{
    for (rtgprof_thread task = RTGPROF_OTHER_THREADS + 1; task < RTGPROF_THREAD_SLOTS; task++) {
        if (states[task] == DELAYED && (TickType_t)details[task].wake_tick == tick)
            rtgprof_freertos_wake(task);
    }
}

RTGPROF_UNPROFILED void rtgprof_freertos_block(enum rtgprof_wait reason, const void *object,
                                               const void *site)
{
    rtgprof_thread_block(reason, object, site);
    states[running_task()] = WAITING;
}

RTGPROF_UNPROFILED void rtgprof_freertos_block_on_mutex(const void *mutex, rtgprof_thread holder,
                                                        const void *site)
{
    rtgprof_mutex_wait(mutex, holder, site);
    states[running_task()] = WAITING;
}

RTGPROF_UNPROFILED void rtgprof_freertos_block_on_notification(const void *site)
{
    rtgprof_thread task = running_task();
    enum state state = states[task];
    if (state == ABOUT_TO_SEND || state == ABOUT_TO_RECEIVE)
        rtgprof_freertos_block(state == ABOUT_TO_SEND ? RTGPROF_WAIT_SEND : RTGPROF_WAIT_RECEIVE,
                               details[task].stream_buffer, site);
    else
        rtgprof_freertos_block(RTGPROF_WAIT_SIGNAL, NULL, site);
}

RTGPROF_UNPROFILED void rtgprof_freertos_expect_stream(enum rtgprof_wait reason, const void *buffer)
{
    rtgprof_thread task = running_task();
    if (has_own_slot(task)) {
        details[task].stream_buffer = buffer;
        states[task] = reason == RTGPROF_WAIT_SEND ? ABOUT_TO_SEND : ABOUT_TO_RECEIVE;
    }
}

RTGPROF_UNPROFILED void rtgprof_freertos_forget_stream(void)
{
    states[running_task()] = RUNNABLE;
}

/* A deleted queue keeps its name for the events that it left, until its memory is reused. */
RTGPROF_UNPROFILED void rtgprof_freertos_forget_name(const void *object)
{
    for (size_t i = 0; i < RTGPROF_OBJECTS; i++) {
        if (RTGPROF_LOAD(rtgprof.objects[i].address) == (uintptr_t)object)
            RTGPROF_STORE(rtgprof.objects[i].address, 0);
    }
}
#endif
