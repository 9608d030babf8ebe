/* Gives samples to the functions whose code they fell in. */
#include "analyse/profile/sampled.h"

#include <math.h>

#include "model/gmon_data.h"
#include "model/symbols_table.h"

/* Bins this small hold an instruction or two: no finer one would help. */
#define INSTRUCTION_BYTES 4
/* A coarse bin this narrow exists only where some code is hot. */
#define HOT_BIN_BYTES 512
#define REFINEMENTS 8
#define SLIVER_SAMPLES 0.5
#define UNPLACED_ROW "<unplaced>"

struct bin {
    struct location base;
    double start, end; /* in bytes from the base */
    double samples, seconds;
    bool halfwords;      /* round the functions' bounds down to even addresses, as gprof does */
    const GArray *guide; /* earlier costs to weigh the functions' bytes by, or NULL */
};

static void credit(struct profile *profile, uint32_t function, double samples, double seconds)
{
    struct function_cost *cost = profile_cost(profile, function);
    cost->samples += samples;
    cost->self_seconds += seconds;
}

static double bytes_from(uint64_t base, uint64_t address, bool halfwords)
{
    address &= ~(uint64_t)halfwords;
    return address >= base ? (double)(address - base) : -(double)(base - address);
}

static double weight(const struct bin *bin, uint64_t base, const struct span *span)
{
    double bytes = MIN(bin->end, bytes_from(base, span->end, bin->halfwords)) -
                   MAX(bin->start, bytes_from(base, span->start, bin->halfwords));
    if (bytes <= 0 || !bin->guide)
        return MAX(bytes, 0);
    double samples = g_array_index(bin->guide, struct function_cost, span->function).samples;
    return bytes * samples / (double)(span->end - span->start);
}

/* Shares the bin over the function bytes in it; holes hold no code that could have run. Returns
 * the seconds that did not go to the function with most of it. */
static double share(struct profile *profile, const struct capture *capture, const struct bin *bin)
{
    const struct symbol_table *table = symbols_table(capture->symbols, bin->base.module);
    uint64_t base = symbols_file_address(capture, bin->base);
    uint64_t skipped = bin->start < 0x1p63 ? (uint64_t)bin->start : 0;
    uint32_t first = table ? table_span_after(table, base + skipped) : 0;
    uint32_t last = first;
    double covered = 0, most = 0;
    for (; table && last < table->spans->len; last++) {
        const struct span *span = table_span(table, last);
        if (bytes_from(base, span->start, bin->halfwords) >= bin->end)
            break;
        double bytes = weight(bin, base, span);
        covered += bytes;
        most = fmax(most, bytes);
    }
    if (covered == 0) {
        struct location location = {bin->base.address + skipped, bin->base.module};
        credit(profile, symbols_find_sampled(capture, location), bin->samples, bin->seconds);
        return 0;
    }
    for (uint32_t i = first; i < last; i++) {
        double bytes = weight(bin, base, table_span(table, i));
        credit(profile, table_span(table, i)->function, bytes * bin->samples / covered,
               bytes * bin->seconds / covered);
    }
    return bin->end - bin->start > INSTRUCTION_BYTES + 2 ? bin->seconds * (1 - most / covered) : 0;
}

static void add_histogram(struct profile *profile, const struct capture *capture,
                          const struct gmon_histogram *histogram, double rate)
{
    struct bin_layout layout = gmon_bin_layout(histogram);
    struct bin bin = {.base = gmon_location(capture, histogram->low)};
    bin.halfwords = !layout.by_profil && fmod(layout.width, 2) == 0 && histogram->low % 2 == 0;
    for (guint i = 0; i < histogram->bins->len; i++) {
        const struct gmon_bin *used = &g_array_index(histogram->bins, struct gmon_bin, i);
        bin.start = gmon_bin_start(layout, used->index);
        bin.end = gmon_bin_start(layout, used->index + (uint64_t)1);
        bin.samples = (double)used->count;
        bin.seconds = bin.samples / rate;
        profile->split_seconds += share(profile, capture, &bin);
    }
    /* For glibc's bins of nearly four bytes gprof says two, and so does everyone's old output. */
    double stated = (double)(histogram->high - histogram->low) / histogram->bin_count;
    double bytes = layout.by_profil ? 2 * floor(stated / 2) : ceil(layout.width);
    profile->bin_bytes = MAX(profile->bin_bytes, (unsigned)fmin(bytes, UINT_MAX));
}

