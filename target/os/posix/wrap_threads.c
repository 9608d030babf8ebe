/* Calls that would take a thread out of the profiler's sight. */
#include <pthread.h>
#include <signal.h>

#include "port.h"
#include "timers.h"
#include "wrap.h"

#define STARTS 256

/* Threads on their way to their first instruction. Not from malloc(), which would give each new
 * thread an arena when it freed the memory. */
static struct start {
    bool taken;
    void *(*function)(void *);
    void *argument;
} starts[STARTS];

static void *start_thread(void *context)
{
    struct start *start = context;
    void *(*function)(void *) = start->function;
    void *argument = start->argument;
    RTGPROF_STORE(start->taken, false);
    rtgprof_thread_begin();
    return function(argument);
}

WRAP(pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
     void *argument)
{
    for (struct start *start = starts; start < starts + STARTS; start++) {
        if (RTGPROF_LOAD(start->taken) || !RTGPROF_REPLACE(start->taken, false, true))
            continue;
        start->function = function;
        start->argument = argument;
        int error = __real_pthread_create(thread, attributes, start_thread, start);
        if (error)
            RTGPROF_STORE(start->taken, false);
        return error;
    }
    return __real_pthread_create(thread, attributes, function, argument);
}

/* A thread that blocks every signal does not mean the sampler's: it would go unsampled, and its
 * sigwait() would be handed a signal that it does not know. */
static const sigset_t *spare_sampler(int how, const sigset_t *set, sigset_t *copy)
{
    if (how == SIG_UNBLOCK || !set || sigismember(set, RTGPROF_SIGNAL) != 1 ||
        sigismember(set, SIGVTALRM) != 1 || !rtgprof_signal_is_ours())
        return set;
    *copy = *set;
    sigdelset(copy, RTGPROF_SIGNAL);
    return copy;
}

WRAP(pthread_sigmask, int how, const sigset_t *set, sigset_t *before)
{
    sigset_t copy;
    return __real_pthread_sigmask(how, spare_sampler(how, set, &copy), before);
}

WRAP(sigprocmask, int how, const sigset_t *set, sigset_t *before)
{
    sigset_t copy;
    return __real_sigprocmask(how, spare_sampler(how, set, &copy), before);
}
