/* Follows the tasks of a SystemView recording through what each kernel's port does and does not
 * log. */
#ifndef HOST_READ_FOREIGN_SYSTEMVIEW_TASKS_H
#define HOST_READ_FOREIGN_SYSTEMVIEW_TASKS_H

#include "read/foreign/foreign.h"
#include "read/foreign/systemview_target.h"

enum task_state {
    TASK_UNSEEN,
    TASK_RUNNING,
    TASK_LEFT,
    TASK_BLOCKED,
    TASK_READY,
    TASK_ENDED,
};

/* The foreign_state() of each thread. */
struct task {
    enum task_state state;
    int64_t left; /* when it became TASK_LEFT: off the CPU, for a reason not given */
    uint16_t cpu;
    int64_t priority;
};

struct core {
    struct foreign *trace;
    struct systemview_target target;
    double hz;
    unsigned system;
    uint16_t cpu;
    bool alone;          /* no other core can run its tasks */
    GHashTable *threads; /* task id -> thread + 1 */
    GHashTable *markers; /* number -> name */
    struct cursor stream;
    struct packet packet; /* the next one, if `more` */
    bool more, stopped;
    uint64_t ticks; /* of `packet` */
    int64_t time;   /* of the latest packet taken */
    uint32_t thread;
    unsigned interrupts;
};

/* Takes core.packet, if it is about a task. */
void tasks_add_packet(struct core *core);

/* At a gap. */
void tasks_forget(struct core *core);

#endif
