/* Recurring work with a deadline. A record belongs to one name on one thread or handler, and so has
 * one writer. */
#include "microseconds.h"
#include "ring.h"
#include "schedule.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared here */
#define FOR_EACH_JOB(job)                        \
    for (struct rtgprof_job *job = rtgprof.jobs; \
         job < rtgprof.jobs + RTGPROF_JOBS && RTGPROF_LOAD(job->flags); job++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For a port that does not see every wait. */
#ifndef RTGPROF_WAKE_UP_IS_LATEST
#define RTGPROF_WAKE_UP_IS_LATEST true
#endif

/* For a port whose clock is not started by profile_on(). */
#ifndef RTGPROF_NOW_WHILE_OFF
#define RTGPROF_NOW_WHILE_OFF() 0
#endif

/* The latest profile_now() had no time to give, so releases that count from it are not times. */
static bool now_was_unknown;

struct caller {
    uint64_t now;
    uint32_t flags;                       /* those of a closed job of this context */
    struct rtgprof_thread_record *thread; /* NULL in a handler */
};

RTGPROF_UNPROFILED static bool identify(struct caller *caller)
{
    if (RTGPROF_LOAD(rtgprof.run.state) == RTGPROF_OFF || !RTGPROF_LOAD(rtgprof.run.clock_hz))
        return false;
    unsigned interrupt = rtgprof_active_interrupt();
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    if (!stream)
        return false;
    unsigned context = interrupt == RTGPROF_NO_INTERRUPT ? rtgprof_context(stream)
                                                         : interrupt | RTGPROF_CONTEXT_INTERRUPT;
    caller->now = rtgprof_extend(stream, rtgprof_clock());
    rtgprof_stream_leave(guard);
    caller->flags = RTGPROF_JOB_USED | context << RTGPROF_JOB_CONTEXT_SHIFT;
    caller->thread = context < RTGPROF_THREAD_SLOTS ? &rtgprof.threads[context] : NULL;
    return true;
}

RTGPROF_INLINE uintptr_t saturate(uint64_t ticks)
{
    return ticks < UINTPTR_MAX ? (uintptr_t)ticks : UINTPTR_MAX;
}

RTGPROF_INLINE bool overlaps(const struct rtgprof_block *block, uint64_t from, uint64_t length,
                             uintptr_t lead)
{
    uint64_t start = RTGPROF_LOAD(block->start);
    uint64_t end = start + (uintptr_t)(RTGPROF_LOAD(block->last) - (uintptr_t)start);
    return start <= from + length && end + lead >= from;
}

/* The flight recorder copies nothing: the ring steps over the blocks around each job's worst miss,
 * and over the start of a run that is already overdue. */
RTGPROF_UNPROFILED static bool explains_a_miss(const struct rtgprof_block *block)
{
    uintptr_t now = rtgprof_clock();
    FOR_EACH_JOB (job) {
        uintptr_t deadline = RTGPROF_LOAD(job->deadline);
        uint64_t release = RTGPROF_LOAD(job->release);
        uint64_t worst = RTGPROF_LOAD(job->worst);
        uintptr_t age = now - (uintptr_t)release;
        if (RTGPROF_LOAD(job->missed) &&
            overlaps(block, RTGPROF_LOAD(job->worst_release), worst, deadline / 4))
            return true;
        if ((RTGPROF_LOAD(job->flags) & RTGPROF_JOB_OPEN) && age > deadline && age > worst &&
            overlaps(block, release, 2 * (uint64_t)deadline, deadline / 4))
            return true;
    }
    return false;
}

/* At most half the ring is kept, so that a worse miss can still be recorded. */
RTGPROF_UNPROFILED static bool keep_block(const struct rtgprof_block *block)
{
    static uint32_t kept_in_lap;
    if (block == rtgprof.blocks)
        RTGPROF_STORE(kept_in_lap, 0);
    return RTGPROF_LOAD(block->run) == (uint16_t)RTGPROF_LOAD(rtgprof.run.number) &&
           explains_a_miss(block) && rtgprof_add(&kept_in_lap, 1) <= RTGPROF_BLOCKS / 2;
}

RTGPROF_UNPROFILED static struct rtgprof_job *find_job(const char *name, uint32_t flags)
{
    for (struct rtgprof_job *job = rtgprof.jobs; job < rtgprof.jobs + RTGPROF_JOBS; job++) {
        uint32_t held = RTGPROF_LOAD(job->flags);
        if ((held & ~(uint32_t)RTGPROF_JOB_OPEN) == flags && RTGPROF_LOAD(job->key) == name)
            return job;
        rtgprof_guard guard = rtgprof_mask();
        bool ours = !held && RTGPROF_REPLACE(job->flags, 0, flags);
        rtgprof_unmask(guard);
        if (ours) {
            rtgprof_clear(&job->missed, sizeof *job - sizeof job->flags);
            RTGPROF_STORE(job->best, UINTPTR_MAX);
            RTGPROF_STORE(job->key, name);
            rtgprof_copy_name(job->name, name);
            if (RTGPROF_KEEP_WORST_MISS)
                RTGPROF_STORE(rtgprof_live.keep_block, keep_block);
            return job;
        }
    }
    return NULL;
}

RTGPROF_UNPROFILED static void begin(const struct caller *caller, const char *name,
                                     uint64_t release, uint32_t deadline_us)
{
    if (!rtgprof_gate_open(RTGPROF_GATE_COUNT))
        return;
    /* Threads without a slot of their own cannot be told apart, and would end each other's runs. */
    bool shared = caller->thread == &rtgprof.threads[RTGPROF_OTHER_THREADS];
    struct rtgprof_job *job = shared ? NULL : find_job(name, caller->flags);
    /* With no record, or with the last run never ended, one run goes uncounted. */
    if (!job || (RTGPROF_LOAD(job->flags) & RTGPROF_JOB_OPEN))
        rtgprof_count_loss(&rtgprof.losses.job_runs, 1);
    if (!job)
        return;
    uintptr_t deadline = saturate(rtgprof_us_to_ticks(deadline_us));

    rtgprof_guard guard = rtgprof_mask();
    if (RTGPROF_LOAD(job->key) == name) { /* unless a reset came between */
        RTGPROF_STORE(job->deadline, deadline);
        RTGPROF_STORE(job->release, release);
        RTGPROF_STORE(job->begun, (uintptr_t)caller->now);
        RTGPROF_STORE(job->flags, caller->flags | RTGPROF_JOB_OPEN);
    }
    rtgprof_unmask(guard);
    rtgprof_record(rtgprof_event(RTGPROF_EVENT_JOB_BEGIN, (unsigned)(job - rtgprof.jobs)),
                   (uintptr_t)release, deadline, PROFILE_JOBS);
}

RTGPROF_UNPROFILED void profile_job_begin(const char *name, uint32_t deadline_us)
{
    struct caller caller;
    if (!identify(&caller))
        return;
    uintptr_t ready_at = caller.thread ? RTGPROF_LOAD(caller.thread->ready_at) : 0;
    intptr_t waited =
        ready_at && RTGPROF_WAKE_UP_IS_LATEST ? (intptr_t)((uintptr_t)caller.now - ready_at) : 0;
    if (caller.thread)
        RTGPROF_STORE(caller.thread->ready_at, 0);
    begin(&caller, name, caller.now - (uint64_t)(waited > 0 ? waited : 0), deadline_us);
}

RTGPROF_UNPROFILED void profile_job_begin_at(const char *name, uint64_t release,
                                             uint32_t deadline_us)
{
    struct caller caller;
    if (!identify(&caller))
        return;
    uint64_t ticks = rtgprof_us_to_ticks(release);
    if (!RTGPROF_LOAD(now_was_unknown))
        begin(&caller, name, ticks < caller.now ? ticks : caller.now, deadline_us);
    else if (rtgprof_gate_open(RTGPROF_GATE_COUNT))
        rtgprof_count_loss(&rtgprof.losses.job_runs, 1);
}

RTGPROF_UNPROFILED static struct rtgprof_job *innermost_open_job(const struct caller *caller)
{
    struct rtgprof_job *innermost = NULL;
    uintptr_t youngest = UINTPTR_MAX;
    FOR_EACH_JOB (job) {
        uintptr_t age = (uintptr_t)caller->now - RTGPROF_LOAD(job->begun);
        if (RTGPROF_LOAD(job->flags) == (caller->flags | RTGPROF_JOB_OPEN) && age <= youngest) {
            innermost = job;
            youngest = age;
        }
    }
    return innermost;
}

RTGPROF_UNPROFILED static void count_run(struct rtgprof_job *job, uint64_t release,
                                         uint64_t response, uintptr_t deadline)
{
    rtgprof_guard guard = rtgprof_mask();
    if (RTGPROF_LOAD(job->flags)) {
        RTGPROF_STORE(job->runs, RTGPROF_LOAD(job->runs) + 1);
        RTGPROF_STORE(job->total, RTGPROF_LOAD(job->total) + response);
        if (response > deadline && RTGPROF_LOAD(job->missed) != UINT32_MAX)
            RTGPROF_STORE(job->missed, RTGPROF_LOAD(job->missed) + 1);
    }
    rtgprof_unmask(guard);

    uintptr_t best = saturate(response);
    guard = rtgprof_mask();
    if (best < RTGPROF_LOAD(job->best))
        RTGPROF_STORE(job->best, best);
    if (RTGPROF_LOAD(job->flags) && response > RTGPROF_LOAD(job->worst)) {
        RTGPROF_STORE(job->worst, response);
        RTGPROF_STORE(job->worst_release, release);
    }
    rtgprof_unmask(guard);
}

RTGPROF_UNPROFILED void profile_job_end(void)
{
    struct caller caller;
    if (!identify(&caller))
        return;
    /* A wake-up inside this run is not the release of the next. */
    if (caller.thread)
        RTGPROF_STORE(caller.thread->ready_at, 0);
    struct rtgprof_job *job = innermost_open_job(&caller);
    if (!job)
        return;
    uint64_t release = RTGPROF_LOAD(job->release);
    uintptr_t deadline = RTGPROF_LOAD(job->deadline);
    if (rtgprof_gate_open(RTGPROF_GATE_COUNT))
        count_run(job, release, caller.now - release, deadline);

    rtgprof_guard guard = rtgprof_mask();
    (void)RTGPROF_REPLACE(job->flags, caller.flags | RTGPROF_JOB_OPEN, caller.flags);
    rtgprof_unmask(guard);
    rtgprof_record(rtgprof_event(RTGPROF_EVENT_JOB_END, (unsigned)(job - rtgprof.jobs)),
                   (uintptr_t)release, saturate(caller.now - release), PROFILE_JOBS);
}

RTGPROF_UNPROFILED uint64_t profile_now(void)
{
    struct caller caller;
    bool on = identify(&caller);
    uint64_t now = on ? rtgprof_ticks_to_us(caller.now) : RTGPROF_NOW_WHILE_OFF();
    RTGPROF_STORE(now_was_unknown, !on && !now);
    return now;
}
