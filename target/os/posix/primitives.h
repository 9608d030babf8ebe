/* The core's primitives in a process, where nothing can be masked and the cores are the kernel's.
 */
#ifndef RTGPROF_POSIX_PRIMITIVES_H
#define RTGPROF_POSIX_PRIMITIVES_H

#include <rtgprof/config.h>
#include <rtgprof/port.h>
#include <stdbool.h>
#include <stddef.h>

/* A stream for each CPU, filled from the kernel's records, and one for each living thread. */
#define RTGPROF_CPUS 256
#define RTGPROF_TASKS 2048
#define RTGPROF_STREAMS (RTGPROF_CPUS + RTGPROF_TASKS)
#define RTGPROF_OWNS_CORES 0
#define RTGPROF_KNOWS_HANDLER 1 /* there are none */
#define RTGPROF_CPU_FLAGS RTGPROF_RUN_SHARED_CLOCK

_Static_assert(sizeof(uintptr_t) == 8, "the POSIX port keeps nanoseconds in a 64-bit word");

#define RTGPROF_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define RTGPROF_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define RTGPROF_REPLACE(place, old, value) __sync_bool_compare_and_swap(&(place), old, value)

/* The right to write to one stream. A signal handler that finds it busy loses its event. */
struct rtgprof_writer {
    struct rtgprof_stream *stream;
    bool busy;
};

typedef struct rtgprof_writer *rtgprof_guard;

struct rtgprof_self {
    struct rtgprof_lane_entry *lane; /* first, for mcount */
    struct rtgprof_writer *writer;
    uintptr_t stated_time;  /* of an event that happened earlier, or 0 */
    long waits_at_wake_up;  /* see rtgprof_wake_up_is_latest() */
    uint64_t anchor_cycles; /* the latest true reading of rtgprof_call_clock() */
    uintptr_t anchor_ns;
    uintptr_t call_time; /* the latest that it has returned */
    bool laneless;
};

/* This model never allocates, so signal handlers may use it. */
extern _Thread_local struct rtgprof_self rtgprof_self __attribute__((tls_model("initial-exec")));

#define rtgprof_mask() ((rtgprof_guard)NULL)
#define rtgprof_unmask(guard) ((void)(guard))
#define rtgprof_core() 0U
#define rtgprof_active_interrupt() RTGPROF_NO_INTERRUPT

/* Nanoseconds of CLOCK_MONOTONIC. */
uintptr_t rtgprof_monotonic(void);
#define RTGPROF_NOW_WHILE_OFF() (rtgprof_monotonic() / 1000)

RTGPROF_INLINE uintptr_t rtgprof_clock(void)
{
    uintptr_t stated = rtgprof_self.stated_time;
    if (stated)
        return stated;
    /* The clock of calls leads a little while the system slows its own. */
    uintptr_t now = rtgprof_monotonic();
    return now > rtgprof_self.call_time ? now : rtgprof_self.call_time;
}

#define RTGPROF_CLOCK() rtgprof_clock()

#ifdef __x86_64__
#define rtgprof_cycles() __builtin_ia32_rdtsc()
#else
#define rtgprof_cycles() ((uint64_t)0)
#endif

#define RTGPROF_CYCLE_SHIFT 32
extern struct rtgprof_cycle_rate {
    uint64_t scaled_ns; /* of one cycle, shifted left */
    uint64_t reach;     /* cycles for which an anchor serves; 0 if the counter is not used */
} rtgprof_cycle_rate;

uintptr_t rtgprof_call_clock_anchor(void);

/* See call_clock.c. Never less than `earliest`. Call it between stream_enter and stream_leave. */
RTGPROF_INLINE uintptr_t rtgprof_call_clock(uintptr_t earliest)
{
    if (rtgprof_self.stated_time)
        return rtgprof_self.stated_time;
    uint64_t reach = RTGPROF_LOAD(rtgprof_cycle_rate.reach);
    uint64_t cycles = reach ? rtgprof_cycles() - rtgprof_self.anchor_cycles : 0;
    uint64_t scaled = cycles * RTGPROF_LOAD(rtgprof_cycle_rate.scaled_ns);
    uintptr_t now = cycles < reach ? rtgprof_self.anchor_ns + (scaled >> RTGPROF_CYCLE_SHIFT)
                                   : rtgprof_call_clock_anchor();
    return rtgprof_self.call_time = now > earliest ? now : earliest;
}
#define RTGPROF_CALL_CLOCK(earliest) rtgprof_call_clock(earliest)

/* Gives the calling thread its stream. NULL if there are too many threads. */
struct rtgprof_writer *rtgprof_attach(void);

RTGPROF_INLINE struct rtgprof_stream *rtgprof_stream_enter(rtgprof_guard *guard)
{
    struct rtgprof_writer *writer = rtgprof_self.writer;
    *guard = writer = writer ? writer : rtgprof_attach();
    if (!writer || RTGPROF_LOAD(writer->busy))
        return NULL;
    __atomic_store_n(&writer->busy, true, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return writer->stream;
}

#define rtgprof_stream_leave(guard) RTGPROF_STORE((guard)->busy, false)

/* Only some waits are seen. False if the thread has waited again since it was last made ready. */
bool rtgprof_wake_up_is_latest(void);
#define RTGPROF_WAKE_UP_IS_LATEST rtgprof_wake_up_is_latest()

/* A thread's slot is being freed, and its figures go to another. */
void rtgprof_usage_fold(rtgprof_thread from, rtgprof_thread to);
#define RTGPROF_FOLD_PORT rtgprof_usage_fold

/* One lock for every change of state and for the sample table. It nests, and keeps errno. */
void rtgprof_control_enter(void);
void rtgprof_control_leave(void);

#endif
