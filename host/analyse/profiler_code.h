/* Functions that are part of the profiler, not of the program. */
#ifndef HOST_ANALYSE_PROFILER_CODE_H
#define HOST_ANALYSE_PROFILER_CODE_H

#include "analyse/profile.h"

bool is_profiler_code(const char *symbol);

/* The time sampled in such functions. */
double profiler_code_seconds(const struct profile *profile, const struct symbols *symbols);

#endif
