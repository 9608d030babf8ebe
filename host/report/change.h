/* Two runs or builds side by side. */
#ifndef HOST_REPORT_CHANGE_H
#define HOST_REPORT_CHANGE_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/change.h"

void change_print(FILE *out, const struct digest *before, const struct digest *after);
json_t *change_json(const struct digest *before, const struct digest *after);

#endif
