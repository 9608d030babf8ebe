/* Gives samples to the functions whose code they fell in. */
#include "analyse/sampled.h"

#include <math.h>

#include "model/gmon_data.h"
#include "model/symbols_table.h"

/* Bins this small hold an instruction or two: no finer one would help. */
#define INSTRUCTION_BYTES 4

struct bin {
    struct location base;
    double start, end; /* in bytes from the base */
    double samples, seconds;
    bool halfwords; /* round the functions' bounds down to even addresses, as gprof does */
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

static double overlap(const struct bin *bin, uint64_t base, const struct span *span)
{
    return fmin(bin->end, bytes_from(base, span->end, bin->halfwords)) -
           fmax(bin->start, bytes_from(base, span->start, bin->halfwords));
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
        double bytes = fmax(overlap(bin, base, span), 0);
        covered += bytes;
        most = fmax(most, bytes);
    }
    profile->samples += bin->samples;
    profile->seconds += bin->seconds;
    if (covered == 0) {
        struct location location = {bin->base.address + skipped, bin->base.module};
        credit(profile, symbols_find_sampled(capture, location), bin->samples, bin->seconds);
        return 0;
    }
    for (uint32_t i = first; i < last; i++) {
        double bytes = fmax(overlap(bin, base, table_span(table, i)), 0);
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

static void add_to_row(struct profile *profile, const struct capture *capture, const char *name,
                       double samples, double seconds)
{
    credit(profile, symbols_row(capture->symbols, PROGRAM_MODULE, name), samples, seconds);
    profile->samples += samples;
    profile->seconds += seconds;
}

static void add_snapshot_bin(struct profile *profile, const struct capture *capture,
                             const struct sample_bin *given)
{
    struct bin bin = {.base = given->start,
                      .end = (double)MAX(given->size, 1),
                      .samples = (double)given->count,
                      .seconds = given->seconds};
    switch (given->kind) {
    case SAMPLE_CODE:
        profile->split_seconds += share(profile, capture, &bin);
        profile->bin_bytes = MAX(profile->bin_bytes, (unsigned)MIN(given->size, UINT_MAX));
        break;
    case SAMPLE_COARSE:
        share(profile, capture, &bin);
        profile->coarse_seconds += bin.seconds;
        break;
    case SAMPLE_OUTSIDE:
        add_to_row(profile, capture, "<outside the profiled range>", bin.samples, bin.seconds);
        break;
    case SAMPLE_KERNEL:
        add_to_row(profile, capture, "<kernel>", bin.samples, bin.seconds);
        break;
    case SAMPLE_UNPLACED:
        add_to_row(profile, capture, "<unplaced>", bin.samples, bin.seconds);
        break;
    }
}

static void add_event(struct profile *profile, const struct capture *capture,
                      const struct event *event)
{
    double seconds = event->value * 1e-9;
    if (event->thread != NO_INDEX && capture_thread_at(capture, event->thread)->foreign) {
        add_to_row(profile, capture, "<other processes>", 1, seconds);
    } else if (event->place == NO_INDEX) {
        add_to_row(profile, capture, "<unplaced>", 1, seconds);
    } else {
        struct location place = capture_place_at(capture, event->place);
        credit(profile, symbols_find_sampled(capture, place), 1, seconds);
        profile->samples++;
        profile->seconds += seconds;
    }
}

static void add_events(struct profile *profile, const struct capture *capture,
                       const struct selection *selection)
{
    for (guint i = 0; i < capture->events->len; i++) {
        const struct event *event = capture_event_at(capture, i);
        if (event->kind != EVENT_SAMPLE)
            continue;
        profile->has_samples = true;
        profile->bin_bytes = 1;
        if (sample_is_selected(capture, selection, event))
            add_event(profile, capture, event);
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
    for (guint i = 0; whole_run && i < capture->bins->len; i++) {
        const struct sample_bin *bin = &g_array_index(capture->bins, struct sample_bin, i);
        profile->has_samples = true;
        profile->rate = 0;
        if (selection_has_thread(selection, capture, bin->thread))
            add_snapshot_bin(profile, capture, bin);
    }
    if (!profile->has_samples)
        add_events(profile, capture, selection);
    profile->has_samples |= whole_run && capture->run.snapshots;
    for (guint i = 0; profile->rate > 0 && i < profile->costs->len; i++) {
        struct function_cost *cost = profile_cost(profile, i);
        cost->self_seconds = cost->samples / profile->rate; /* with one rounding, not many */
    }
}
