#include "analyse/profiler_code.h"

#include <string.h>

#include "model/symbols.h"

bool is_compiler_hook(const char *symbol)
{
    static const char *const hooks[] = {
        "mcount", "gnu_mcount_nc", "fentry__", "cyg_profile_func_enter", "cyg_profile_func_exit",
        NULL};
    return g_strv_contains(hooks, symbol + strspn(symbol, "_"));
}

bool is_profiler_code(const char *symbol)
{
    const char *name = symbol + strspn(symbol, "_");
    return is_compiler_hook(symbol) || g_str_has_prefix(name, "rtgprof_") ||
           g_str_has_prefix(name, "profile_");
}

double profiler_share(const struct capture *capture, const struct profile *whole)
{
    double seconds = capture->run.sampler_seconds;
    for (guint i = 0; i < whole->costs->len; i++) {
        const struct function_cost *cost = &g_array_index(whole->costs, struct function_cost, i);
        /* The profiler is built without -pg, so a function with counted calls is the user's. */
        if (cost->self_seconds > 0 && !cost->calls &&
            is_profiler_code(symbols_function(capture->symbols, i)->symbol))
            seconds += cost->self_seconds;
    }
    return whole->seconds > 0 ? MIN(seconds / whole->seconds, 1) : 0;
}
