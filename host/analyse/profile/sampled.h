/* The two halves of a sampled profile, for analyse/profile/profile.c. */
#ifndef HOST_ANALYSE_PROFILE_SAMPLED_H
#define HOST_ANALYSE_PROFILE_SAMPLED_H

#include "analyse/profile/profile.h"

/* Adds self time from gmon histograms, snapshot bins or timed samples. */
void sampled_add_time(struct profile *profile, struct capture *capture,
                      const struct selection *selection);

/* Adds the counted calls. They carry no thread or time, so they suit only the whole run. */
void sampled_add_calls(struct profile *profile, struct capture *capture);

#endif
