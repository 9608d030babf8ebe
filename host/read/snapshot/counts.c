/* Samples, arcs and what was lost of them. */
#include <inttypes.h>

#include "read/snapshot/run.h"
#include "support/text.h"
#include "target/include/rtgprof/profile.h"

#define MAX_BIN_SHIFT 32
#define ENOUGH_SAMPLES 500
#define MISSED_SHARE 0.05

static void add_bin(struct run_reader *run, struct sample_bin bin)
{
    if (!bin.count)
        return;
    bin.seconds = (double)bin.count * run->counts->interval_ns / NS_PER_SECOND;
    g_array_append_val(run->capture->bins, bin);
    run->samples += bin.count;
    capture_count_bin_loss(run->capture, &bin);
}

/* No sample can have fallen in the part of a bin that lies outside the profiled range. */
static void place_bin(const struct run_reader *run, struct sample_bin *bin, uint64_t start,
                      unsigned coarseness)
{
    const struct snapshot *snapshot = run->counts;
    uint64_t size = (uint64_t)1 << MIN(snapshot->bucket_shift + coarseness, MAX_BIN_SHIFT);
    if (start < snapshot->range_start && snapshot->range_start - start < size) {
        size -= snapshot->range_start - start;
        start = snapshot->range_start;
    }
    if (start - snapshot->range_start < snapshot->range_size)
        size = MIN(size, snapshot->range_size - (start - snapshot->range_start));
    run_clip_to_module(run, &start, &size);
    bin->kind = coarseness ? SAMPLE_COARSE : SAMPLE_CODE;
    bin->start = run_locate(run, start);
    bin->size = size;
}

static enum sample_kind special_kind(uint64_t address)
{
    return address == RTGPROF_SAMPLE_KERNEL    ? SAMPLE_KERNEL
           : address == RTGPROF_SAMPLE_OUTSIDE ? SAMPLE_OUTSIDE
                                               : SAMPLE_UNPLACED;
}

/* A bin for each place that was really sampled. */
static void add_cells(struct run_reader *run, struct sample_bin whole, uint64_t address,
                      unsigned halvings, unsigned heir, struct cursor *record)
{
    uint64_t cells[RTGPROF_SAMPLE_CELLS], seen = 0, weight = (uint64_t)1 << halvings % 32;
    for (size_t i = 0; i < RTGPROF_SAMPLE_CELLS; i++)
        seen += cells[i] = cursor_number(record, 2) * weight;
    heir %= RTGPROF_SAMPLE_CELLS;
    /* A debugger may have stopped the target half-way through a sample. */
    if (!cells[heir] || seen - cells[heir] >= whole.count) {
        whole.kind = SAMPLE_UNPLACED;
        add_bin(run, whole);
        return;
    }
    uint64_t borrowed = halvings ? 0 : whole.count - MIN(seen, whole.count);
    run->most_borrowed = MAX(run->most_borrowed, borrowed);
    for (size_t i = 0; i < RTGPROF_SAMPLE_CELLS; i++) {
        struct sample_bin bin = {.thread = whole.thread, .count = cells[i], .kind = whole.kind};
        if (i == heir) {
            bin.count = whole.count - (seen - cells[i]);
            bin.borrowed = borrowed;
        }
        /* Ting's estimate for what was borrowed, and that of thinning for a cell that was halved.
         */
        bin.variance =
            (double)bin.borrowed * (double)bin.borrowed +
            (double)(weight - 1) * (double)cells[i] * (1 - (double)cells[i] / (double)seen);
        if (whole.kind == SAMPLE_CODE) {
            bin.size = CLAMP(run->counts->cell_bytes, 1, 2);
            bin.start = bin.count ? run_locate(run, address + i * bin.size) : bin.start;
        }
        add_bin(run, bin);
    }
}

static void read_samples(struct run_reader *run)
{
    FOR_EACH_RECORD (each, run->counts, RTGPROF_SECTION_SAMPLES) {
        struct sample_bin bin = {.count = cursor_number(&each.record, 4)};
        unsigned context = cursor_number(&each.record, 2);
        unsigned coarseness_or_halvings = cursor_number(&each.record, 1);
        unsigned heir = cursor_number(&each.record, 1);
        uint64_t address = cursor_number(&each.record, run->counts->pointer_bytes);
        if (!bin.count)
            continue;
        run->sample_bytes += each.record.size;
        bin.thread = run_thread(run, context);
        if (context & RTGPROF_CONTEXT_INTERRUPT)
            run_interrupt(run, context & ~RTGPROF_CONTEXT_INTERRUPT)->samples += bin.count;
        bin.kind = address % 2 ? special_kind(address) : SAMPLE_CODE;
        if (run->counts->version > 1) {
            add_cells(run, bin, address, coarseness_or_halvings, heir, &each.record);
            continue;
        }
        if (bin.kind == SAMPLE_CODE)
            place_bin(run, &bin, address, coarseness_or_halvings);
        add_bin(run, bin);
    }
}

