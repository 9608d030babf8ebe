#include "support/doubts.h"

#include "support/text.h"

#define MAX_DOUBTS 100

GPtrArray *doubts_new(const GPtrArray *earlier)
{
    GPtrArray *doubts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; earlier && i < earlier->len; i++)
        g_ptr_array_add(doubts, g_strdup(earlier->pdata[i]));
    return doubts;
}

void doubts_add(GPtrArray *doubts, const char *format, ...)
{
    if (!doubts || doubts->len > MAX_DOUBTS)
        return;
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *text =
        text_printable(doubts->len == MAX_DOUBTS ? "further warnings are left out" : message, -1);
    if (!g_ptr_array_find_with_equal_func(doubts, text, g_str_equal, NULL))
        g_ptr_array_add(doubts, g_steal_pointer(&text));
}
