/* The table of threads that follows the call graph. */
#ifndef HOST_REPORT_THREADS_H
#define HOST_REPORT_THREADS_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/selection.h"

/* Prints nothing if the capture has no threads. */
void threads_print(FILE *out, struct capture *capture, const struct selection *selection);

/* The "threads" array. */
json_t *threads_json(struct capture *capture, const struct selection *selection);

#endif
