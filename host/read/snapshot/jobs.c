/* The target keeps a record for each job on each thread; the model has one job for each name. */
#include "read/snapshot/run.h"

static struct job *job_at(const struct run_reader *run, uint32_t index)
{
    return &g_array_index(run->capture->jobs, struct job, index);
}

/* Names that were cut short are the same only if they are the same string on the target. */
static uint32_t find_job(const struct run_reader *run, const char *name, uint64_t key, bool cut)
{
    bool taken = false;
    for (guint i = 0; cut && i < run->jobs->len; i++) {
        const struct job_slot *slot = &g_array_index(run->jobs, struct job_slot, i);
        if (slot->job != NO_INDEX && slot->key == key)
            return slot->job;
        taken |= slot->job != NO_INDEX && job_at(run, slot->job)->name == name;
    }
    for (guint i = 0; !taken && i < run->capture->jobs->len; i++) {
        if (job_at(run, i)->name == name)
            return i;
    }
    struct job job = {.name = name,
                      .best_ns = UNKNOWN_TIME,
                      .worst_release = UNKNOWN_TIME,
                      .open_release = UNKNOWN_TIME};
    return g_array_append_val(run->capture->jobs, job)->len - 1;
}

static int64_t in_ns(const struct run_reader *run, uint64_t ticks)
{
    int64_t ns = snapshot_ns(run->latest, ticks);
    return MIN(ns, MAX_TIME);
}

static struct job_slot read_job(struct run_reader *run, struct snapshot_job *record)
{
    uint32_t flags = record->flags, missed = record->missed;
    uint64_t runs = record->runs;
    int64_t worst = in_ns(run, record->worst), best = in_ns(run, record->best);
    int64_t release = in_ns(run, record->release);
    struct job_slot slot = {
        .deadline_ns = in_ns(run, record->deadline), .key = record->key, .open_run = NO_INDEX};
    bool cut = !memchr(record->name.data, 0, record->name.size);
    slot.job = find_job(run, run_text(run, &record->name), slot.key, cut);

    slot.in_handler = flags >> RTGPROF_JOB_CONTEXT_SHIFT & RTGPROF_CONTEXT_INTERRUPT;
    slot.thread = run_thread(run, flags >> RTGPROF_JOB_CONTEXT_SHIFT);
    struct job *job = job_at(run, slot.job);
    bool open = (flags & RTGPROF_JOB_OPEN) && run->on_timeline;
    bool oldest_open = open && (job->open_release == UNKNOWN_TIME || release < job->open_release);
    if (oldest_open || (job->open_release == UNKNOWN_TIME && worst >= job->worst_ns)) {
        job->thread = slot.thread;
        job->deadline_ns = slot.deadline_ns;
    }
    if (oldest_open)
        job->open_release = release;
    if (runs && worst >= job->worst_ns) {
        job->worst_ns = worst;
        job->worst_release = run->on_timeline ? in_ns(run, record->worst_release) : UNKNOWN_TIME;
    }
    if (runs && (job->best_ns == UNKNOWN_TIME || best < job->best_ns))
        job->best_ns = best;
    job->runs += runs;
    job->missed += missed;
    run_add_time(&job->total_ns, in_ns(run, record->total));
    if (missed == UINT32_MAX)
        capture_warn(run->capture,
                     "the count of %s's misses has stopped at its maximum; reset "
                     "the profile",
                     job->name);
    return slot;
}

void run_read_jobs(struct run_reader *run)
{
    struct snapshot_job record;
    FOR_EACH_RECORD (each, run->latest, RTGPROF_SECTION_JOBS) {
        if (!snapshot_job(run->latest, &each, &record))
            continue;
        if (record.number >= MAX_JOBS || run->capture->jobs->len >= MAX_JOBS) {
            run->capture->exceeded = "more than " G_STRINGIFY(MAX_JOBS) " jobs";
            return;
        }
        struct job_slot slot = read_job(run, &record);
        for (struct job_slot unused = {.job = NO_INDEX}; run->jobs->len <= record.number;)
            g_array_append_val(run->jobs, unused);
        g_array_index(run->jobs, struct job_slot, record.number) = slot;
    }
}

static struct job_slot *slot_of(const struct run_reader *run, uint64_t number)
{
    struct job_slot *slot =
        number < run->jobs->len ? &g_array_index(run->jobs, struct job_slot, number) : NULL;
    return slot && slot->job != NO_INDEX ? slot : NULL;
}

/* An end whose beginning was lost makes a run too. */
static void add_event(struct run_reader *run, struct job_slot *slot, struct event *event,
                      uint32_t thread, uint64_t release, int64_t deadline_ns, uint64_t end)
{
    struct paged *runs = run->capture->job_runs;
    bool begins = event->kind == EVENT_JOB_BEGIN;
    if (begins || slot->open_run == NO_INDEX || slot->open_release != release) {
        struct job_run fresh = {
            .job = slot->job,
            .thread = thread,
            .release = snapshot_ns(run->latest, release),
            .begin = begins ? event->time : UNKNOWN_TIME,
            .end = UNKNOWN_TIME,
            .deadline_ns = begins ? deadline_ns : slot->deadline_ns,
        };
        slot->open_run = paged_append(runs, &fresh);
        slot->open_release = release;
    }
    event->object = slot->open_run;
    if (!begins) {
        struct job_run *ended = paged_change(runs, slot->open_run);
        ended->end = snapshot_ns(run->latest, end);
        slot->open_run = NO_INDEX;
    }
}

bool run_job_event(struct run_reader *run, struct event *event, uint64_t number, uint32_t running,
                   uint64_t ticks, uint64_t release, uint64_t detail)
{
    struct job_slot *slot = slot_of(run, number);
    release = MIN(release, ticks);
    /* The end as the target counted it, a moment before the event. */
    uint64_t end = ticks - MIN((uint32_t)(ticks - detail), ticks - release);
    /* A job may have passed from one thread to another, but never to or from a handler. */
    if (slot)
        add_event(run, slot, event, slot->in_handler ? slot->thread : running, release,
                  (int64_t)(uint32_t)detail * 1000, end);
    return slot;
}

bool run_short_job_event(struct run_reader *run, struct event *event, unsigned slot_number,
                         uint64_t ticks, uint64_t release_word, uint64_t length)
{
    struct job_slot *slot = slot_of(run, slot_number);
    if (!slot)
        return false;
    uint64_t release = ticks - MIN(ticks, snapshot_wrapped(run->latest, ticks - release_word));
    /* A run may be longer than one wrap of the clock. */
    if (event->kind == EVENT_JOB_END && slot->open_run != NO_INDEX &&
        !snapshot_wrapped(run->latest, slot->open_release - release_word))
        release = slot->open_release;
    bool saturated = snapshot_wrapped(run->latest, length + 1) == 0;
    add_event(run, slot, event, slot->thread, release, in_ns(run, length),
              saturated ? ticks : MIN(release + MIN(length, ticks), ticks));
    return true;
}
