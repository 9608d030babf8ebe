/* What `rtgprof late` prints. */
#ifndef HOST_REPORT_LATE_LATE_H
#define HOST_REPORT_LATE_LATE_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/late/late.h"

/* Every job: its response times, its worst run itemised, and what grows in late runs. */
void late_print(FILE *out, struct late *late);

/* An item of the "jobs" array. */
json_t *late_job_json(struct late *late, struct late_job *job);

/* One run of `job`: the verdict, then the parts. */
void late_print_run(FILE *out, struct late *late, struct late_job *job, const struct late_run *run);

#endif
