#include "crc32.h"

__attribute__((no_instrument_function)) uint32_t rtgprof_crc32(uint32_t crc, const void *bytes,
                                                               size_t size)
{
    static const uint32_t by_nibble[] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
        0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
        0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    crc = ~crc;
    for (const uint8_t *byte = bytes; size--; byte++) {
        crc ^= *byte;
        crc = crc >> 4 ^ by_nibble[crc & 15];
        crc = crc >> 4 ^ by_nibble[crc & 15];
    }
    return ~crc;
}
