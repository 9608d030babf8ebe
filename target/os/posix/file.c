/* The snapshot that PROFILE_FILE asks for. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../export/export.h"
#include "notes.h"
#include "port.h"
#include "system.h"

/* Static, since the stack of the thread that exits may be small. */
static char folder[PATH_MAX], pattern[PATH_MAX], path[PATH_MAX], temporary[PATH_MAX + 32];

void rtgprof_file_choose(void)
{
    const char *choice = rtgprof_system_setting("PROFILE_FILE");
    choice = choice ? choice : rtgprof_qprofiler_file();
    *pattern = *folder = 0;
    if (choice && strlen(choice) >= sizeof pattern)
        rtgprof_complain("the name of the snapshot file is too long; none will be written");
    else if (choice)
        snprintf(pattern, sizeof pattern, "%s", choice);
    /* The program may be in another folder by the time it ends. */
    if (*pattern != '/' && !getcwd(folder, sizeof folder))
        *folder = 0;
}

bool rtgprof_file_is_per_process(void)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2) {
        if (at[1] == 'p')
            return true;
    }
    return false;
}

static bool expand_pattern(void)
{
    size_t used = (size_t)snprintf(path, sizeof path, "%s%s", folder, *folder ? "/" : "");
    for (const char *at = pattern; *at && used < sizeof path; at++) {
        bool escape = at[0] == '%' && (at[1] == 'p' || at[1] == '%');
        at += escape;
        used += (size_t)(escape && *at == 'p'
                             ? snprintf(path + used, sizeof path - used, "%ld", (long)getpid())
                             : snprintf(path + used, sizeof path - used, "%c", *at));
    }
    return used < sizeof path;
}

static int write_all(int file, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return 0;
}

/* Closes `file`, and returns an errno or 0. */
static int write_snapshot(int file)
{
    static struct rtgprof_export snapshot;
    static char buffer[1 << 16];
    if (file < 0)
        return errno;
    int error = rtgprof_export_open(&snapshot, RTGPROF_CONTENT_SNAPSHOT, 0) ? 0 : ECANCELED;
    for (int size = sizeof buffer; !error && size == sizeof buffer;) {
        size = rtgprof_export_read(&snapshot, buffer, sizeof buffer);
        error = size < 0 ? ECANCELED : write_all(file, buffer, (size_t)size);
    }
    rtgprof_export_close(&snapshot);
    return close(file) && !error ? errno : error;
}

/* A device, pipe or link is written through; a plain file appears whole or not at all. */
static int replace_file(void)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_snapshot(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    snprintf(temporary, sizeof temporary, "%s.%ld.part", path, (long)getpid());
    unlink(temporary);
    int error = write_snapshot(open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!error && rename(temporary, path))
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

void rtgprof_file_write(void)
{
    if (!*pattern)
        return;
    rtgprof_collect_all();
    int error = expand_pattern() ? replace_file() : ENAMETOOLONG;
    if (error)
        rtgprof_complain("cannot write the snapshot %.500s: %s", path, strerror(error));
}
