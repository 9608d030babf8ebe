#include "notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

char rtgprof_notes[RTGPROF_NOTES][RTGPROF_NOTE_BYTES];

/* Not through `stderr`, whose lock and orientation are the application's. */
void rtgprof_complain(const char *format, ...)
{
    char text[RTGPROF_NOTE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    dprintf(STDERR_FILENO, "rtgprof: %s\n", text);
}
