/* Sampling with a timer on each thread's CPU clock, where the kernel will not sample for us. */
#ifndef RTGPROF_POSIX_TIMERS_H
#define RTGPROF_POSIX_TIMERS_H

#include <signal.h>

#include "tasks.h"

#define RTGPROF_SIGNAL SIGPROF

/* Call these four inside rtgprof_control_enter(). Starting fails if the caller gets no timer. */
bool rtgprof_timers_start(uint32_t interval_ns);
void rtgprof_timers_stop(bool forked);
void rtgprof_timers_drain(void);
void rtgprof_timer_disarm(struct rtgprof_task *task);

bool rtgprof_timers_run(void);

/* From any thread. Does nothing unless timers are in use and the task has none. */
void rtgprof_timer_arm(struct rtgprof_task *task);

/* Once the sampler handles the signal, the application's action is only noted, to be called from
 * there. As sigaction(); false if the kernel should be told instead. */
bool rtgprof_signal_redirect(const struct sigaction *action, struct sigaction *before);

/* False if the application has a use of its own for the signal. */
bool rtgprof_signal_is_ours(void);

#endif
