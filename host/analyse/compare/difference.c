#include "analyse/compare/difference.h"

#include <math.h>

static GArray *join(const GArray *before, const GArray *after)
{
    static const struct summary_row missing = {.count = UNKNOWN_COUNT};
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct difference));
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal); /* index + 1 */
    for (guint i = 0; i < before->len; i++) {
        const struct summary_row *row = summary_row_at(before, i);
        struct difference change = {.name = row->name, .before = *row, .after = missing};
        g_hash_table_insert(by_name, (gpointer)row->name,
                            GUINT_TO_POINTER(g_array_append_val(changes, change)->len));
    }
    for (guint i = 0; i < after->len; i++) {
        const struct summary_row *row = summary_row_at(after, i);
        struct difference change = {.name = row->name, .before = missing, .after = *row};
        guint known = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, row->name));
        if (known)
            g_array_index(changes, struct difference, known - 1).after = *row;
        else
            g_array_append_val(changes, change);
    }
    return changes;
}

static gint largest_first(gconstpointer first, gconstpointer second)
{
    const struct difference *a = first, *b = second;
    double one = fabs(a->after.seconds - a->before.seconds);
    double other = fabs(b->after.seconds - b->before.seconds);
    return one != other ? (one < other) - (one > other) : g_strcmp0(a->name, b->name);
}

/* A count of samples varies by its square root. Seeing none is as uncertain as seeing one. */
static double time_variance(const struct summary *summary, const struct summary_row *row)
{
    double interval = summary->samples > 0 ? summary->seconds / summary->samples : 0;
    return fmax(row->samples, 1) * interval * interval;
}

static bool is_noise(double difference, double variance)
{
    return variance > 0 && fabs(difference) <= NOISE_ERRORS * sqrt(variance);
}

GArray *difference_in_functions(const struct summary *before, const struct summary *after)
{
    GArray *changes = join(before->functions, after->functions);
    double samples = before->samples + after->samples;
    for (guint i = 0; samples > 0 && i < changes->len; i++) {
        struct difference *change = &g_array_index(changes, struct difference, i);
        change->time_is_noise =
            is_noise(change->after.seconds - change->before.seconds,
                     time_variance(before, &change->before) + time_variance(after, &change->after));
        /* The share that both would have if nothing had changed. */
        double pooled = fmin(fmax(change->before.samples + change->after.samples, 1) / samples, 1);
        change->share_is_noise = change->after.share == change->before.share ||
                                 is_noise(change->after.share - change->before.share,
                                          summary_share_variance(before, pooled) +
                                              summary_share_variance(after, pooled));
    }
    g_array_sort(changes, largest_first);
    return changes;
}

GArray *difference_in_threads(const struct summary *before, const struct summary *after)
{
    GArray *changes = join(before->threads, after->threads);
    g_array_sort(changes, largest_first);
    return changes;
}
