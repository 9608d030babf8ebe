/* Limits that a capture must keep. One that cannot be checked is an error, never a pass. */
#ifndef HOST_ANALYSE_COMPARE_BUDGET_H
#define HOST_ANALYSE_COMPARE_BUDGET_H

#include "analyse/compare/summary.h"
#include "analyse/late/late.h"

enum budget_kind {
    BUDGET_SHARE,    /* a function's self time, as a part of all */
    BUDGET_CPU,      /* a thread's running time, as a part of one CPU */
    BUDGET_MISSES,   /* a job's; a run that is overdue counts */
    BUDGET_RESPONSE, /* a job's worst, in seconds */
};

struct budget {
    enum budget_kind kind;
    char *name; /* NULL for all jobs together */
    double limit;
    /* Set by budget_measure(). */
    double value;
    bool within_noise; /* sampling could have put it on the other side of the limit */
};

bool budget_measure(struct budget *budget, const struct summary *summary, const struct late *late,
                    GError **error);

static inline bool budget_exceeded(const struct budget *budget)
{
    /* A share of exactly the limit must not fail on a rounding. */
    return budget->value > budget->limit * (1 + 1e-12);
}

#endif
