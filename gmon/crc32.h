/* The checksum of snapshots and of console lines. */
#ifndef RTGPROF_CRC32_H
#define RTGPROF_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* zlib's CRC-32; start with 0. */
uint32_t rtgprof_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
