/* Doubts that say why a profile is empty or doubtful, and what to do about it. */
#ifndef HOST_ANALYSE_PROFILE_DIAGNOSE_H
#define HOST_ANALYSE_PROFILE_DIAGNOSE_H

#include "analyse/profile/costs.h"

/* Samples or calls at addresses where the ELF has no code. */
void diagnose_addresses(const struct capture *capture, GPtrArray *doubts);

/* No samples, too few, or bins too wide to tell the hot functions apart. */
void diagnose_samples(const struct profile *profile, const struct selection *selection);

/* What would make the bins behind the table's rows of ranges narrower. */
const char *diagnose_ranges(const struct times *times);

#endif
