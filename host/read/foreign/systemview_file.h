/* Finds each core's packets in a .SVDat file, a logger's stream or a memory dump. */
#ifndef HOST_READ_FOREIGN_SYSTEMVIEW_FILE_H
#define HOST_READ_FOREIGN_SYSTEMVIEW_FILE_H

#include "read/reader.h"
#include "support/cursor.h"

#define MAX_CORES 16

struct systemview_file {
    struct cursor streams[MAX_CORES];
    unsigned cores;
    bool one_of_several;    /* Espressif's tools write a file for each core of one chip */
    bool separate_programs; /* each core runs its own */
    GBytes *unwrapped;      /* what the stream lies in, if not the input */
};

bool systemview_recognises(const struct input *input, const struct capture *capture);
bool systemview_open(const struct input *input, struct capture *capture,
                     struct systemview_file *file, GError **error);

#endif
