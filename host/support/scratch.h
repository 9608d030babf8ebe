/* A temporary file for data that is too large to keep in memory. It has no name, so it is gone
 * however the program ends. */
#ifndef HOST_SUPPORT_SCRATCH_H
#define HOST_SUPPORT_SCRATCH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Unbuffered, in the folder that TMPDIR names. */
FILE *scratch_open(GError **error);

bool scratch_write(FILE *scratch, uint64_t offset, const void *data, size_t size, GError **error);

/* For any file whose size is known. Ends the program if the bytes are no longer there. */
void scratch_read(FILE *scratch, uint64_t offset, void *data, size_t size);

#endif
