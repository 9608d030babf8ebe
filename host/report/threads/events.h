/* Events as text and as JSON. */
#ifndef HOST_REPORT_THREADS_EVENTS_H
#define HOST_REPORT_THREADS_EVENTS_H

#include <stdio.h>

#include "analyse/selection.h"
#include "report/json_output.h"

/* "switch", "block", "irq-enter", ... */
const char *event_kind_name(enum event_kind kind);

#define ALL_EVENT_KINDS UINT32_MAX

/* The selected events whose bit (1 << kind) is in `kinds`. Gaps are shown whatever is selected. */
void events_print(FILE *out, const struct capture *capture, const struct selection *selection,
                  uint32_t kinds);

/* The same as the list "events". */
void events_print_json(struct json_output *output, const struct capture *capture,
                       const struct selection *selection, uint32_t kinds);

#endif
