/* The calls of QNX's Application Profiler, on top of rtgprof. docs/qnx.md is the reference. */
#ifndef RTGPROF_QPROFILER_H
#define RTGPROF_QPROFILER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    MODE_NONE,
    MODE_KERNEL_TRACE, /* events for `rtgprof record` */
    MODE_LOG_FILE,     /* a snapshot in QPROF_FILE */
    MODE_BACKTRACING,  /* no profile; qprofiler_backtrace_self() works */
} qprofiler_mode_t;

/* The first three all mean CLOCK_MONOTONIC. The others are not supported. */
typedef enum {
    METHOD_DEFAULT,
    METHOD_CLOCK_CYCLES,
    METHOD_REALTIME,
    METHOD_PROCESSTIME,
    METHOD_THREADTIME,
    METHOD_ALLOC,
} qprofiler_method_t;

typedef struct {
    size_t size;
    void **top;
    void **base;
} qprofiler_callstack_t;

/* Call these from any thread, but not from a signal handler. */

/* Resume and pause the profile. */
void qprofiler_start(void);
void qprofiler_stop(void);

/* Returns 0, or -1 and changes nothing. */
int qprofiler_set_mode(qprofiler_mode_t wanted, qprofiler_method_t method);

/* Stores up to `capacity` return addresses, the innermost first, and returns how many; or -1 unless
 * the mode is MODE_BACKTRACING. `options` is ignored. */
int qprofiler_backtrace_self(void **sites, int capacity, int options);

#ifdef QPROFILING
#define QPROFILER_START() qprofiler_start()
#define QPROFILER_STOP() qprofiler_stop()
#else
#define QPROFILER_START() ((void)0)
#define QPROFILER_STOP() ((void)0)
#endif

#ifdef __cplusplus
}
#endif

#endif
