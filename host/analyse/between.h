/* The time between two snapshots of one run. Totals only grow, so it is their difference. */
#ifndef HOST_ANALYSE_BETWEEN_H
#define HOST_ANALYSE_BETWEEN_H

#include "model/capture.h"

/* Whether `later` carries on from `earlier`. */
bool between_is_one_run(const struct capture *earlier, const struct capture *later);

/* Takes out of `later` all that `earlier` had. A job's best and worst stay the whole run's. */
void between_subtract(struct capture *later, const struct capture *earlier);

#endif
