/* The parts of JSON that `diff` and `top` have in common. */
#ifndef HOST_REPORT_COMPARE_SUMMARY_JSON_H
#define HOST_REPORT_COMPARE_SUMMARY_JSON_H

#include "analyse/compare/summary.h"
#include "report/json_values.h"

json_t *summary_row_json(const struct summary *summary, const struct summary_row *row,
                         bool of_thread);
json_t *summary_jobs_json(const struct capture *capture);

#endif
