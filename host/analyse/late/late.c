#include "analyse/late/late.h"

#include <inttypes.h>

#include "analyse/late/baseline.h"
#include "analyse/spread.h"

#define NO_RUN ((struct late_run){.release = UNKNOWN_TIME})

const struct history *late_history(struct late *late)
{
    if (!late->history)
        late->history = history_new(late->capture, late->use_calls);
    return late->history;
}

static struct late_job job_new(const char *name, uint32_t thread, int64_t deadline_ns)
{
    return (struct late_job){
        .name = name,
        .thread = thread,
        .deadline_ns = deadline_ns,
        .recorded = g_array_new(FALSE, FALSE, sizeof(struct late_run)),
        .worst = NO_RUN,
        .overdue = NO_RUN,
    };
}

static void clear_job(gpointer pointer)
{
    struct late_job *job = pointer;
    g_array_unref(job->recorded);
    g_clear_pointer(&job->baseline, baseline_free);
}

static void add_run(struct late_job *job, const struct selection *selection, struct late_run run)
{
    if (run.release < selection->from || run.release >= selection->to || run.end < run.release)
        return;
    if (!run.unfinished)
        g_array_append_val(job->recorded, run);
    else if (late_missed(&run))
        job->overdue = run;
}

static gint earliest_first(gconstpointer a, gconstpointer b)
{
    int64_t first = ((const struct late_run *)a)->release;
    int64_t second = ((const struct late_run *)b)->release;
    return (first > second) - (first < second);
}

static void count_recorded(struct late_job *job)
{
    g_array_sort(job->recorded, earliest_first);
    g_autoptr(GArray) responses = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < job->recorded->len; i++) {
        const struct late_run *run = late_run_at(job, i);
        int64_t response = late_response(run);
        g_array_append_val(responses, response);
        job->missed += late_missed(run);
        if (i == 0 || response > late_response(&job->worst))
            job->worst = *run;
    }
    struct spread spread = spread_of(responses);
    job->runs = spread.count;
    job->best_ns = spread.best;
    job->mean_ns = spread.mean;
    job->median_ns = spread.median;
    job->p90_ns = spread.p90;
    job->p99_ns = spread.p99;
    job->worst_ns = spread.worst;
}

/* A run that the target's counts tell of, with whatever the events add. */
static struct late_run counted_run(const struct late_job *job, int64_t release, int64_t end)
{
    struct late_run run = {release,          UNKNOWN_TIME, end,
                           job->deadline_ns, job->thread,  .cpu = NO_CPU};
    for (guint i = 0; i < job->recorded->len; i++) {
        if (late_run_at(job, i)->release == release)
            run = *late_run_at(job, i);
    }
    run.end = end;
    return run;
}

/* The ring keeps the worst miss on purpose, so it would skew a few runs' percentiles. */
static void spread_survivors(struct late_job *job)
{
    g_autoptr(GArray) responses = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < job->recorded->len; i++) {
        int64_t response = late_response(late_run_at(job, i));
        if (late_run_at(job, i)->release != job->worst.release || !late_missed(&job->worst))
            g_array_append_val(responses, response);
    }
    struct spread spread = spread_of(responses);
    job->median_ns = spread.median;
    job->p90_ns = spread.count >= 10 ? spread.p90 : UNKNOWN_TIME;
    job->p99_ns = spread.count >= 100 ? spread.p99 : UNKNOWN_TIME;
}

static void take_counts(struct late_job *job, const struct job *counts)
{
    if (!counts->runs || counts->runs < job->runs)
        return;
    job->whole_run = true;
    job->runs = counts->runs;
    job->missed = counts->missed;
    job->best_ns = counts->best_ns;
    job->worst_ns = counts->worst_ns;
    job->mean_ns =
        counts->total_ns < 0 ? UNKNOWN_TIME : (int64_t)((uint64_t)counts->total_ns / counts->runs);
    bool undated = counts->worst_release == UNKNOWN_TIME;
    int64_t release = undated ? -2 * MAX_TIME : counts->worst_release;
    job->worst = counted_run(job, release, release + MAX(counts->worst_ns, 0));
    job->worst.undated = undated;
    if (job->recorded->len < job->runs)
        spread_survivors(job);
}

