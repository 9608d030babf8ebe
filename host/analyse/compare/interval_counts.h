/* Takes an earlier snapshot's samples and thread totals out of a later one's, for interval.c. */
#ifndef HOST_ANALYSE_COMPARE_INTERVAL_COUNTS_H
#define HOST_ANALYSE_COMPARE_INTERVAL_COUNTS_H

#include "model/capture.h"

/* `modules` has the later index, or NO_INDEX, of each earlier module. */
void interval_subtract_counts(struct capture *later, const struct capture *earlier,
                              const uint32_t *modules, bool with_samples);

#endif
