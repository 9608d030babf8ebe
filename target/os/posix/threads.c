/* A thread's first and last moments. */
#include <pthread.h>

#include "calls.h"
#include "port.h"
#include "system.h"
#include "timers.h"
#include "usage.h"

static pthread_key_t key;
static bool has_key;

static void end_thread(void *unused)
{
    (void)unused;
    struct rtgprof_task *task = rtgprof_timers_run() ? rtgprof_task_self() : NULL;
    if (task)
        rtgprof_usage_leave(task);
    rtgprof_timers_note_end();
    rtgprof_lane_leave();
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, end_thread) == 0;
}

void rtgprof_thread_begin(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (has_key)
        pthread_setspecific(key, &key);
    if (rtgprof_timers_run() || !rtgprof_system_lists_threads)
        rtgprof_timer_arm(rtgprof_task_self());
    else
        rtgprof_timers_note_start();
}
