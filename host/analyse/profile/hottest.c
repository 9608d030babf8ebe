#include "analyse/profile/hottest.h"

#include "analyse/names.h"
#include "analyse/profile/sampled.h"
#include "analyse/schedule/calls.h"
#include "analyse/tally.h"
#include "support/text.h"

struct share {
    struct tally_key key; /* thread, function */
    double seconds;
};

static void add_share(struct tally *shares, uint32_t thread, uint32_t function, double seconds)
{
    if (thread != NO_INDEX)
        ((struct share *)tally_row(shares, TALLY_KEY(thread, function)))->seconds += seconds;
}

static gint compare_threads(gconstpointer a, gconstpointer b)
{
    uint32_t first = ((const struct sample_bin *)a)->thread;
    uint32_t second = ((const struct sample_bin *)b)->thread;
    return (first > second) - (first < second);
}

/* Shares out each thread's bins as its own flat profile does. */
static void add_bins(struct tally *shares, const struct capture *capture)
{
    g_autoptr(GArray) sorted = g_array_copy(capture->bins);
    g_array_sort(sorted, compare_threads);
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct sample_bin));
    struct capture of_thread = *capture;
    of_thread.bins = own;
    struct selection selection = SELECT_ALL;
    for (guint i = 0; i < sorted->len; i++) {
        const struct sample_bin *bin = &g_array_index(sorted, struct sample_bin, i);
        g_array_append_val(own, *bin);
        if (bin->thread == NO_INDEX || (i + 1 < sorted->len && bin[1].thread == bin->thread))
            continue;
        g_autoptr(Profile) profile = profile_new(BASIS_SAMPLED);
        selection.thread = bin->thread;
        sampled_add_time(profile, &of_thread, &selection);
        for (uint32_t function = 0; function < profile->costs->len; function++) {
            double seconds = profile_cost(profile, function)->self_seconds;
            if (seconds > 0)
                add_share(shares, bin->thread, function, seconds);
        }
        g_array_set_size(own, 0);
    }
}

static void add_call(void *shares, const struct traced_call *call)
{
    add_share(shares, call->thread, call->function, call->cpu.self / NS_PER_SECOND);
}

static void add_samples(struct tally *shares, const struct capture *capture,
                        const struct selection *selection)
{
    FOR_EVENTS_IN (event, capture->events, EVENT_BIT(EVENT_SAMPLE), selection->from,
                   selection->to) {
        add_share(shares, event->thread, sampled_function(capture, event),
                  (double)event->value / NS_PER_SECOND);
    }
}

static void rank(struct hottest *hottest, uint32_t function, double seconds)
{
    hottest->all_seconds += seconds;
    if (function == NO_INDEX)
        return;
    uint32_t at = hottest->count;
    for (; at > 0 && hottest->seconds[at - 1] < seconds; at--) {
        if (at < HOTTEST_COUNT) {
            hottest->functions[at] = hottest->functions[at - 1];
            hottest->seconds[at] = hottest->seconds[at - 1];
        }
    }
    if (at < HOTTEST_COUNT) {
        hottest->functions[at] = function;
        hottest->seconds[at] = seconds;
    }
    hottest->count = MIN(hottest->count + 1, HOTTEST_COUNT);
}

enum source {
    FROM_BINS,
    FROM_CALLS,
    FROM_SAMPLES,
};

static bool has_untold_calls(const struct hottest *all, const struct capture *capture)
{
    FOR_EVENTS_OF (event, capture->events, CALL_EVENTS) {
        if (event->thread != NO_INDEX && all[event->thread].all_seconds == 0)
            return true;
    }
    return false;
}

/* Fills in the threads that earlier sources left empty. */
static void take_source(struct hottest *all, enum source source, const struct capture *capture,
                        const struct selection *selection)
{
    g_autoptr(Tally) shares = tally_new(sizeof(struct share));
    if (source == FROM_BINS)
        add_bins(shares, capture);
    else if (source == FROM_CALLS)
        calls_walk(capture, selection, &(struct calls_visitor){shares, .call = add_call});
    else
        add_samples(shares, capture, selection);

    bool named = source == FROM_CALLS || samples_have_names(capture);
    for (guint i = 0; i < shares->rows->len; i++) {
        const struct share *share = shares->rows->pdata[i];
        struct hottest *hottest = &all[share->key.index[0]];
        if (hottest->all_seconds == 0) {
            hottest->whole_run = source == FROM_BINS;
            hottest->measured = source == FROM_CALLS;
        }
        if (share->seconds > 0 && hottest->whole_run == (source == FROM_BINS) &&
            hottest->measured == (source == FROM_CALLS))
            rank(hottest, named ? share->key.index[1] : NO_INDEX, share->seconds);
    }
}

struct hottest *hottest_functions(struct capture *capture, const struct selection *selection)
{
    struct hottest *all = g_new0(struct hottest, capture->threads->len);
    if (!selection_has_window(selection))
        take_source(all, FROM_BINS, capture, selection);
    if (selection->basis != BASIS_SAMPLED && has_untold_calls(all, capture))
        take_source(all, FROM_CALLS, capture, selection);
    take_source(all, FROM_SAMPLES, capture, selection);
    return all;
}
