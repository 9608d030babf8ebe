/* What differs between two runs or builds, and whether sampling alone could explain it. */
#ifndef HOST_ANALYSE_CHANGE_H
#define HOST_ANALYSE_CHANGE_H

#include "analyse/digest.h"

struct change {
    const char *name;
    struct digest_row before, after; /* zero, with an unknown count, where the name is missing */
    bool time_is_noise, share_is_noise;
};

/* Each gives struct change for every name in either, the largest change first. */
GArray *change_in_functions(const struct digest *before, const struct digest *after);
GArray *change_in_threads(const struct digest *before, const struct digest *after);

#endif
