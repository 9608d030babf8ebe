/* Follows one run through the history, and charges every moment of it to a ledger. */
#ifndef HOST_ANALYSE_ITEMISE_H
#define HOST_ANALYSE_ITEMISE_H

#include "analyse/late.h"
#include "analyse/ledger.h"

void itemise_run(struct ledger *ledger, const struct capture *capture, const struct late_run *run);

#endif
