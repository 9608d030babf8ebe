/* The bytes of a file, a pipe or standard input, gzipped or not. */
#ifndef HOST_READ_FILE_H
#define HOST_READ_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* What is held in memory at once, after decompression. */
#define MAX_FILE_MIB 384

/* A recording that is read piece by piece: the file itself, or a plain temporary copy of it. */
struct long_file {
    FILE *stream;
    uint64_t size;
};

/* "-" is standard input. `cut_off` says that a gzip stream ended early; its start is returned.
 * Errors leave out the file's name.
 *
 * If `whole` is given and the file is a long recording, only its start is returned, and *whole is
 * set. It may then be of any size. */
GBytes *file_read(const char *path, bool *cut_off, struct long_file **whole, GError **error);

void long_file_read(const struct long_file *file, uint64_t offset, void *data, size_t size);
struct long_file *long_file_ref(struct long_file *file);
void long_file_unref(struct long_file *file);

typedef struct long_file LongFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LongFile, long_file_unref)

#endif
