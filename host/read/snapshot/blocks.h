/* Where the ring's blocks lie in a file. A recording has millions, so they are listed and not held,
 * and each is read when its events are due. */
#ifndef HOST_READ_SNAPSHOT_BLOCKS_H
#define HOST_READ_SNAPSHOT_BLOCKS_H

#include "read/snapshot/records.h"

struct listed_block {
    uint64_t first_event, start;
    uint64_t offset; /* of its record */
    uint32_t sequence;
    uint32_t source; /* indexes run_reader.snapshots */
    uint16_t record_bytes;
    uint16_t stream, events;
};

/* Adds the snapshot's own blocks to snapshot->blocks. Its bytes begin at `base` in the file. */
void blocks_list(struct snapshot *snapshot, uint64_t base);

/* `buffer` holds the block's words, if the snapshot does not. */
struct snapshot_block block_read(const struct snapshot *source, const struct listed_block *listed,
                                 GByteArray *buffer);

#endif
