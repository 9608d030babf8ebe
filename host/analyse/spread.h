/* How a set of durations is spread. */
#ifndef HOST_ANALYSE_SPREAD_H
#define HOST_ANALYSE_SPREAD_H

#include <glib.h>
#include <stdint.h>

/* A percentile is the smallest value that so many do not exceed. All UNKNOWN_TIME if empty. */
struct spread {
    uint64_t count;
    int64_t best, mean, median, p90, p99, worst;
};

/* Sorts the array, of int64_t. */
struct spread spread_of(GArray *durations);

#endif
