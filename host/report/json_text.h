#ifndef HOST_REPORT_JSON_TEXT_H
#define HOST_REPORT_JSON_TEXT_H

#include <jansson.h>

/* Compact JSON with every `<` escaped, so that no name in it can end or open an HTML element.
 * Release it with g_free(). */
char *json_text(const json_t *value);

#endif
