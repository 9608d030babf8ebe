/* The control lock. It is held across fork(), so that a child finds the state whole. */
#include <errno.h>
#include <pthread.h>

#include "lock.h"
#include "primitives.h"

static pthread_mutex_t lock;
static pthread_once_t created = PTHREAD_ONCE_INIT;

static _Thread_local struct {
    unsigned depth;
    int saved_errno, cancel_state;
} held;

/* A real-time thread must not wait behind whatever has pre-empted the drain thread. */
static void create(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    if (pthread_mutex_init(&lock, &attributes))
        pthread_mutex_init(&lock, NULL);
    pthread_mutexattr_destroy(&attributes);
}

void rtgprof_control_enter(void)
{
    if (held.depth++)
        return;
    held.saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held.cancel_state);
    pthread_once(&created, create);
    pthread_mutex_lock(&lock);
}

void rtgprof_control_leave(void)
{
    if (held.depth == 1) {
        pthread_mutex_unlock(&lock);
        pthread_setcancelstate(held.cancel_state, NULL);
        errno = held.saved_errno;
    }
    held.depth--;
}

bool rtgprof_lock_is_held(void)
{
    return held.depth != 0;
}

void rtgprof_lock_inherit(void)
{
    create();
    pthread_mutex_lock(&lock);
}