static void read_arcs(struct run_reader *run, const struct snapshot_losses *lost)
{
    size_t pointer = run->counts->pointer_bytes;
    FOR_EACH_RECORD (each, run->counts, RTGPROF_SECTION_ARCS) {
        struct raw_arc arc = {.count = (uint32_t)cursor_number(&each.record, pointer)};
        if (!arc.count)
            continue;
        arc.caller = run_locate(run, cursor_number(&each.record, pointer));
        uint64_t callee = cursor_number(&each.record, pointer);
        arc.callee = run_locate(run, callee);
        uint32_t bit = RTGPROF_CALLEE_BIT(callee);
        arc.callee_lost_calls = lost->callees[bit / 32] >> bit % 32 & 1;
        g_array_append_val(run->capture->arcs, arc);
        if (arc.count == UINT32_MAX)
            capture_warn(run->capture,
                         "a call count has stopped at its maximum of %" PRIu32 ", so the true "
                         "one is higher; reset the profile and take a shorter one",
                         UINT32_MAX);
    }
}

static void warn_of_sampling(const struct run_reader *run)
{
    const struct snapshot *snapshot = run->counts;
    if (snapshot->counts_cleared)
        capture_warn(run->capture,
                     "samples and calls cover only the time since gmon.out was last fetched, "
                     "which cleared them; thread times and jobs cover the whole run");
    /* A timer that follows CPU time is not tied to any tick. */
    if ((snapshot->flags & RTGPROF_RUN_UNDITHERED) && (snapshot->flags & RTGPROF_RUN_CORE_TIMES))
        capture_warn(run->capture,
                     "the sampling timer has a fixed interval of %s, so work that keeps step with "
                     "it may be missed or over-counted; use a timer that can be reloaded, or an "
                     "interval that is no multiple of the system tick",
                     text_duration(snapshot->interval_ns).text);
}

static double seconds_a_sample(const struct snapshot *snapshot)
{
    bool on_timeline = snapshot->tracing && !(snapshot->shut_classes & PROFILE_SAMPLES);
    double cost = (double)snapshot->sample_cost + (on_timeline ? snapshot->event_cost : 0);
    return snapshot->clock_hz ? cost / RTGPROF_COST_UNITS / snapshot->clock_hz : 0;
}

/* A sample that falls due while the last one is still waiting is never taken. */
static void warn_of_missed_samples(const struct run_reader *run)
{
    const struct snapshot *snapshot = run->counts;
    double due = (double)snapshot_ns(snapshot, snapshot->active) / snapshot->interval_ns;
    if ((snapshot->flags & RTGPROF_RUN_CORE_TIMES) && !snapshot->counts_cleared && run->samples &&
        due >= ENOUGH_SAMPLES && (double)run->samples < (1 - MISSED_SHARE) * due)
        capture_warn(run->capture,
                     "only %.0f%% of the samples that fell due were taken, so the functions' times "
                     "are too low; the sampling interrupt was masked for long, or its timer stood "
                     "still in sleep or at a breakpoint",
                     100 * (double)run->samples / due);
}

static void read_tables(struct run_reader *run)
{
    struct capture *capture = run->capture;
    struct snapshot_losses lost = snapshot_losses(run->counts);
    capture_count_loss(&capture->lost.samples, 0);
    capture_count_loss(&capture->lost.coarsened, 0);
    capture_count_loss(&capture->lost.arcs, lost.calls);
    read_samples(run);
    read_arcs(run, &lost);
    add_bin(run,
            (struct sample_bin){.count = lost.outside, .thread = NO_INDEX, .kind = SAMPLE_OUTSIDE});
    add_bin(run, (struct sample_bin){
                     .count = lost.unplaced, .thread = NO_INDEX, .kind = SAMPLE_UNPLACED});
    capture->run.sampler_seconds += (double)run->samples * seconds_a_sample(run->counts);
    warn_of_sampling(run);
    warn_of_missed_samples(run);
}

void run_read_counts(struct run_reader *run)
{
    if (run->counts)
        read_tables(run);
    struct snapshot_losses lost = snapshot_losses(run->latest);
    capture_count_loss(&run->capture->lost.events, lost.events);
    capture_count_loss(&run->capture->lost.job_runs, lost.job_runs);
    if (lost.saturated)
        capture_warn(run->capture, "a count of losses has stopped at its maximum, so more was lost "
                                   "than is shown");
}
