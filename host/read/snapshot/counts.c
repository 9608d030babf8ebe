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

static void read_samples(struct run_reader *run)
{
    FOR_EACH_RECORD (each, run->counts, RTGPROF_SECTION_SAMPLES) {
        struct sample_bin bin = {.count = cursor_number(&each.record, 4)};
        unsigned context = cursor_number(&each.record, 2);
        unsigned coarseness = cursor_number(&each.record, 1);
        cursor_take(&each.record, 1);
        uint64_t address = cursor_number(&each.record, run->counts->pointer_bytes);
        if (!bin.count)
            continue;
        bin.thread = run_thread(run, context);
        if (context & RTGPROF_CONTEXT_INTERRUPT)
            run_interrupt(run, context & ~RTGPROF_CONTEXT_INTERRUPT)->samples += bin.count;
        if (address % 2 == 0)
            place_bin(run, &bin, address, coarseness);
        else
            bin.kind = address == RTGPROF_SAMPLE_KERNEL    ? SAMPLE_KERNEL
                       : address == RTGPROF_SAMPLE_OUTSIDE ? SAMPLE_OUTSIDE
                                                           : SAMPLE_UNPLACED;
        add_bin(run, bin);
    }
}

static void read_arcs(struct run_reader *run, bool lost_calls)
{
    size_t pointer = run->counts->pointer_bytes;
    FOR_EACH_RECORD (each, run->counts, RTGPROF_SECTION_ARCS) {
        struct raw_arc arc = {.count = (uint32_t)cursor_number(&each.record, pointer)};
        if (!arc.count)
            continue;
        arc.callee_lost_calls = lost_calls;
        arc.caller = run_locate(run, cursor_number(&each.record, pointer));
        arc.callee = run_locate(run, cursor_number(&each.record, pointer));
        g_array_append_val(run->capture->arcs, arc);
        if (arc.count == UINT32_MAX)
            capture_warn(run->capture,
                         "a call count has stopped at its maximum of %" PRIu32 ", so the true "
                         "one is higher; reset the profile and take a shorter one",
                         UINT32_MAX);
    }
}

struct loss_record {
    uint32_t unplaced, outside, dropped, calls, events, threads, job_runs;
};

static struct loss_record read_losses(const struct run_reader *run, const struct snapshot *snapshot)
{
    struct loss_record lost = {0};
    uint32_t *fields[] = {&lost.unplaced, &lost.outside, &lost.dropped, &lost.calls,
                          &lost.events,   &lost.threads, &lost.job_runs};
    struct records records = snapshot_records(snapshot, RTGPROF_SECTION_LOSSES);
    if (!records_next(&records))
        return lost;
    cursor_take(&records.record, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        *fields[i] = cursor_number(&records.record, 4);
        if (*fields[i] == UINT32_MAX)
            capture_warn(run->capture, "a count of losses has stopped at its maximum, so more "
                                       "was lost than is shown");
    }
    return lost;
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
    double cost = (double)snapshot->sample_cost + (on_timeline ? snapshot->timeline_cost : 0);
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
    struct loss_record lost = read_losses(run, run->counts);
    capture_count_loss(&capture->lost.samples, 0);
    capture_count_loss(&capture->lost.coarsened, 0);
    capture_count_loss(&capture->lost.arcs, lost.calls);
    read_samples(run);
    read_arcs(run, lost.calls > 0);
    add_bin(run,
            (struct sample_bin){.count = lost.outside, .thread = NO_INDEX, .kind = SAMPLE_OUTSIDE});
    add_bin(run, (struct sample_bin){.count = (uint64_t)lost.unplaced + lost.dropped,
                                     .thread = NO_INDEX,
                                     .kind = SAMPLE_UNPLACED});
    capture->run.sampler_seconds += (double)run->samples * seconds_a_sample(run->counts);
    warn_of_sampling(run);
    warn_of_missed_samples(run);
}

void run_read_counts(struct run_reader *run)
{
    if (run->counts)
        read_tables(run);
    struct loss_record lost = read_losses(run, run->latest);
    capture_count_loss(&run->capture->lost.events, lost.events);
    capture_count_loss(&run->capture->lost.job_runs, lost.job_runs);
    if (lost.threads)
        capture_warn(run->capture,
                     "the table of threads was full, so at least %" PRIu32 " of them are shown "
                     "together as (other threads); raise RTGPROF_THREADS",
                     lost.threads);
    /* Each profile_on() clears that count, and most threads are created before it. */
    else if ((run->latest->flags & RTGPROF_RUN_CORE_TIMES) &&
             g_array_index(run->threads, uint32_t, OTHER_THREADS_SLOT) != NO_INDEX)
        capture_warn(run->capture, "the table of threads was full, so some of them are shown "
                                   "together as (other threads); raise RTGPROF_THREADS");
    if (lost.job_runs)
        capture_warn(run->capture,
                     "%" PRIu32 " runs of jobs were not counted, because a table was full (raise "
                     "RTGPROF_JOBS or RTGPROF_THREADS), profile_job_end() was not called, or "
                     "profile_now() was read while profiling was off",
                     lost.job_runs);
}
