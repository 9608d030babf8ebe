/* profile_logf() messages: put together from their parts, and formatted. */
#ifndef HOST_READ_SNAPSHOT_LOG_H
#define HOST_READ_SNAPSHOT_LOG_H

#include "read/snapshot/run.h"

struct log_part {
    unsigned stream, thread_slot;
    unsigned flags;
    uint64_t words[2];
    unsigned word_bytes;
};

/* `unfinished` holds the messages whose last part is still to come. A first part adds `event`. */
void log_add_part(struct capture *capture, GQueue *unfinished, const struct log_part *part,
                  struct event event);

/* Adds a message that was recorded as its format's address and then its integers. */
void log_add_words(struct run_reader *run, const uint64_t *words, unsigned count,
                   struct event event);

/* Puts the snapshot's own formats, or those of one that it supersedes, into snapshot->formats. */
void log_list_formats(struct snapshot *snapshot);
void log_take_formats(struct snapshot *snapshot, struct snapshot *earlier);

/* Ends the stream's unfinished messages where they are. */
void log_cut_off(struct capture *capture, GQueue *unfinished, unsigned stream);

#endif
