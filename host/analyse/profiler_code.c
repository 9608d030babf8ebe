#include "analyse/profiler_code.h"

#include <string.h>

#include "model/symbols.h"

bool is_profiler_code(const char *symbol)
{
    static const char *const prefixes[] = {"mcount", "gnu_mcount_nc", "fentry__",
                                           "cyg_profile_", "rtgprof_", "profile_"};
    symbol += strspn(symbol, "_");
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(symbol, prefixes[i]))
            return true;
    }
    return false;
}

double profiler_code_seconds(const struct profile *profile, const struct symbols *symbols)
{
    double seconds = 0;
    for (guint i = 0; i < profile->costs->len; i++) {
        const struct function_cost *cost = &g_array_index(profile->costs, struct function_cost, i);
        /* The profiler is built without -pg, so a function with counted calls is the user's. */
        if (cost->self_seconds > 0 && !cost->calls &&
            is_profiler_code(symbols_function(symbols, i)->symbol))
            seconds += cost->self_seconds;
    }
    return seconds;
}
