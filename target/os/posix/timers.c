#include "timers.h"

#include <errno.h>

#include "../../core/arcs.h"
#include "system.h"
#include "usage.h"

#define QUEUE_LENGTH 16384

enum timer_state {
    UNARMED,
    ARMING,
    ARMED,
};

/* From the handlers to the holder of the control lock. A weight of 0 marks an empty entry. */
static struct reading {
    uintptr_t pc;
    rtgprof_thread slot;
    uint32_t weight;
} queue[QUEUE_LENGTH];
static uint32_t queue_head, queue_tail;

static uint32_t timer_interval_ns; /* 0 while timers are not in use */
static struct sigaction application_action;
static bool handler_installed;

/* A reading that finds no room shows up as CPU time without samples. */
static void enqueue(uintptr_t pc, rtgprof_thread slot, uint32_t weight)
{
    uint32_t head;
    do {
        head = RTGPROF_LOAD(queue_head);
        if ((int32_t)(head - RTGPROF_LOAD(queue_tail)) >= QUEUE_LENGTH)
            return;
    } while (!RTGPROF_REPLACE(queue_head, head, head + 1));
    struct reading *reading = &queue[head % QUEUE_LENGTH];
    reading->pc = pc;
    reading->slot = slot;
    RTGPROF_STORE(reading->weight, weight);
}

static void take_sample(const struct rtgprof_task *task, uintptr_t pc, int overrun)
{
    if (task != rtgprof_task_self() || !rtgprof_is_counting())
        return;
    /* Timers fire on the kernel's tick, and so stand for every interval since the last. */
    uint32_t weight = 1 + (uint32_t)(overrun > 0 ? overrun : 0);
    enqueue(pc, rtgprof_task_slot(task), weight);
    /* A sample of the hooks themselves cannot go into the stream that they are writing. */
    if (RTGPROF_LOAD(task->writer.busy) || rtgprof_self.stated_time)
        return;
    while (weight) {
        uint32_t part = weight < RTGPROF_ARGUMENT_MASK ? weight : RTGPROF_ARGUMENT_MASK;
        rtgprof_record(RTGPROF_SAMPLES, rtgprof_event(RTGPROF_EVENT_WEIGHTED_SAMPLE, part), pc, 0);
        weight -= part;
    }
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void handle_signal(int signal, siginfo_t *info, void *context)
{
    const struct rtgprof_task *task = info->si_code == SI_TIMER ? info->si_value.sival_ptr : NULL;
    if ((uintptr_t)task - (uintptr_t)rtgprof_tasks < sizeof rtgprof_tasks) {
        int saved_errno = errno;
        take_sample(task, rtgprof_system_interrupted_pc(context),
                    rtgprof_system_overrun(info, &task->timer));
        errno = saved_errno;
        return;
    }
    struct sigaction action = application_action;
    if (!has_handler(&action))
        return;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
}

bool rtgprof_signal_redirect(const struct sigaction *action, struct sigaction *before)
{
    if (!RTGPROF_LOAD(handler_installed))
        return false;
    struct sigaction old = application_action;
    if (action && action->sa_sigaction != handle_signal)
        application_action = *action;
    if (before)
        *before = old;
    return true;
}

bool rtgprof_signal_is_ours(void)
{
    struct sigaction action;
    sigaction(RTGPROF_SIGNAL, NULL, &action);
    if (action.sa_sigaction == handle_signal)
        action = application_action;
    return !has_handler(&action);
}

/* The handler is never removed: a signal still on its way would end the process. */
static bool install_handler(void)
{
    /* A shared library may have replaced it, unseen by the wrappers, so ask the kernel. */
    RTGPROF_STORE(handler_installed, false);
    struct sigaction action;
    sigaction(RTGPROF_SIGNAL, NULL, &action);
    if (action.sa_sigaction != handle_signal)
        application_action = action;
    action.sa_sigaction = handle_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    bool installed = sigaction(RTGPROF_SIGNAL, &action, NULL) == 0;
    RTGPROF_STORE(handler_installed, installed);
    return installed;
}

static struct timespec to_timespec(uint32_t ns)
{
    return (struct timespec){ns / 1000000000, ns % 1000000000};
}

void rtgprof_timer_arm(struct rtgprof_task *task)
{
    uint32_t interval = RTGPROF_LOAD(timer_interval_ns);
    if (!task || !interval || !RTGPROF_LOAD(task->has_clock) ||
        !RTGPROF_REPLACE(task->timer_state, UNARMED, ARMING))
        return;
    uint32_t id = RTGPROF_LOAD(task->id);
    struct sigevent event = {.sigev_signo = RTGPROF_SIGNAL, .sigev_value.sival_ptr = task};
    rtgprof_system_aim_signal(&event, id);
    if (timer_create(RTGPROF_LOAD(task->clock), &event, &task->timer)) {
        RTGPROF_STORE(task->timer_state, UNARMED);
        return;
    }
    /* A scattered start gives a thread that runs for less than an interval its fair chance. */
    struct itimerspec times = {.it_interval = to_timespec(interval),
                               .it_value = to_timespec(1 + rtgprof_home(id, interval))};
    timer_settime(task->timer, 0, &times, NULL);
    (void)RTGPROF_REPLACE(task->timer_state, ARMING, ARMED);
    /* Sampling may have stopped or changed its rate meanwhile. */
    if (__atomic_load_n(&timer_interval_ns, __ATOMIC_SEQ_CST) != interval)
        rtgprof_timer_disarm(task);
}

void rtgprof_timer_disarm(struct rtgprof_task *task)
{
    if (RTGPROF_REPLACE(task->timer_state, ARMED, ARMING)) {
        timer_delete(task->timer);
        RTGPROF_STORE(task->timer_state, UNARMED);
    }
}

bool rtgprof_timers_run(void)
{
    return RTGPROF_LOAD(timer_interval_ns) != 0;
}

bool rtgprof_timers_start(uint32_t interval_ns)
{
    struct rtgprof_task *caller = rtgprof_task_self();
    if (!caller || !install_handler())
        return false;
    RTGPROF_STORE(timer_interval_ns, interval_ns);
    rtgprof_timer_arm(caller);
    return RTGPROF_LOAD(caller->timer_state) == ARMED;
}

void rtgprof_timers_stop(bool forked)
{
    __atomic_store_n(&timer_interval_ns, 0, __ATOMIC_SEQ_CST);
    if (forked) { /* a child has no timers, and no handler will finish its entry */
        for (; queue_tail != queue_head; queue_tail++)
            queue[queue_tail % QUEUE_LENGTH].weight = 0;
        return;
    }
    FOR_EACH_TASK(task)
    rtgprof_timer_disarm(task);
}

void rtgprof_timers_drain(void)
{
    for (;;) {
        struct reading *reading = &queue[queue_tail % QUEUE_LENGTH];
        uint32_t weight = RTGPROF_LOAD(reading->weight);
        if (!weight)
            return;
        if (rtgprof_is_counting()) {
            rtgprof_samples_add(reading->pc, reading->slot, weight);
            rtgprof_sampling.sampled_ns += (uint64_t)weight * rtgprof_run()->interval_ns;
            rtgprof_sampling.readings++;
        }
        RTGPROF_STORE(reading->weight, 0);
        RTGPROF_STORE(queue_tail, queue_tail + 1);
    }
}
