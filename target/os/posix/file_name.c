#include "file_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "notes.h"
#include "port.h"
#include "system.h"

/* "HASH:PID" tells programs that this one runs which file it writes. */
#define OWNER "RTGPROF_FILE_OWNER"

static char folder[PATH_MAX], pattern[PATH_MAX];
static char owner[64] = OWNER "="; /* part of the environment, and changed in place */
static bool is_guest;
static bool has_claimed; /* this process, or the one that it is a copy of */

void rtgprof_file_name_prepare(void)
{
    if (rtgprof_system_setting("PROFILE_FILE") && !getenv(OWNER))
        putenv(owner);
}

bool rtgprof_file_is_per_process(void)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2) {
        if (at[1] == 'p')
            return true;
    }
    return false;
}

static bool expand_pattern(char path[PATH_MAX])
{
    size_t used = (size_t)snprintf(path, PATH_MAX, "%s%s", folder, *folder ? "/" : "");
    for (const char *at = pattern; *at && used < PATH_MAX; at++) {
        bool escape = at[0] == '%' && (at[1] == 'p' || at[1] == '%');
        at += escape;
        used += (size_t)(escape && *at == 'p'
                             ? snprintf(path + used, PATH_MAX - used, "%ld", (long)getpid())
                             : snprintf(path + used, PATH_MAX - used, "%c", *at));
    }
    return used < PATH_MAX;
}

static unsigned long hash_of_name(void)
{
    static char path[PATH_MAX];
    expand_pattern(path);
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *at = path; *at; at++)
        hash = (hash ^ (uint8_t)*at) * 16777619U;
    return hash;
}

static void claim(void)
{
    char *value = owner + sizeof OWNER;
    snprintf(value, sizeof owner - sizeof OWNER, "%lu:%ld", hash_of_name(), (long)getpid());
    if (getenv(OWNER) != value)
        putenv(owner);
    is_guest = false;
    has_claimed = true;
}

static bool is_anothers(void)
{
    char *value = getenv(OWNER);
    return value && strtoul(value, &value, 10) == hash_of_name() && *value == ':' &&
           strtol(value + 1, NULL, 10) != getpid();
}

void rtgprof_file_name_choose(void)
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
    bool is_shared = *pattern && !rtgprof_file_is_per_process();
    is_guest = is_shared && is_anothers();
    if (is_shared && !is_guest)
        claim();
}

void rtgprof_file_name_inherit(void)
{
    if (has_claimed && *pattern && !rtgprof_file_is_per_process())
        claim();
}

bool rtgprof_file_name(char path[PATH_MAX])
{
    *path = 0;
    if (!*pattern)
        return true;
    if (!expand_pattern(path))
        return false;
    if (!is_guest)
        return true;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        *path = 0;
        return true;
    }
    size_t used = strlen(path);
    return used + (size_t)snprintf(path + used, PATH_MAX - used, ".%ld", (long)getpid()) < PATH_MAX;
}
