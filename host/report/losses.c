#include "report/losses.h"

#include <inttypes.h>

char *losses_describe(const struct losses *lost)
{
    const struct {
        int64_t count;
        const char *noun, *fate;
    } kinds[] = {
        {lost->samples, "sample", "without a place"},
        {lost->coarsened, "sample", "kept only in coarse bins"},
        {lost->arcs, "call", "not counted"},
        {lost->events, "event", "dropped or overwritten"},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].count > 0)
            g_string_append_printf(text, "%s%" PRId64 " %s%s %s", text->len ? ", " : "",
                                   kinds[i].count, kinds[i].noun, kinds[i].count == 1 ? "" : "s",
                                   kinds[i].fate);
    }
    return g_string_free(text, text->len == 0);
}

void losses_doubt(const struct capture *capture, GPtrArray *doubts)
{
    g_autofree char *text = losses_describe(&capture->lost);
    if (text)
        doubts_add(doubts, "lost: %s", text);
}
