#ifndef RTGPROF_LINUX_PROC_H
#define RTGPROF_LINUX_PROC_H

#include <stdbool.h>
#include <stddef.h>

/* Reads the start of a small file as a string, without its last line end. */
bool rtgprof_read_text(char *text, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
