/* The basic-block counts of gmon files, by the source line that each block is in. */
#ifndef HOST_ANALYSE_PROFILE_BLOCKS_H
#define HOST_ANALYSE_PROFILE_BLOCKS_H

#include "model/capture.h"

struct block {
    uint64_t address; /* in the ELF */
    uint64_t count;
    uint32_t function;
};

/* Sorted by function, then address. Without -l there are no lines: it is empty, with a warning. */
GArray *blocks_gather(const struct capture *capture, GPtrArray *doubts);

/* The function's blocks, and their number. */
const struct block *blocks_of(const GArray *blocks, uint32_t function, guint *count);

#endif
