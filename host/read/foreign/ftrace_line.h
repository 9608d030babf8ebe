/* The text of one trace event, as Linux, trace-cmd report, perf script and NuttX print it. */
#ifndef HOST_READ_FOREIGN_FTRACE_LINE_H
#define HOST_READ_FOREIGN_FTRACE_LINE_H

#include <stdbool.h>
#include <stdint.h>

#define NO_PRIORITY INT64_MIN

struct ftrace_task {
    const char *name;
    uint64_t pid;
    int64_t priority; /* as the kernel numbers it, or NO_PRIORITY */
};

struct ftrace_line {
    struct ftrace_task task; /* without a priority */
    uint64_t tgid;           /* 0 if not shown */
    uint64_t cpu;
    bool short_cpu; /* "[0]", as NuttX prints it, and not "[000]" */
    bool in_interrupt;
    bool in_seconds;
    uint64_t stamp; /* nanoseconds if `in_seconds`, else ticks */
    const char *event;
    char *fields;
};

struct ftrace_switch {
    struct ftrace_task previous, next;
    char state; /* of `previous`: R, S, D, ... */
};

/* Each returns false if the text has another form, and otherwise points into it, cutting it up. */
bool ftrace_parse_line(char *text, struct ftrace_line *line);
bool ftrace_parse_switch(char *fields, struct ftrace_switch *change);
bool ftrace_parse_wakeup(char *fields, struct ftrace_task *task);
/* "CPU:2 [LOST 12 EVENTS]". `count` is 0 if not given. */
bool ftrace_parse_loss(const char *text, uint64_t *cpu, uint64_t *count);

#endif
