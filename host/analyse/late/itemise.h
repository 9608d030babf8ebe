/* Follows one run through the history, and charges every moment of it to a ledger. */
#ifndef HOST_ANALYSE_LATE_ITEMISE_H
#define HOST_ANALYSE_LATE_ITEMISE_H

#include "analyse/late/late.h"
#include "analyse/late/ledger.h"

void itemise_run(struct ledger *ledger, const struct capture *capture, const struct late_run *run);

#endif
