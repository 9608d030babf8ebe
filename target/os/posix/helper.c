#include <pthread.h>
#include <sched.h>

#include "port.h"
#include "timers.h"

static unsigned helpers;

/* The default policy would be the caller's, which may be real-time. */
static int create(void *(*function)(void *), int inheritance)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setinheritsched(&attributes, inheritance);
    pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
    pthread_attr_setschedparam(&attributes, &(struct sched_param){0});
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, function, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

bool rtgprof_helper_start(void *(*function)(void *))
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    if (rtgprof_signal_is_ours())
        sigdelset(&blocked, RTGPROF_SIGNAL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = create(function, PTHREAD_EXPLICIT_SCHED) == 0 ||
                   create(function, PTHREAD_INHERIT_SCHED) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    helpers += started;
    return started;
}

void rtgprof_helper_end(void)
{
    helpers--;
}

unsigned rtgprof_helper_count(void)
{
    return helpers;
}

void rtgprof_helpers_forget(void)
{
    helpers = 0;
}
