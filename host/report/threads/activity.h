/* What `rtgprof threads` prints: the table of threads, then CPUs, interrupts, wake-up latency,
 * messages, waits and other processes. */
#ifndef HOST_REPORT_THREADS_ACTIVITY_H
#define HOST_REPORT_THREADS_ACTIVITY_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/selection.h"

void activity_print(FILE *out, const struct capture *capture, const struct selection *selection);

/* An object with an array for each table. */
json_t *activity_json(const struct capture *capture, const struct selection *selection);

#endif
