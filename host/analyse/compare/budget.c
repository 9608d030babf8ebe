#include "analyse/compare/budget.h"

#include <math.h>

#include "model/symbols.h"
#include "support/error.h"
#include "support/text.h"

static const struct summary_row *row_named(const GArray *rows, const char *name)
{
    for (guint i = 0; i < rows->len; i++) {
        if (g_str_equal(summary_row_at(rows, i)->name, name))
            return summary_row_at(rows, i);
    }
    return NULL;
}

/* `name` also stands for its overloads and instances, and for the compiler's clones of them. */
static bool names_function(const char *name, struct symbols *symbols, uint32_t function)
{
    const char *printed = symbols_name(symbols, function);
    const char *rest = g_str_has_prefix(printed, name) ? printed + strlen(name) : NULL;
    return (rest && (!*rest || *rest == '.' || g_str_has_prefix(rest, " [clone "))) ||
           symbols_demangles_to(symbols, function, name);
}

static bool measure_share(struct budget *budget, const struct summary *summary, GError **error)
{
    struct symbols *symbols = summary->capture->symbols;
    if (summary->seconds <= 0)
        return fail(error, "the input has no samples or timed calls, so no function has a share");
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < symbols_count(symbols); i++) {
        if (names_function(budget->name, symbols, i))
            g_hash_table_add(named, (gpointer)symbols_name(symbols, i));
    }
    for (guint i = 0; i < summary->functions->len; i++) {
        const struct summary_row *row = summary_row_at(summary->functions, i);
        if (g_hash_table_contains(named, row->name))
            budget->value += row->share;
    }
    bool exists = g_hash_table_size(named) > 0;
    budget->within_noise =
        fabs(budget->value - budget->limit) <
        NOISE_ERRORS * sqrt(summary_share_variance(summary, fmin(budget->limit, 1)));
    return exists || fail(error, "no function is named '%s'; if it was inlined, name its caller",
                          budget->name);
}

static bool measure_cpu(struct budget *budget, const struct summary *summary, GError **error)
{
    const struct summary_row *row = row_named(summary->threads, budget->name);
    if (!row)
        return fail(error, "no thread is named '%s'; `rtgprof threads` lists them", budget->name);
    budget->value = row->share;
    return row->share >= 0 || fail(error, "the input does not say how long %s ran", budget->name);
}

static bool measure_jobs(struct budget *budget, const struct late *late, GError **error)
{
    bool exists = false;
    for (guint i = 0; i < late->jobs->len; i++) {
        const struct late_job *job = late_job_at(late, i);
        bool overdue = late_run_exists(&job->overdue);
        if ((budget->name && !g_str_equal(job->name, budget->name)) || !(job->runs || overdue))
            continue;
        exists = true;
        int64_t worst = MAX(job->worst_ns, overdue ? late_response(&job->overdue) : 0);
        budget->value = budget->kind == BUDGET_MISSES
                            ? budget->value + (double)job->missed + overdue
                            : fmax(budget->value, (double)worst / NS_PER_SECOND);
    }
    if (late->capture->lost.job_runs > 0 && !budget_exceeded(budget))
        return fail(error, "some runs were not counted, and they may have been late");
    if (!exists && budget->name)
        return fail(error, "no job named '%s' has run; `rtgprof late` lists them", budget->name);
    return exists || fail(error, "no job has run; mark them with profile_job_begin()");
}

bool budget_measure(struct budget *budget, const struct summary *summary, const struct late *late,
                    GError **error)
{
    return budget->kind == BUDGET_SHARE ? measure_share(budget, summary, error)
           : budget->kind == BUDGET_CPU ? measure_cpu(budget, summary, error)
                                        : measure_jobs(budget, late, error);
}
