/* Descriptors that the library keeps open. */
#ifndef RTGPROF_POSIX_DESCRIPTOR_H
#define RTGPROF_POSIX_DESCRIPTOR_H

#include <fcntl.h>
#include <unistd.h>

/* A program that has closed a standard stream may still write to it, or reopen it by number. */
static inline int rtgprof_above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

#endif