static uint16_t *cpus_of_runs(const struct capture *capture)
{
    uint16_t *cpus = g_new(uint16_t, capture->job_runs->len);
    for (guint i = 0; i < capture->job_runs->len; i++)
        cpus[i] = NO_CPU;
    FOR_EVENTS_OF (event, capture->events, EVENT_BIT(EVENT_JOB_BEGIN) | EVENT_BIT(EVENT_JOB_END)) {
        if (capture->cpus > 1 && event->object < capture->job_runs->len)
            cpus[event->object] = event->cpu;
    }
    return cpus;
}

/* Returns, for each job, whether the selection left out a thread that runs it. */
static bool *add_marked_runs(struct late *late, const struct selection *selection)
{
    const struct capture *capture = late->capture;
    bool *narrowed = g_new0(bool, late->jobs->len);
    g_autofree uint16_t *cpus = cpus_of_runs(capture);
    for (guint i = 0; i < capture->job_runs->len; i++) {
        const struct job_run *run = &g_array_index(capture->job_runs, struct job_run, i);
        if (!selection_has_thread(selection, capture, run->thread))
            narrowed[run->job] = true;
        else if (run->release != UNKNOWN_TIME && run->end != UNKNOWN_TIME)
            add_run(late_job_at(late, run->job), selection,
                    (struct late_run){run->release, run->begin, run->end, run->deadline_ns,
                                      run->thread, .cpu = cpus[i]});
    }
    return narrowed;
}

static void add_marked_jobs(struct late *late, const struct selection *selection)
{
    const struct capture *capture = late->capture;
    const struct job *all = (const void *)capture->jobs->data;
    for (guint i = 0; i < capture->jobs->len; i++) {
        struct late_job job = job_new(all[i].name, all[i].thread, all[i].deadline_ns);
        g_array_append_val(late->jobs, job);
    }
    g_autofree bool *narrowed = add_marked_runs(late, selection);
    int64_t now = capture->run.snapshots ? MAX(capture->run.ended, capture->end) : capture->end;
    for (guint i = capture->jobs->len; i-- > 0;) {
        struct late_job *job = late_job_at(late, i);
        bool selected = selection_has_thread(selection, capture, job->thread);
        count_recorded(job);
        if (selected && !narrowed[i] && !selection_has_window(selection))
            take_counts(job, &all[i]);
        if (selected && all[i].open_release != UNKNOWN_TIME)
            add_run(job, selection,
                    (struct late_run){all[i].open_release, UNKNOWN_TIME, now, job->deadline_ns,
                                      job->thread, NO_CPU, .unfinished = true});
        if (!selected && !job->runs)
            g_array_remove_index(late->jobs, i);
        else if (!selected)
            job->thread = job->worst.thread;
    }
}

static bool waits_for_mutex(const struct history *history, const struct mark *mark)
{
    return mark->state == STATE_BLOCKED && history_wait(history, mark)->wait.reason == WAIT_MUTEX;
}

/* A wait for a mutex belongs to the run, unless it is the only way in which the thread rests. */
static bool rests_on_mutexes(const struct history *history, struct marks marks)
{
    for (const struct mark *mark = marks.begin; mark != marks.end; mark++) {
        if (mark->state == STATE_BLOCKED && !waits_for_mutex(history, mark))
            return false;
    }
    return true;
}

/* Runs whose end a gap hides. */
struct cut_runs {
    uint64_t all, late;
};

