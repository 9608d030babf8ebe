/*
 * Frees the slots of threads that have ended, when there are too many. Those that ran least are
 * folded into an heir: a namesake that has also ended, or else the shared slot. Totals, samples and
 * jobs all move there. The sampler does this a little at a time.
 */
#include "jobs.h"
#include "pool.h"
#include "samples.h"
#include "schedule.h"
#include "threads.h"

#define SETS_IN_A_STEP 4

/* For a port that keeps figures of its own for each slot. */
#ifndef RTGPROF_FOLD_PORT
#define RTGPROF_FOLD_PORT(from, to) ((void)0)
#endif

/* rtgprof_live.folding is 0, or one of these; above the last it counts sets of samples. */
enum {
    CHOOSING = 1,
    FREEING,
    MOVING_SAMPLES
};

RTGPROF_INLINE uint32_t flags_of(rtgprof_thread thread)
{
    return RTGPROF_LOAD(rtgprof_slot(thread)->record.flags);
}

RTGPROF_INLINE bool may_be_chosen(rtgprof_thread thread)
{
    return (flags_of(thread) & (RTGPROF_THREAD_GONE | RTGPROF_THREAD_FOLDING)) ==
           RTGPROF_THREAD_GONE;
}

/* Follows the chain, since an heir may have been chosen later itself. */
RTGPROF_UNPROFILED static unsigned heir_of(unsigned context)
{
    while (context < RTGPROF_THREAD_SLOTS && (flags_of(context) & RTGPROF_THREAD_FOLDING))
        context = flags_of(context) >> RTGPROF_HEIR_SHIFT;
    return context;
}

/* False once few enough are left. */
RTGPROF_INLINE bool choose_one(uint32_t kept)
{
    rtgprof_thread least = RTGPROF_NO_THREAD, heir = RTGPROF_OTHER_THREADS;
    uint32_t left = 0;
    RTGPROF_FOR_EACH_THREAD (thread) {
        if (!may_be_chosen(thread) || rtgprof_thread_is_current(thread))
            continue;
        left++;
        if (!least || rtgprof_slot(thread)->record.running < rtgprof_slot(least)->record.running)
            least = thread;
    }
    if (left <= kept)
        return false;
    RTGPROF_FOR_EACH_THREAD (thread) {
        if (thread != least && may_be_chosen(thread) &&
            rtgprof_same_name(rtgprof_slot(thread), rtgprof_slot(least)->name))
            heir = thread;
    }
    uint32_t flags = flags_of(least);
    if (flags & RTGPROF_THREAD_GONE)
        rtgprof_replace(&rtgprof_slot(least)->record.flags, flags,
                        flags | RTGPROF_THREAD_FOLDING | heir << RTGPROF_HEIR_SHIFT);
    return true;
}

/* False after the last set. */
RTGPROF_INLINE bool move_samples(uint32_t first)
{
    for (uint32_t index = first; index < first + SETS_IN_A_STEP; index++) {
        struct rtgprof_sample_set *set = rtgprof_sample_set_at(index);
        if (!set)
            return false;
        for (struct rtgprof_sample_record *record = set->ways;
             record < set->ways + RTGPROF_SAMPLE_WAYS; record++) {
            if (RTGPROF_LOAD(record->count))
                RTGPROF_STORE(record->context, (uint16_t)heir_of(RTGPROF_LOAD(record->context)));
        }
    }
    return true;
}

RTGPROF_INLINE void fold(rtgprof_thread thread, rtgprof_thread heir)
{
    struct rtgprof_thread_record *from = &rtgprof_slot(thread)->record;
    struct rtgprof_thread_record *to = &rtgprof_slot(heir)->record;
    RTGPROF_FOLD_PORT(thread, heir);
    RTGPROF_FOR_EACH (struct rtgprof_job, job, RTGPROF_SECTION_JOBS) {
        if (rtgprof_job_context(job) == thread)
            rtgprof_job_bequeath(job, heir);
    }
    if (heir == RTGPROF_OTHER_THREADS)
        rtgprof_count_loss(&rtgprof.losses.ended_threads, 1);
    rtgprof_count_loss(&to->switches, from->switches);
    rtgprof_guard guard = rtgprof_mask();
    RTGPROF_STORE(to->running, to->running + from->running);
    RTGPROF_STORE(from->running, 0);
    rtgprof_unmask(guard);
    RTGPROF_STORE(from->born, rtgprof_keep_time());
    rtgprof_slot_free(thread);
}

/* False if none was left. A slot stays until no chain leads through it. */
RTGPROF_INLINE bool free_one(void)
{
    rtgprof_thread least = RTGPROF_NO_THREAD;
    RTGPROF_FOR_EACH_THREAD (thread) {
        if (!(flags_of(thread) & RTGPROF_THREAD_FOLDING))
            continue;
        rtgprof_change_bits(&rtgprof_slot(thread)->record.flags, UINT16_MAX,
                            heir_of(thread) << RTGPROF_HEIR_SHIFT);
        least = thread;
    }
    if (least)
        fold(least, heir_of(least));
    return least;
}

RTGPROF_UNPROFILED bool rtgprof_fold_step(uint32_t kept)
{
    uint32_t *step = &rtgprof_live.folding;
    if (!*step && RTGPROF_LOAD(rtgprof_live.ended_threads) > kept)
        *step = CHOOSING;
    /* A transfer would send the totals of one thread twice, or not at all. */
    if (!*step || RTGPROF_LOAD(rtgprof_live.exports))
        return false;
    if (*step == CHOOSING)
        *step = choose_one(kept - kept / 4) ? CHOOSING : MOVING_SAMPLES;
    else if (*step == FREEING)
        *step = free_one() ? FREEING : 0;
    else
        *step = move_samples(*step - MOVING_SAMPLES) ? *step + SETS_IN_A_STEP : FREEING;
    return *step;
}
