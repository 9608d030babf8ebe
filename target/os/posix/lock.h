/* Beside rtgprof_control_enter() and rtgprof_control_leave(). */
#ifndef RTGPROF_POSIX_LOCK_H
#define RTGPROF_POSIX_LOCK_H

#include <stdbool.h>

/* By the calling thread, which can only be so in a signal handler that interrupted the profiler. */
bool rtgprof_lock_is_held(void);

/* Makes a child the holder of the lock that its parent held. */
void rtgprof_lock_inherit(void);

#endif
