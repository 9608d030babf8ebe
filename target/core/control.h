/* Starting, stopping and clearing. The application's calls are declared in <rtgprof/profile.h>. */
#ifndef RTGPROF_CORE_CONTROL_H
#define RTGPROF_CORE_CONTROL_H

#include "state.h"

/* Clears samples and arcs alone, as a fetch of gmon.out does on eCos. */
void rtgprof_clear_counts(void);

/* Brings run.now and run.active up to date. */
void rtgprof_update_run(void);

/* In functions.c, which is linked only when a function is instrumented. */
void rtgprof_measure_function_hooks(void) __attribute__((weak));

#endif
