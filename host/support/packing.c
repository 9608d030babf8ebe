#include "support/packing.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

void pack_varint(GByteArray *bytes, uint64_t value)
{
    uint8_t groups[10];
    guint count = 0;
    for (; value >= 0x80; value >>= 7)
        groups[count++] = (uint8_t)(value | 0x80);
    groups[count++] = (uint8_t)value;
    g_byte_array_append(bytes, groups, count);
}

GByteArray *pack_gzip(const void *data, size_t size)
{
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    GByteArray *packed = g_byte_array_set_size(g_byte_array_new(), deflateBound(&stream, size));
    stream.next_out = packed->data;
    stream.avail_out = packed->len;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_byte_array_set_size(packed, stream.total_out);
}
