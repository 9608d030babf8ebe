/* Counts the events of successive snapshots once each, and those that fell between them. */
#ifndef HOST_FETCH_EVENT_TALLY_H
#define HOST_FETCH_EVENT_TALLY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct event_tally {
    uint64_t events, lost_events, gaps;
    bool begun;
    uint64_t next_event[UINT16_MAX + 1]; /* of each stream */
};

/* `bytes` is one checked snapshot. What the ring overwrote before the first is not counted. */
void event_tally_add(struct event_tally *tally, GBytes *bytes);

#endif
