/* Environment variables. A bad value is reported on stderr. */
#ifndef RTGPROF_POSIX_SETTINGS_H
#define RTGPROF_POSIX_SETTINGS_H

#include <stdbool.h>

#define RTGPROF_BAD_SETTING (-1)

/* `unset` if there is no such variable, and RTGPROF_BAD_SETTING unless it is 0 to `largest`. */
int rtgprof_setting_number(const char *name, int largest, int unset);

/* True if the variable is `other`. Anything else stands for `usual`. */
bool rtgprof_setting_is(const char *name, const char *other, const char *usual);

#endif
