#include "report/json_text.h"

#include <glib.h>

static int append_escaped(const char *bytes, size_t size, void *text)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            g_string_append(text, "\\u003c");
        else
            g_string_append_c(text, bytes[i]);
    }
    return 0;
}

char *json_text(const json_t *value)
{
    GString *text = g_string_new(NULL);
    json_dump_callback(value, append_escaped, text, JSON_COMPACT | JSON_ENCODE_ANY);
    return g_string_free(text, FALSE);
}
