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

static int64_t read_ns(const struct run_reader *run, struct cursor *record, size_t size)
{
    int64_t ns = snapshot_ns(run->latest, cursor_number(record, size));
    return MIN(ns, MAX_TIME);
}

static struct job_slot read_job(struct run_reader *run, struct cursor record)
{
    size_t pointer = run->latest->pointer_bytes;
    uint32_t flags = cursor_number(&record, 4);
    uint32_t missed = cursor_number(&record, 4);
    uint64_t runs = cursor_number(&record, 8);
    int64_t total = read_ns(run, &record, 8);
    int64_t worst = read_ns(run, &record, 8);
    int64_t worst_release = read_ns(run, &record, 8);
    int64_t release = read_ns(run, &record, 8);
    int64_t best = read_ns(run, &record, pointer);
    struct job_slot slot = {.deadline_ns = read_ns(run, &record, pointer), .open_run = NO_INDEX};
    slot.key = cursor_number(&record, pointer);
    cursor_take(&record, pointer);
    bool cut = !memchr(record.data + record.at, 0, cursor_left(&record));
    slot.job = find_job(run, run_text(run, &record), slot.key, cut);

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
        job->worst_release = run->on_timeline ? worst_release : UNKNOWN_TIME;
    }
    if (runs && (job->best_ns == UNKNOWN_TIME || best < job->best_ns))
        job->best_ns = best;
    job->runs += runs;
    job->missed += missed;
    run_add_time(&job->total_ns, total);
    if (missed == UINT32_MAX)
        capture_warn(run->capture,
                     "the count of %s's misses has stopped at its maximum; reset "
                     "the profile",
                     job->name);
    return slot;
}

void run_read_jobs(struct run_reader *run)
{
    FOR_EACH_RECORD (each, run->latest, RTGPROF_SECTION_JOBS) {
        if (each.slot >= MAX_JOBS || run->capture->jobs->len >= MAX_JOBS) {
            run->capture->exceeded = "more than " G_STRINGIFY(MAX_JOBS) " jobs";
            return;
        }
        for (struct job_slot unused = {.job = NO_INDEX}; run->jobs->len < each.slot;)
            g_array_append_val(run->jobs, unused);
        struct job_slot slot = read_job(run, each.record);
        g_array_append_val(run->jobs, slot);
    }
}

bool run_job_event(struct run_reader *run, struct event *event, unsigned slot_number,
                   uint64_t ticks, uint64_t release_word, uint64_t length)
{
    struct job_slot *slot = slot_number < run->jobs->len
                                ? &g_array_index(run->jobs, struct job_slot, slot_number)
                                : NULL;
    if (!slot || slot->job == NO_INDEX)
        return false;
    GArray *runs = run->capture->job_runs;
    uint64_t release = ticks - MIN(ticks, snapshot_wrapped(run->latest, ticks - release_word));
    struct job_run *open =
        slot->open_run == NO_INDEX ? NULL : &g_array_index(runs, struct job_run, slot->open_run);
    bool begins = event->kind == EVENT_JOB_BEGIN;
    /* A run may be longer than one wrap of the clock, so only the release's low word is compared.
     */
    if (begins || !open || snapshot_wrapped(run->latest, slot->open_release - release_word)) {
        struct job_run fresh = {
            .job = slot->job,
            .thread = slot->thread,
            .release = snapshot_ns(run->latest, release),
            .begin = begins ? event->time : UNKNOWN_TIME,
            .end = UNKNOWN_TIME,
            .deadline_ns =
                begins ? MIN(snapshot_ns(run->latest, length), MAX_TIME) : slot->deadline_ns,
        };
        slot->open_run = g_array_append_val(runs, fresh)->len - 1;
        slot->open_release = release;
    }
    event->object = slot->open_run;
    if (!begins) {
        /* The response time as the target counted it, unless that did not fit a word. */
        bool saturated = snapshot_wrapped(run->latest, length + 1) == 0;
        uint64_t end = saturated ? ticks : MIN(slot->open_release + MIN(length, ticks), ticks);
        g_array_index(runs, struct job_run, slot->open_run).end = snapshot_ns(run->latest, end);
        slot->open_run = NO_INDEX;
    }
    return true;
}
