/* Which file PROFILE_FILE names for this process. Call these inside rtgprof_control_enter(). */
#ifndef RTGPROF_POSIX_FILE_NAME_H
#define RTGPROF_POSIX_FILE_NAME_H

#include <limits.h>
#include <stdbool.h>

/* At start-up, when changing the environment is still safe. */
void rtgprof_file_name_prepare(void);

/* Reads the setting. If an ancestor writes that file, this process's ID is added to the name. */
void rtgprof_file_name_choose(void);

/* The parent has ended, and this daemon has its place. */
void rtgprof_file_name_inherit(void);

bool rtgprof_file_is_per_process(void);

/* Leaves `path` empty if there is no file to write. False if it is too long. */
bool rtgprof_file_name(char path[PATH_MAX]);

#endif
