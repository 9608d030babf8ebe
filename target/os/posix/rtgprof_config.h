/* The sizes for a process, in place of those for firmware. */
#ifndef RTGPROF_POSIX_CONFIG_H
#define RTGPROF_POSIX_CONFIG_H

/* Pages that are never touched cost nothing, so the tables are generous. */
#ifndef RTGPROF_RAM_BYTES
#define RTGPROF_RAM_BYTES (20UL << 20)
#endif
#ifndef RTGPROF_RING_BYTES
#define RTGPROF_RING_BYTES (RTGPROF_RAM_BYTES / 8 * 7)
#endif
#ifndef RTGPROF_BLOCK_BYTES
#define RTGPROF_BLOCK_BYTES 4096
#endif
#ifndef RTGPROF_NAME_BYTES
#define RTGPROF_NAME_BYTES 32
#endif

#endif
