/*
 * A file as lines of console text, for target and host:
 *
 *     #rtg:002a:BASE64;
 *
 * The number counts lines from 0, in hexadecimal, and wraps. The base64, unpadded, holds up to 45
 * bytes of the file and then 3 of check: the low bytes, least first, of the CRC-32 of the data,
 * started from the line's number and mark together.
 */
#ifndef RTGPROF_CONSOLE_FORMAT_H
#define RTGPROF_CONSOLE_FORMAT_H

#define RTGPROF_CONSOLE_COMMAND "rtgprof "
#define RTGPROF_CONSOLE_PREFIX "#rtg:"
#define RTGPROF_CONSOLE_NUMBER_DIGITS 4
#define RTGPROF_CONSOLE_DATA_BYTES 45
#define RTGPROF_CONSOLE_CHECK_BYTES 3
#define RTGPROF_CONSOLE_CRC_SEED(number, mark) ((uint32_t)(mark) << 16 | (uint16_t)(number))

/* The last character of a line. */
enum rtgprof_console_mark {
    RTGPROF_CONSOLE_MORE = ';',
    RTGPROF_CONSOLE_LAST = '.',
    RTGPROF_CONSOLE_STOPPED = '!', /* profiling is off, or was reset during the dump */
    RTGPROF_CONSOLE_UNKNOWN = '?', /* no such file */
};

#endif
