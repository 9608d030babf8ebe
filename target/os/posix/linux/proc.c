/* What /proc and /sys tell of threads, processes and the clock. */
#include "proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../system.h"

/* Fields of a `stat` file, numbered as in proc(5). */
enum field {
    STATE = 3,
    NICE = 19,
    THREADS = 20,
    RESIDENT_PAGES = 24,
    REAL_TIME_PRIORITY = 40,
};

/* Above any that `nice` can give. */
#define REAL_TIME_BASE 100

struct status {
    char text[1024];
    const char *name;
    const char *fields; /* from STATE on */
};

const bool rtgprof_system_lists_threads = true;

bool rtgprof_read_text(char *text, size_t size, const char *path_format, ...)
{
    char path[80];
    va_list values;
    va_start(values, path_format);
    vsnprintf(path, sizeof path, path_format, values);
    va_end(values);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    if (length <= 0)
        return false;
    text[length - (text[length - 1] == '\n')] = 0;
    return true;
}

/* The name may itself hold spaces and brackets. */
static bool read_status(struct status *status, uint32_t process, uint32_t thread)
{
    if (!rtgprof_read_text(status->text, sizeof status->text,
                           "/proc/%" PRIu32 "/task/%" PRIu32 "/stat", process, thread))
        return false;
    char *first = strchr(status->text, '('), *last = strrchr(status->text, ')');
    if (!first || !last || !last[1])
        return false;
    *last = 0;
    status->name = first + 1;
    status->fields = last + 2;
    return true;
}

static long number(const struct status *status, enum field field)
{
    const char *at = status->fields;
    for (unsigned skipped = STATE; at && skipped < field; skipped++)
        at = strchr(at + 1, ' ');
    return at ? strtol(at, NULL, 10) : 0;
}

void rtgprof_system_describe(const struct rtgprof_task *task)
{
    struct status status;
    uint32_t id = RTGPROF_LOAD(task->id);
    rtgprof_thread slot = rtgprof_task_slot(task);
    if (slot <= RTGPROF_OTHER_THREADS || !read_status(&status, id, id))
        return;
    rtgprof_task_name(task, status.name);
    long real_time = number(&status, REAL_TIME_PRIORITY);
    int priority = (int)(real_time ? REAL_TIME_BASE + real_time : -number(&status, NICE));
    rtgprof_thread_note_priority(slot, priority);
}

void rtgprof_system_process(uint32_t process, char *name, uint64_t *resident_bytes)
{
    struct status status;
    if (!read_status(&status, process, process))
        return;
    snprintf(name, RTGPROF_NAME_BYTES, "%s", status.name);
    long pages = number(&status, RESIDENT_PAGES);
    if (pages > 0)
        *resident_bytes = (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool rtgprof_system_waiting(uint32_t id, struct rtgprof_usage *usage)
{
    char text[96], *rest;
    if (!rtgprof_read_text(text, sizeof text, "/proc/self/task/%" PRIu32 "/schedstat", id) ||
        !(rest = strchr(text, ' ')))
        return false;
    usage->preempted = strtoull(rest, &rest, 10);
    usage->switches = strtoull(rest, NULL, 10);
    return true;
}

static bool main_has_left(uint32_t process, unsigned others)
{
    struct status status;
    return read_status(&status, process, process) && *status.fields == 'Z' &&
           number(&status, THREADS) == 1 + (long)others;
}

bool rtgprof_system_only_helpers_remain(unsigned helpers)
{
    return main_has_left((uint32_t)getpid(), helpers);
}

bool rtgprof_system_is_zombie(uint32_t process)
{
    return main_has_left(process, 0);
}

/* Not opendir(), which would call the application's malloc(). */
void rtgprof_system_list_threads(void (*visit)(uint32_t id))
{
    _Alignas(struct dirent64) char entries[2048];
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            uint32_t id = (uint32_t)strtoul(entry->d_name, NULL, 10);
            if (id)
                visit(id);
            at += entry->d_reclen;
        }
    }
    close(folder);
}

bool rtgprof_system_cycles_keep_time(void)
{
    char source[16];
    return rtgprof_read_text(source, sizeof source,
                             "/sys/devices/system/clocksource/clocksource0/current_clocksource") &&
           strcmp(source, "tsc") == 0;
}

bool rtgprof_system_program_path(char *path, size_t size)
{
    ssize_t length = readlink("/proc/self/exe", path, size - 1);
    path[length > 0 ? length : 0] = 0;
    return length > 0;
}
