/* The parts of JSON that `diff` and `top` have in common. */
#ifndef HOST_REPORT_COMPARE_SUMMARY_JSON_H
#define HOST_REPORT_COMPARE_SUMMARY_JSON_H

#include "analyse/compare/summary.h"
#include "report/json_values.h"

/* `seconds` and `count` are the keys for those two figures. */
json_t *summary_row_json(const struct summary_row *row, const char *seconds, const char *count);
json_t *summary_jobs_json(const struct capture *capture);

#endif
