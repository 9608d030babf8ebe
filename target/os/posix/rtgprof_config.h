/* The sizes for a process, in place of those for firmware. */
#ifndef RTGPROF_POSIX_CONFIG_H
#define RTGPROF_POSIX_CONFIG_H

/* Pages that are never touched cost nothing, so the tables are generous. */
#ifndef RTGPROF_RAM_BYTES
#define RTGPROF_RAM_BYTES (20UL << 20)
#endif
#define RTGPROF_RING_BYTES (RTGPROF_RAM_BYTES / 4 * 3)
#define RTGPROF_ARCS (RTGPROF_RAM_BYTES / 256)
#define RTGPROF_BLOCK_BYTES 4096
#define RTGPROF_THREADS 510
#define RTGPROF_JOBS 512
#define RTGPROF_NAME_BYTES 32

#endif
