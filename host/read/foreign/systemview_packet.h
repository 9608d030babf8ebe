/* The packets of one core's SystemView stream. */
#ifndef HOST_READ_FOREIGN_SYSTEMVIEW_PACKET_H
#define HOST_READ_FOREIGN_SYSTEMVIEW_PACKET_H

#include "support/cursor.h"

#define SYNC_BYTES 10 /* zeros before a start */

enum packet_id {
    PACKET_OVERFLOW = 1,
    PACKET_INTERRUPT_ENTER = 2,
    PACKET_INTERRUPT_EXIT = 3,
    PACKET_TASK_RUN = 4,
    PACKET_TASK_STOP = 5,
    PACKET_TASK_READY = 6,
    PACKET_TASK_BLOCK = 7,
    PACKET_TASK_CREATE = 8,
    PACKET_TASK_INFO = 9,
    PACKET_START = 10,
    PACKET_STOP = 11,
    PACKET_TIME_CYCLES = 12,
    PACKET_TIME_US = 13,
    PACKET_DESCRIPTION = 14,
    PACKET_MARKER_START = 15,
    PACKET_MARKER_STOP = 16,
    PACKET_IDLE = 17,
    PACKET_EXIT_TO_SCHEDULER = 18,
    PACKET_STACK_INFO = 21,
    PACKET_MODULE = 22,
    PACKET_INIT = 24, /* from here on, a packet states its length */
    PACKET_RESOURCE_NAME = 25,
    PACKET_PRINT = 26,
    PACKET_MODULE_COUNT = 27,
    PACKET_TASK_END = 29,
    PACKET_EXTENDED = 31,
};

struct packet {
    size_t offset;
    uint32_t id;
    uint32_t delta; /* ticks since the packet before */
    struct cursor payload;
};

/* False at the end. `overrun` is then set if the stream ends inside the packet at `offset`. */
bool packet_next(struct cursor *stream, struct packet *packet);

/* The timestamp rate, if a recording starts at the cursor; else 0. */
uint32_t packet_start_rate(struct cursor stream);

uint32_t packet_number(struct cursor *payload);
/* A new string. */
char *packet_text(struct cursor *payload);
/* The same for a PACKET_PRINT, with its arguments filled in. */
char *packet_message(struct cursor *payload);

#endif
