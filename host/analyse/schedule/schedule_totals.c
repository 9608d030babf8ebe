#include "analyse/schedule/schedule.h"

#include "analyse/schedule/landmarks.h"

struct summing {
    const struct capture *capture;
    struct schedule_totals *totals;
};

static void add_thread(void *context, const struct thread_interval *interval)
{
    struct summing *summing = context;
    int64_t *sum = &summing->totals->threads[interval->thread].ns[interval->state];
    /* A handler's time on many CPUs together could overflow. */
    *sum = MIN(*sum + (interval->end - interval->begin), 2 * MAX_TIME);
    summing->totals->threads[interval->thread].contradicted |= interval->contradicted;
}

static void add_cpu(void *context, const struct cpu_interval *interval)
{
    struct summing *summing = context;
    struct cpu_times *cpu = &summing->totals->cpus[interval->cpu];
    int64_t *sum = &cpu->unknown_ns;
    if (interval->depth) {
        sum = &cpu->interrupt_ns;
    } else if (interval->occupant != NO_INDEX) {
        enum thread_kind kind = capture_thread_at(summing->capture, interval->occupant)->kind;
        sum = kind == THREAD_IDLE        ? &cpu->idle_ns
              : kind == THREAD_INTERRUPT ? &cpu->interrupt_ns
                                         : &cpu->thread_ns;
    }
    *sum += interval->end - interval->begin;
}

static void add_switch(void *context, uint32_t thread, uint16_t cpu)
{
    struct summing *summing = context;
    summing->totals->threads[thread].switches++;
    if (capture_thread_at(summing->capture, thread)->kind == THREAD_INTERRUPT)
        summing->totals->cpus[cpu].interrupts++;
    else
        summing->totals->cpus[cpu].switches++;
}

struct schedule_totals *schedule_totals(const struct capture *capture,
                                        const struct selection *selection)
{
    struct schedule_totals *totals = g_new(struct schedule_totals, 1);
    *totals = (struct schedule_totals){
        .window = schedule_window(capture, selection),
        .threads = g_new0(struct thread_times, capture->threads->len),
        .cpus = g_new0(struct cpu_times, capture->cpus),
    };
    struct summing summing = {capture, totals};
    struct schedule_visitor visitor = {
        .context = &summing, .thread = add_thread, .cpu = add_cpu, .switched = add_switch};
    schedule_walk(capture, selection, &visitor);
    return totals;
}

void schedule_totals_free(struct schedule_totals *totals)
{
    g_free(totals->threads);
    g_free(totals->cpus);
    g_free(totals);
}

GArray *schedule_gaps(const struct capture *capture)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct window));
    bool in_gap[MAX_CPUS] = {false};
    uint32_t open = 0;
    uint32_t kinds = schedule_has_event(capture, EVENT_GAP) ? HANDOVER_EVENTS : 0;
    FOR_EVENTS_OF (event, capture->events, kinds) {
        if (event->cpu == NO_CPU)
            continue;
        if (event->kind == EVENT_GAP && !in_gap[event->cpu]) {
            in_gap[event->cpu] = true;
            struct window gap = {event->time, capture->end};
            if (open++ == 0)
                g_array_append_val(gaps, gap);
        } else if ((event->kind == EVENT_RESUME || event->kind == EVENT_SWITCH) &&
                   in_gap[event->cpu]) {
            in_gap[event->cpu] = false;
            if (--open == 0)
                g_array_index(gaps, struct window, gaps->len - 1).end = event->time;
        }
    }
    return gaps;
}

int64_t schedule_recorded_ns(const struct capture *capture, struct window window)
{
    g_autoptr(GArray) gaps = schedule_gaps(capture);
    int64_t ns = window.end - window.begin;
    for (guint i = 0; i < gaps->len; i++) {
        struct window gap = g_array_index(gaps, struct window, i);
        ns -= MAX(MIN(gap.end, window.end) - MAX(gap.begin, window.begin), 0);
    }
    return ns;
}

/* At most how many events the chosen threads' own streams lost in the window. */
static double lost_by_threads(const struct capture *capture, const struct selection *selection,
                              struct window window)
{
    if (!schedule_has_event(capture, EVENT_GAP))
        return 0;
    double lost = 0;
    g_autoptr(GArray) gaps = landmarks_gaps(capture, selection);
    for (guint i = 0; i < gaps->len; i++) {
        const struct gap *gap = &g_array_index(gaps, struct gap, i);
        if (gap->cpu == NO_CPU && gap->cause != GAP_STOPPED && gap->begin < window.end &&
            gap->end > window.begin && selection_has_thread(selection, capture, gap->thread))
            lost += (double)MAX(gap->lost, 1);
    }
    return lost;
}

static double events_in(const struct capture *capture, struct window window)
{
    double count = 0;
    FOR_EVENTS_IN (event, capture->events, ALL_EVENTS, window.begin, window.end)
        count++;
    return count;
}

struct coverage schedule_coverage(const struct capture *capture, const struct selection *selection)
{
    struct window window = schedule_window(capture, selection);
    bool whole_run = !selection_has_window(selection);
    int64_t length = window.end - window.begin;
    struct coverage span = {whole_run && capture->run.active_ns ? capture->run.active_ns : length,
                            schedule_recorded_ns(capture, window), .share = 1,
                            .windowed = !whole_run};
    if (span.recorded_ns < span.asked_ns)
        span.share = (double)span.recorded_ns / (double)span.asked_ns;
    double lost =
        whole_run ? (double)capture->lost.events : lost_by_threads(capture, selection, window);
    span.lossy = lost > 0 || (!whole_run && span.share < 1);
    if (lost > 0) {
        double kept = whole_run ? capture->events->len : events_in(capture, window);
        span.share = MIN(span.share, kept / (lost + kept));
    }
    span.partial = span.share < FULL_COVERAGE &&
                   (span.lossy || span.asked_ns - span.recorded_ns >= UNRECORDED_ANYWAY_NS);
    span.lossy |= span.partial;
    return span;
}
