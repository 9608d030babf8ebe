/* Linux's calls for threads and signals. */
#include "../system.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* glibc gives the field no name before 2.41. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* The low bits of a clock's ID: one thread's, as the scheduler measures it. */
#define THREAD_SCHEDULER_CLOCK 6U

const char *rtgprof_system_setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool rtgprof_system_is_privileged(void)
{
    return getauxval(AT_SECURE);
}

/* The coarse clock moves on at each tick. */
uint32_t rtgprof_system_tick_ns(void)
{
    struct timespec tick;
    return clock_getres(CLOCK_MONOTONIC_COARSE, &tick) ? 0 : (uint32_t)tick.tv_nsec;
}

uint32_t rtgprof_system_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

/* What pthread_getcpuclockid() gives, for a thread whose pthread_t we do not have. */
bool rtgprof_system_thread_clock(uint32_t id, clockid_t *clock)
{
    *clock = (clockid_t)(~id << 3 | THREAD_SCHEDULER_CLOCK);
    return true;
}

uintptr_t rtgprof_system_interrupted_pc(const void *context)
{
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
    return (uintptr_t)registers->gregs[REG_RIP];
#elif defined(__aarch64__)
    return (uintptr_t)registers->pc;
#else
#error "the Linux port is for x86-64 and AArch64"
#endif
}

int rtgprof_system_overrun(const siginfo_t *info, const timer_t *timer)
{
    (void)timer;
    return info->si_overrun;
}

void rtgprof_system_aim_signal(struct sigevent *event, uint32_t id)
{
    event->sigev_notify = SIGEV_THREAD_ID;
    event->sigev_notify_thread_id = (pid_t)id;
}

long rtgprof_system_waits(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : 0;
}

void rtgprof_system_name_self(const char *name)
{
    prctl(PR_SET_NAME, name);
}

unsigned rtgprof_system_cpus(void)
{
    return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
}

/* Read without the mutex's protection, so it may be out of date by a moment. */
__attribute__((no_sanitize("thread"))) uint32_t
rtgprof_system_mutex_holder(const pthread_mutex_t *mutex)
{
#ifdef __GLIBC__
    return (uint32_t) * (const volatile int *)&mutex->__data.__owner;
#else
    (void)mutex;
    return 0;
#endif
}
