/* The main report as JSON. */
#ifndef HOST_REPORT_GPROF_JSON_H
#define HOST_REPORT_GPROF_JSON_H

#include <jansson.h>

#include "report/gprof/gprof.h"
#include "report/json_output.h"

/* An object with "basis", "functions" and "arcs". */
json_t *profile_json(struct gprof_report *report);
/* The same members, printed as they are made. */
void profile_print_json(struct json_output *output, struct gprof_report *report);

/* An object with "lost" and "run". `whole` is the sampled profile of the whole run. */
json_t *run_json(const struct capture *capture, const struct profile *whole);

#endif
