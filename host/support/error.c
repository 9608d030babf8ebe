#include "support/error.h"

void error_set(GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error,
                      g_error_new_valist(g_quark_from_static_string("rtgprof"), 1, format, values));
    va_end(values);
}
