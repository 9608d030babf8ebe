/* The parts of JSON that `diff` and `top` have in common. */
#ifndef HOST_REPORT_DIGEST_JSON_H
#define HOST_REPORT_DIGEST_JSON_H

#include "analyse/digest.h"
#include "report/json_values.h"

/* `seconds` and `count` are the keys for those two figures. */
json_t *digest_row_json(const struct digest_row *row, const char *seconds, const char *count);
json_t *digest_jobs_json(const struct capture *capture);

#endif
