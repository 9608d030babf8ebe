/* The profiler's life in a process: start-up, profile_on(), profile_off(), fork() and exit. */
#include "port.h"

#include <pthread.h>
#include <unistd.h>

#include "calls.h"
#include "daemon.h"
#include "file_name.h"
#include "lock.h"
#include "modules.h"
#include "system.h"

#define FORK_FLUSH_PERIOD_NS 1000000000U

uint32_t rtgprof_port_copies;

/* A child carries on by itself, and leaves the TFTP port to its parent. */
static bool restarting_in_child;
static uint32_t requested_interval_ns;
static unsigned threads_at_fork;
/* In a child that may be a daemon: the state in which to go on with the parent's profile. */
static uint8_t inherited_state = RTGPROF_OFF;
static bool is_on_trial; /* it has gone on, but the parent has not ended */

int rtgprof_port_start(struct rtgprof_timing *timing)
{
    requested_interval_ns = timing->interval_ns;
    timing->clock_hz = 1000000000;
    rtgprof_set_port_records(rtgprof_port_record);
    rtgprof_set_boot((uint64_t)getpid());
    if (!restarting_in_child)
        rtgprof_file_name_choose();
    rtgprof_file_begin();
    inherited_state = RTGPROF_OFF;
    is_on_trial = false;
    rtgprof_call_clock_calibrate();
    rtgprof_thread_begin();
    int error = rtgprof_collect_start(timing->interval_ns);
    if (!error && !restarting_in_child)
        rtgprof_server_start();
    return error;
}

void rtgprof_port_watch_parent(bool briefly)
{
    enum rtgprof_succession news = rtgprof_daemon_watch(briefly);
    if (news == RTGPROF_PARENT_ENDED) {
        is_on_trial = false;
        rtgprof_file_name_inherit();
        rtgprof_file_begin();
        rtgprof_server_resume();
    } else if (news == RTGPROF_PARENT_WORKS_ON && is_on_trial) {
        profile_off();
    }
}

static void deliver(void)
{
    if (is_on_trial)
        rtgprof_port_watch_parent(true);
    rtgprof_file_write();
    rtgprof_file_forget();
    rtgprof_server_linger();
}

void rtgprof_port_stop(void)
{
    deliver();
    is_on_trial = false;
    rtgprof_collect_stop(false);
}

static void go_on_if_detached(void)
{
    if (!rtgprof_daemon_has_detached() || inherited_state == RTGPROF_OFF)
        return;
    rtgprof_thread_begin();
    is_on_trial = rtgprof_collect_start(rtgprof_run()->interval_ns) == 0;
    if (is_on_trial)
        rtgprof_inherit_run();
    if (inherited_state == RTGPROF_RUNNING)
        profile_resume();
    inherited_state = RTGPROF_OFF;
}

void rtgprof_port_detach(void)
{
    rtgprof_control_enter();
    rtgprof_daemon_detach();
    go_on_if_detached();
    rtgprof_control_leave();
}

/* daemon() leaves by _exit(), and the child that follows may have a file of its own. */
void rtgprof_port_before_daemon(void)
{
    rtgprof_control_enter();
    if (rtgprof_run()->state != RTGPROF_OFF && rtgprof_file_is_per_process())
        rtgprof_file_write();
    rtgprof_collect_all();
    rtgprof_control_leave();
}

static void restart_in_child(const struct rtgprof_run *parent)
{
    char *start = (char *)parent->range_start;
    restarting_in_child = true;
    profile_on(start, parent->range_size == UINTPTR_MAX ? NULL : start + parent->range_size,
               1 << parent->bucket_shift, (int)(requested_interval_ns / 1000));
    restarting_in_child = false;
    if (!parent->tracing)
        profile_trace_stop();
    if (parent->state == RTGPROF_PAUSED)
        profile_pause();
}

static bool child_will_restart(void)
{
    return rtgprof_run()->state != RTGPROF_OFF && rtgprof_file_is_per_process();
}

static void count_thread(uint32_t id)
{
    (void)id;
    threads_at_fork++;
}

static void before_fork(void)
{
    static uint64_t next_flush;
    rtgprof_control_enter();
    /* A daemon forks once or twice, and a server for each client. */
    if (rtgprof_monotonic() >= next_flush) {
        rtgprof_port_flush();
        next_flush = rtgprof_monotonic() + FORK_FLUSH_PERIOD_NS;
    }
    rtgprof_daemon_before_fork();
    if (child_will_restart())
        rtgprof_modules_refresh();
    threads_at_fork = 0;
    if (rtgprof_run()->state != RTGPROF_OFF)
        rtgprof_system_list_threads(count_thread);
}

static void after_fork_in_child(void)
{
    struct rtgprof_run parent = *rtgprof_run();
    bool restart = child_will_restart(), profiled = parent.state != RTGPROF_OFF;
    /* If another thread had the loader's lock, the child would wait for it for ever. */
    if (profiled && threads_at_fork != 1 + rtgprof_helper_count())
        rtgprof_modules_freeze(true);
    if (!rtgprof_daemon_after_fork(profiled))
        inherited_state = RTGPROF_OFF;
    else if (profiled)
        inherited_state = parent.state;
    is_on_trial = false;
    rtgprof_forget_parent();
    rtgprof_lock_inherit();
    rtgprof_collect_stop(true);
    rtgprof_server_forget();
    rtgprof_file_forget();
    rtgprof_helpers_forget();
    rtgprof_lanes_forget();
    rtgprof_tasks_forget();
    profile_resume(); /* while off, this only makes the hooks agree */
    if (restart)
        restart_in_child(&parent);
    go_on_if_detached();
    rtgprof_control_leave();
}

/* Before the application's own constructors. */
__attribute__((constructor(101))) static void start_up(void)
{
    /* A program and a library that were each linked with rtgprof share one profiler. */
    if (rtgprof_add(&rtgprof_port_copies, 1) > 1)
        return;
    pthread_atfork(before_fork, rtgprof_control_leave, after_fork_in_child);
    rtgprof_file_name_prepare();
    rtgprof_qprofiler_begin();
}

/* After the application's exit handlers. Its other threads may still be running. */
__attribute__((destructor(101))) static void shut_down(void)
{
    if (rtgprof_add(&rtgprof_port_copies, UINT32_MAX) || rtgprof_lock_is_held())
        return;
    rtgprof_control_enter();
    if (rtgprof_run()->state != RTGPROF_OFF)
        deliver();
    rtgprof_control_leave();
}