static uint32_t first_known_rate(const struct gmon_data *gmon)
{
    for (guint i = 0; i < gmon->histograms->len; i++) {
        const struct gmon_histogram *histogram = gmon->histograms->pdata[i];
        if (histogram->rate)
            return histogram->rate;
    }
    return 0;
}

static void add_histograms(struct profile *profile, struct capture *capture)
{
    const struct gmon_data *gmon = capture->gmon;
    uint32_t known_rate = first_known_rate(gmon);
    uint32_t usual_rate = MAX(known_rate, 1);
    profile->rate = usual_rate;
    profile->unit = !known_rate                          ? "samples"
                    : g_str_equal(gmon->unit, "seconds") ? NULL
                                                         : gmon->unit;
    for (guint i = 0; i < gmon->histograms->len; i++) {
        const struct gmon_histogram *histogram = gmon->histograms->pdata[i];
        if (!histogram->rate)
            capture_warn(capture,
                         "a histogram gives a sampling rate of 0, so %s; make the target's "
                         "timer report its interval",
                         known_rate ? "the rate of the others is assumed"
                                    : "times are counts of samples, not seconds");
        uint32_t rate = histogram->rate ? histogram->rate : usual_rate;
        if (rate != usual_rate)
            profile->rate = 0;
        add_histogram(profile, capture, histogram, rate);
    }
}

static struct bin snapshot_bin(const struct sample_bin *given, const GArray *guide)
{
    return (struct bin){.base = given->start,
                        .end = (double)MAX(given->size, 1),
                        .samples = (double)given->count,
                        .seconds = given->seconds,
                        .guide = guide};
}

static void add_snapshot_bin(struct profile *profile, const struct capture *capture,
                             const struct sample_bin *given)
{
    static const char *const rows[] = {[SAMPLE_OUTSIDE] = "<outside the profiled range>",
                                       [SAMPLE_KERNEL] = KERNEL_ROW,
                                       [SAMPLE_UNPLACED] = UNPLACED_ROW};
    struct bin bin = snapshot_bin(given, NULL);
    if (given->kind == SAMPLE_CODE) {
        profile->split_seconds += share(profile, capture, &bin);
        profile->bin_bytes = MAX(profile->bin_bytes, (unsigned)MIN(given->size, UINT_MAX));
    } else if (given->kind == SAMPLE_COARSE) {
        share(profile, capture, &bin);
    } else {
        credit(profile, symbols_row(capture->symbols, PROGRAM_MODULE, rows[given->kind]),
               bin.samples, bin.seconds);
    }
}

/* An even split would give a hot function's edges to its cold neighbours. So once the table has
 * filled, each split after the first follows the samples per byte that the one before gave to the
 * functions. Until then a snapshot reads the same as its gmon.out. */
static void add_hot_bins(struct profile *profile, const struct capture *capture,
                         const GPtrArray *bins)
{
    g_autoptr(GArray) others = profile->costs;
    profile->costs = g_array_copy(others);
    for (guint i = 0; i < bins->len; i++)
        add_snapshot_bin(profile, capture, bins->pdata[i]);
    for (unsigned round = 0; profile->coarse_seconds > 0 && round < REFINEMENTS; round++) {
        g_autoptr(GArray) before = profile->costs;
        profile->costs = g_array_copy(others);
        for (guint i = 0; i < bins->len; i++) {
            struct bin bin = snapshot_bin(bins->pdata[i], before);
            share(profile, capture, &bin);
        }
    }
}

