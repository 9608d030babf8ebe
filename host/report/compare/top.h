/* One screen of `rtgprof top`. */
#ifndef HOST_REPORT_COMPARE_TOP_H
#define HOST_REPORT_COMPARE_TOP_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/compare/summary.h"

/* At most `lines` rows in each table, and fewer if the whole would be taller than `height`. */
void top_print(FILE *out, const struct summary *summary, unsigned lines, unsigned height);
json_t *top_json(const struct summary *summary);

#endif
