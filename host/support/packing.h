/* Compact encodings for what is written. */
#ifndef HOST_SUPPORT_PACKING_H
#define HOST_SUPPORT_PACKING_H

#include <glib.h>
#include <stdint.h>

/* Appends seven bits to a byte, lowest first, as protocol buffers do. */
void pack_varint(GByteArray *bytes, uint64_t value);

/* One gzip member. Several in a row read as one file. */
GByteArray *pack_gzip(const void *data, size_t size);

#endif