/* A wide bin gives a sliver to every function in it, most of which never ran. */
static void pool_slivers(struct profile *profile, const struct capture *capture)
{
    struct function_cost pool = {0};
    uint32_t hottest = 0;
    for (guint i = 0; i < profile->costs->len; i++) {
        struct function_cost *cost = profile_cost(profile, i);
        hottest = cost->samples > profile_cost(profile, hottest)->samples ? i : hottest;
        if (cost->samples < SLIVER_SAMPLES &&
            symbols_function(capture->symbols, i)->kind != FUNCTION_ROW) {
            pool.samples += cost->samples;
            pool.self_seconds += cost->self_seconds;
            cost->samples = cost->self_seconds = 0;
        }
    }
    /* What the refinements have not quite taken from cold neighbours deserves no row. */
    bool negligible = pool.samples < SLIVER_SAMPLES;
    credit(profile,
           negligible ? hottest
                      : symbols_row(capture->symbols, PROGRAM_MODULE, "<rest of coarse bins>"),
           pool.samples, pool.self_seconds);
}

static void add_snapshot_bins(struct profile *profile, const struct capture *capture,
                              const struct selection *selection)
{
    g_autoptr(GPtrArray) hot = g_ptr_array_new();
    for (guint i = 0; i < capture->bins->len; i++) {
        struct sample_bin *bin = &g_array_index(capture->bins, struct sample_bin, i);
        if (!selection_has_thread(selection, capture, bin->thread))
            continue;
        profile->coarse_seconds += bin->kind == SAMPLE_COARSE ? bin->seconds : 0;
        if ((bin->kind == SAMPLE_CODE || bin->kind == SAMPLE_COARSE) && bin->size <= HOT_BIN_BYTES)
            g_ptr_array_add(hot, bin);
        else
            add_snapshot_bin(profile, capture, bin);
    }
    add_hot_bins(profile, capture, hot);
    if (profile->coarse_seconds > 0)
        pool_slivers(profile, capture);
}

uint32_t sampled_function(const struct capture *capture, const struct event *event)
{
    if (event->thread != NO_INDEX && capture_thread_at(capture, event->thread)->foreign)
        return symbols_row(capture->symbols, PROGRAM_MODULE, "<other processes>");
    if (event->place == NO_INDEX)
        return symbols_row(capture->symbols, PROGRAM_MODULE, UNPLACED_ROW);
    return symbols_find_sampled(capture, capture_place_at(capture, event->place));
}

static void add_events(struct profile *profile, const struct capture *capture,
                       const struct selection *selection)
{
    FOR_EVENTS_OF (event, capture->events, EVENT_BIT(EVENT_SAMPLE)) {
        profile->has_samples = true;
        profile->bin_bytes = 1;
        if (sample_is_selected(capture, selection, event))
            credit(profile, sampled_function(capture, event), 1, event->value * 1e-9);
    }
}

void sampled_add_time(struct profile *profile, struct capture *capture,
                      const struct selection *selection)
{
    bool whole_run = !selection_has_window(selection);
    if (whole_run && !selection_narrows_threads(selection) && capture->gmon &&
        capture->gmon->histograms->len) {
        profile->has_samples = true;
        add_histograms(profile, capture);
    }
    if (whole_run && capture->bins->len) {
        profile->has_samples = true;
        profile->rate = 0;
        add_snapshot_bins(profile, capture, selection);
    }
    /* Beside an empty table, the ring's samples are from before the table was cleared. */
    bool has_table = capture->run.snapshots && capture->lost.samples != UNKNOWN_COUNT;
    if (!profile->has_samples && !(whole_run && has_table))
        add_events(profile, capture, selection);
    profile->has_samples |= whole_run && capture->run.snapshots;
    for (guint i = 0; i < profile->costs->len; i++) {
        struct function_cost *cost = profile_cost(profile, i);
        if (profile->rate > 0)
            cost->self_seconds = cost->samples / profile->rate; /* with one rounding, not many */
        profile->samples += cost->samples;
        profile->seconds += cost->self_seconds;
    }
    profile->samples = round(profile->samples);
}
