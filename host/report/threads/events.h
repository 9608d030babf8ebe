/* Events as text and as JSON. */
#ifndef HOST_REPORT_THREADS_EVENTS_H
#define HOST_REPORT_THREADS_EVENTS_H

#include <jansson.h>
#include <stdio.h>

#include "analyse/selection.h"

/* "switch", "block", "irq-enter", ... */
const char *event_kind_name(enum event_kind kind);

#define ALL_EVENT_KINDS UINT32_MAX

/* The selected events whose bit (1 << kind) is in `kinds`. Gaps are shown whatever is selected. */
void events_print(FILE *out, const struct capture *capture, const struct selection *selection,
                  uint32_t kinds);

/* The same as a JSON array, written as it is made since it may not fit in memory. */
void events_print_json(FILE *out, const struct capture *capture, const struct selection *selection,
                       uint32_t kinds);

#endif
