/* The call stacks that a sampled profile's counts of calls imply. */
#ifndef HOST_ANALYSE_GRAPH_ESTIMATE_H
#define HOST_ANALYSE_GRAPH_ESTIMATE_H

#include "analyse/profile/profile.h"

/* Its rows have no threads. A cycle's members stand side by side under a frame named `<cycle N>`.
 */
struct times *estimate_stacks(const struct profile *profile);

#endif
