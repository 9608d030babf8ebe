/* Follows one run through the history, and charges every moment of it to a ledger. */
#ifndef HOST_ANALYSE_LATE_ITEMISE_H
#define HOST_ANALYSE_LATE_ITEMISE_H

#include "analyse/late/job.h"
#include "analyse/late/ledger.h"

/* `window` is the run, or a part of it. */
void itemise_run(struct ledger *ledger, const struct capture *capture, const struct late_run *run,
                 struct window window);

#endif
