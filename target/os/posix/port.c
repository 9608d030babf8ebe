/* The profiler's life in a process: start-up, profile_on(), profile_off(), fork() and exit. */
#include "port.h"

#include <pthread.h>
#include <unistd.h>

#include "calls.h"
#include "lock.h"
#include "modules.h"
#include "system.h"

uint32_t rtgprof_port_copies;

/* A child carries on by itself, and leaves the TFTP port to its parent. */
static bool restarting_in_child;
static uint32_t requested_interval_ns;
static unsigned threads_at_fork;

int rtgprof_port_start(struct rtgprof_timing *timing)
{
    requested_interval_ns = timing->interval_ns;
    timing->clock_hz = 1000000000;
    rtgprof_set_port_records(rtgprof_port_record);
    rtgprof_set_boot((uint64_t)getpid());
    if (!restarting_in_child)
        rtgprof_file_choose();
    rtgprof_call_clock_calibrate();
    rtgprof_thread_begin();
    int error = rtgprof_collect_start(timing->interval_ns);
    if (!error && !restarting_in_child)
        rtgprof_server_start();
    return error;
}

void rtgprof_port_stop(void)
{
    rtgprof_file_write();
    rtgprof_server_linger();
    rtgprof_collect_stop(false);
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
    rtgprof_control_enter();
    threads_at_fork = 0;
    if (child_will_restart()) {
        rtgprof_modules_refresh();
        rtgprof_system_list_threads(count_thread);
    }
}

static void after_fork_in_child(void)
{
    struct rtgprof_run parent = *rtgprof_run();
    bool restart = child_will_restart();
    /* If another thread had the loader's lock, the child would wait for it for ever. */
    if (restart && threads_at_fork != 1 + rtgprof_helper_count())
        rtgprof_modules_freeze(true);
    rtgprof_forget_parent();
    rtgprof_lock_inherit();
    rtgprof_collect_stop(true);
    rtgprof_server_forget();
    rtgprof_helpers_forget();
    rtgprof_lanes_forget();
    rtgprof_tasks_forget();
    profile_resume(); /* while off, this only makes the hooks agree */
    if (restart)
        restart_in_child(&parent);
    rtgprof_control_leave();
}

/* Before the application's own constructors. */
__attribute__((constructor(101))) static void start_up(void)
{
    /* A program and a library that were each linked with rtgprof share one profiler. */
    if (rtgprof_add(&rtgprof_port_copies, 1) > 1)
        return;
    pthread_atfork(before_fork, rtgprof_control_leave, after_fork_in_child);
    rtgprof_qprofiler_begin();
}

/* After the application's exit handlers. Its other threads may still be running. */
__attribute__((destructor(101))) static void shut_down(void)
{
    if (rtgprof_add(&rtgprof_port_copies, UINT32_MAX) || rtgprof_lock_is_held())
        return;
    rtgprof_control_enter();
    if (rtgprof_run()->state != RTGPROF_OFF) {
        rtgprof_file_write();
        rtgprof_server_linger();
    }
    rtgprof_control_leave();
}
