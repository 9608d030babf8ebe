/* The bytes of a file, a pipe or standard input, gzipped or not. */
#ifndef HOST_READ_FILE_H
#define HOST_READ_FILE_H

#include <glib.h>
#include <stdbool.h>

/* After decompression. */
#define MAX_FILE_MIB 384

/* "-" is standard input. `cut_off` says that a gzip stream ended early; its start is returned.
 * Errors leave out the file's name. */
GBytes *file_read(const char *path, bool *cut_off, GError **error);

#endif
