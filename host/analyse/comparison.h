/* A job's late runs against those that were on time. */
#ifndef HOST_ANALYSE_COMPARISON_H
#define HOST_ANALYSE_COMPARISON_H

#include "analyse/late.h"
#include "analyse/ledger.h"

/* Means for one run. */
struct growth {
    struct tally_key key;
    enum item_kind kind;
    uint32_t thread, function; /* either may be NO_INDEX */
    int64_t late_ns, on_time_ns, growth_ns;
    uint64_t samples; /* in the late runs */
    bool sampled;
    bool at_most; /* no sample says where the on-time runs spent `on_time_ns` */
};

struct comparison {
    /* Of runs that no gap touches; of an even choice among them if they are many. */
    struct ledger *late, *on_time;
    GArray *growth; /* struct growth, largest first */
};

const struct comparison *late_comparison(struct late *late, struct late_job *job);
void comparison_free(struct comparison *comparison);

/* What the same item takes in a run that is on time, or UNKNOWN_TIME if none was recorded. */
int64_t comparison_usual_ns(const struct comparison *comparison, const struct ledger_item *item);

#endif