static void add_stretches(struct late *late, struct late_job *job,
                          const struct selection *selection, struct cut_runs *cut)
{
    const struct history *history = late_history(late);
    struct marks marks = history_within(history, TRACK_STATE, job->thread,
                                        (struct window){late->capture->begin, late->capture->end});
    bool mutexes_end_runs = rests_on_mutexes(history, marks);
    struct late_run run = NO_RUN;
    for (const struct mark *mark = marks.begin; mark != marks.end; mark++) {
        const struct mark *before = mark == marks.begin ? NULL : mark - 1;
        bool runnable = mark->state == STATE_READY || mark->state == STATE_RUNNING;
        bool woken =
            mark->state == STATE_READY || (runnable && before && before->state == STATE_BLOCKED);
        if (!mutexes_end_runs && (waits_for_mutex(history, mark) ||
                                  (runnable && before && waits_for_mutex(history, before))))
            continue;
        if (runnable && !woken)
            continue;
        run.end = mark->time;
        if (late_run_exists(&run) && mark->state == STATE_UNKNOWN) {
            cut->all++;
            cut->late += late_missed(&run);
        } else if (late_run_exists(&run)) {
            add_run(job, selection, run);
        }
        run = (struct late_run){woken ? mark->time : UNKNOWN_TIME,
                                UNKNOWN_TIME,
                                late->capture->end,
                                job->deadline_ns,
                                job->thread,
                                .cpu = mark->cpu};
    }
    run.unfinished = !history_ends_resting(history, job->thread);
    if (late_run_exists(&run))
        add_run(job, selection, run);
}

static void add_thread_jobs(struct late *late, const struct selection *selection,
                            int64_t deadline_ns)
{
    struct capture *capture = late->capture;
    struct cut_runs cut = {0};
    for (uint32_t i = 0; capture->events->len && i < capture->threads->len; i++) {
        if (!selection_has_thread(selection, capture, i))
            continue;
        struct late_job job = job_new(capture_thread_at(capture, i)->name, i, deadline_ns);
        add_stretches(late, &job, selection, &cut);
        count_recorded(&job);
        if (job.runs || late_run_exists(&job.overdue))
            g_array_append_val(late->jobs, job);
        else
            clear_job(&job);
    }
    if (cut.all)
        capture_warn(capture, "runs left out because a gap hides their end: %" PRIu64, cut.all);
    if (cut.late)
        capture_warn(capture,
                     "of those, already past the deadline, and not counted as missed: %" PRIu64,
                     cut.late);
    if (late->jobs->len && !schedule_has_event(capture, EVENT_READY))
        capture_warn(capture, "no wake-ups were recorded, so each run counts from when its thread "
                              "got the CPU, and the delay before that is left out");
}

struct late *late_analyse(struct capture *capture, const struct selection *selection,
                          int64_t deadline_ns)
{
    struct late *late = g_new(struct late, 1);
    *late = (struct late){
        .capture = capture,
        .jobs = g_array_new(FALSE, FALSE, sizeof(struct late_job)),
        .use_calls = selection->basis != BASIS_SAMPLED,
    };
    g_array_set_clear_func(late->jobs, clear_job);
    if (deadline_ns)
        add_thread_jobs(late, selection, deadline_ns);
    else
        add_marked_jobs(late, selection);
    if (capture->lost.events > 0 && (deadline_ns || selection_has_window(selection)))
        capture_warn(capture,
                     "%" PRId64 " events were overwritten or lost, and runs among them "
                     "are not counted",
                     capture->lost.events);
    return late;
}

void late_free(struct late *late)
{
    g_array_unref(late->jobs);
    g_clear_pointer(&late->history, history_free);
    g_free(late->hottest);
    g_free(late);
}

GPtrArray *late_misses(const struct late_job *job, guint most)
{
    GPtrArray *misses = g_ptr_array_new();
    for (guint i = 0; i < job->recorded->len; i++) {
        const struct late_run *run = late_run_at(job, i);
        guint at = misses->len;
        while (at > 0 && late_response(misses->pdata[at - 1]) < late_response(run))
            at--;
        if (late_missed(run) && at < most) {
            g_ptr_array_insert(misses, (gint)at, (gpointer)run);
            g_ptr_array_set_size(misses, (gint)MIN(misses->len, most));
        }
    }
    return misses;
}
