/* Rebuilds QNX's 64-bit cycle counts from 32-bit timestamps and TIME events, CPU by CPU. */
#ifndef HOST_READ_FOREIGN_QNX_CLOCK_H
#define HOST_READ_FOREIGN_QNX_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define QNX_CPUS 64

struct qnx_clock {
    uint64_t cycles[QNX_CPUS];
    bool started[QNX_CPUS];
    uint64_t latest; /* on any CPU */
    bool any_started, anchored;
    uint64_t origin; /* taken from TIME events, to agree with events that came before the first */
    uint64_t unannounced_wraps;
};

/* For a TIME event. */
void qnx_clock_set(struct qnx_clock *clock, unsigned cpu, uint64_t cycles);

/* The full count of a timestamp, which may be full already. */
uint64_t qnx_clock_extend(struct qnx_clock *clock, unsigned cpu, uint64_t stamp);

#endif
