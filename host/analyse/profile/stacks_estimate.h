/* Stacks that a sampled call graph implies, for analyse/profile/stacks.c. */
#ifndef HOST_ANALYSE_PROFILE_STACKS_ESTIMATE_H
#define HOST_ANALYSE_PROFILE_STACKS_ESTIMATE_H

#include "analyse/profile/stacks.h"

/* As in the call graph, a function's time is shared among its callers by call count, and the
 * members of a cycle count as one: they stand side by side under a frame named `<cycle N>`. */
void stacks_estimate(struct stacks *stacks, const struct profile *profile, struct symbols *symbols);

#endif
