/* GNU's tagged gmon.out, for target and host. Numbers are in the target's byte order. */
#ifndef RTGPROF_GMON_FORMAT_H
#define RTGPROF_GMON_FORMAT_H

#define GMON_MAGIC "gmon"
#define GMON_VERSION 1
#define GMON_HEADER_BYTES 20 /* magic, version and 12 spare bytes */
#define GMON_UNIT_BYTES 15   /* then a one-byte abbreviation */
#define GMON_BIN_MAX 0xffffU /* larger counts repeat the record */

enum gmon_tag {
    GMON_TAG_HISTOGRAM, /* low, high, u32 bins, u32 rate, unit, u16 counts */
    GMON_TAG_ARC,       /* caller, callee, u32 count */
    GMON_TAG_BLOCKS,    /* u32 n, n times (address, count) */
};

#endif
