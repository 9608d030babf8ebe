/* A profile from timed calls in place of samples. */
#ifndef HOST_ANALYSE_PROFILE_MEASURED_H
#define HOST_ANALYSE_PROFILE_MEASURED_H

#include "analyse/profile/profile.h"

/* Whether the events include a function trace. */
bool measured_available(const struct capture *capture);

/* In elapsed time for BASIS_ELAPSED, else in CPU time. NULL if no traced call is selected. */
struct profile *measured_profile(struct capture *capture, const struct selection *selection,
                                 GError **error);

#endif
