#include "analyse/spread.h"

#include <math.h>

#include "model/index.h"

static gint compare_durations(gconstpointer a, gconstpointer b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int64_t percentile(const GArray *sorted, uint64_t percent)
{
    if (!sorted->len)
        return UNKNOWN_TIME;
    return g_array_index(sorted, int64_t, MAX((sorted->len * percent + 99) / 100, 1) - 1);
}

struct spread spread_of(GArray *durations)
{
    g_array_sort(durations, compare_durations);
    double sum = 0;
    for (guint i = 0; i < durations->len; i++)
        sum += (double)g_array_index(durations, int64_t, i);
    return (struct spread){
        .count = durations->len,
        .best = percentile(durations, 0),
        .mean = durations->len ? llround(sum / durations->len) : UNKNOWN_TIME,
        .median = percentile(durations, 50),
        .p90 = percentile(durations, 90),
        .p99 = percentile(durations, 99),
        .worst = percentile(durations, 100),
    };
}
