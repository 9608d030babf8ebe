/* The table of threads that follows the call graph. */
#ifndef HOST_REPORT_THREADS_THREADS_H
#define HOST_REPORT_THREADS_THREADS_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/schedule/usage.h"

/* Prints nothing if the capture has no threads. */
void threads_print(FILE *out, const struct capture *capture, const struct selection *selection);

/* The "threads" array. */
json_t *threads_json(const struct capture *capture, const struct selection *selection);

/* The same two, for a caller that has the usage already. */
void threads_print_usage(FILE *out, const struct capture *capture,
                         const struct selection *selection, const struct usage *usage);
json_t *threads_usage_json(const struct capture *capture, const struct selection *selection,
                           const struct usage *usage);

#endif
