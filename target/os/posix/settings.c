#include "settings.h"

#include <string.h>

#include "../../../tftpd/words.h"
#include "notes.h"
#include "system.h"

int rtgprof_setting_number(const char *name, int largest, int unset)
{
    const char *text = rtgprof_system_setting(name);
    if (!text)
        return unset;
    uint32_t number = rtgprof_parse_number(text);
    if (number <= (uint32_t)largest)
        return (int)number;
    rtgprof_complain("%s is \"%.40s\", not a number from 0 to %d", name, text, largest);
    return RTGPROF_BAD_SETTING;
}

bool rtgprof_setting_is(const char *name, const char *other, const char *usual)
{
    const char *text = rtgprof_system_setting(name);
    if (text && strcmp(text, other) != 0 && strcmp(text, usual) != 0)
        rtgprof_complain("%s is \"%.40s\", not %s or %s; using %s", name, text, usual, other,
                         usual);
    return text && strcmp(text, other) == 0;
}
