/* Two runs or builds side by side. */
#ifndef HOST_REPORT_COMPARE_DIFFERENCE_H
#define HOST_REPORT_COMPARE_DIFFERENCE_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/compare/difference.h"

void difference_print(FILE *out, const struct summary *before, const struct summary *after);
json_t *difference_json(const struct summary *before, const struct summary *after);

#endif
