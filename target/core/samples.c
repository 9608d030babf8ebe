/*
 * The table has six levels, from single buckets to wide bins. A sample that finds no record on one
 * level either displaces the weakest there, whose count then moves on in its place, or moves on
 * itself. So detail goes to what is hot, and no count is dropped.
 *
 * A newcomer gets in with a chance of one in the weakest's strength, and inherits that strength as
 * its `standing`. Cold code therefore seldom disturbs the table, and code that turns hot late has
 * time to earn its place.
 */
#include "samples.h"

#include "arcs.h"
#include "control.h"
#include "ring.h"
#include "schedule.h"

#define LEVELS 6

/* Narrow bins keep a hot function apart from its neighbours, and wider ones hold long stretches of
 * hot code. The last level is wide enough to have room for every thread, so that each one's total
 * is right. */
static const struct level {
    rtgprof_count end;   /* one past its last slot */
    uint8_t width_shift; /* of its bins, unless buckets are wider still */
} levels[LEVELS] = {
    {RTGPROF_FINE_SLOTS, 0},
    {RTGPROF_SAMPLE_SLOTS * 14 / 32, 5},
    {RTGPROF_SAMPLE_SLOTS * 21 / 32, 6},
    {RTGPROF_SAMPLE_SLOTS * 25 / 32, 7},
    {RTGPROF_SAMPLE_SLOTS * 29 / 32, 9},
    {RTGPROF_SAMPLE_SLOTS, 18},
};

__attribute__((used)) struct rtgprof_sampler rtgprof_samplers[RTGPROF_CORES];

/* Its low n bits pass through every value in 2^n steps, which paces the detour. */
RTGPROF_INLINE uint32_t next_random(uint32_t *seed)
{
    return *seed = (*seed + 1) * RTGPROF_HASH_MULTIPLIER;
}

/* If this wraps, a huge count gives way and moves to the next level, which loses nothing. */
RTGPROF_INLINE uint32_t strength(const struct rtgprof_sample_record *record)
{
    return record->count + (1U << record->standing) - 1;
}

/* Returns true once `carried` is counted; otherwise leaves in it what must go to the next level. */
RTGPROF_INLINE bool place(struct rtgprof_sample_record *record,
                          struct rtgprof_sample_record *carried, uint32_t random)
{
    struct rtgprof_sample_record *weakest = record;
    uint32_t least = UINT32_MAX;
    for (struct rtgprof_sample_record *end = record + RTGPROF_SAMPLE_WAYS; record < end; record++) {
        if (record->count == 0) {
            weakest = record;
            least = 0;
            break;
        }
        if (record->address == carried->address && record->context == carried->context) {
            if (record->count > UINT32_MAX - carried->count)
                return false;
            RTGPROF_STORE(record->count, record->count + carried->count);
            return true;
        }
        if (strength(record) < least) {
            weakest = record;
            least = strength(record);
        }
    }

    /* A count that moved during a transfer would be sent twice or not at all. */
    if ((weakest->count && RTGPROF_LOAD(rtgprof_live.exports)) ||
        (uint64_t)random * least >> 32 >= carried->count)
        return false;
    struct rtgprof_sample_record displaced = *weakest;
    uint8_t standing = 0;
    while (least >>= 1)
        standing++;
    RTGPROF_STORE(weakest->address, carried->address);
    RTGPROF_STORE(weakest->context, carried->context);
    RTGPROF_STORE(weakest->coarseness, carried->coarseness);
    RTGPROF_STORE(weakest->standing, standing);
    RTGPROF_STORE(weakest->count, carried->count);
    *carried = displaced;
    return displaced.count == 0;
}

RTGPROF_UNPROFILED void rtgprof_samples_add(uintptr_t pc, unsigned context, uint32_t weight)
{
    struct rtgprof_sampler *sampler = &rtgprof_samplers[rtgprof_core()];
    uintptr_t size = RTGPROF_LOAD(sampler->size);
    if (size == 0)
        return;
    struct rtgprof_sample_record carried = {
        .count = weight,
        .context = (uint16_t)context,
        .address = pc == RTGPROF_SAMPLE_KERNEL  ? RTGPROF_SAMPLE_KERNEL
                   : pc - sampler->start < size ? pc & sampler->bucket_mask
                                                : RTGPROF_SAMPLE_OUTSIDE,
    };
    uint32_t random = next_random(&sampler->admission_seed);
    uint32_t first = 0;
    for (const struct level *level = levels; level < levels + LEVELS; first = level++->end) {
        int coarseness = level->width_shift - rtgprof.run.bucket_shift;
        carried.coarseness = coarseness > 0 && carried.address % 2 == 0 ? (uint8_t)coarseness : 0;
        if (carried.coarseness)
            carried.address &= sampler->bucket_mask << carried.coarseness;
        uint32_t home = rtgprof_home(rtgprof_sample_key(carried.address, carried.context),
                                     level->end - first - RTGPROF_SAMPLE_WAYS + 1);
        if (place(sampler->table + first + home, &carried, random))
            return;
        random *= RTGPROF_HASH_MULTIPLIER;
    }
    rtgprof_count_loss(carried.address == RTGPROF_SAMPLE_OUTSIDE ? &rtgprof.losses.outside_samples
                                                                 : &rtgprof.losses.unplaced_samples,
                       carried.count);
}

__attribute__((used)) RTGPROF_UNPROFILED void rtgprof_sample_count(uintptr_t pc, unsigned context)
{
    /* A debugger has emptied the table, so even a tuned handler comes here next. */
    if (RTGPROF_LOAD(rtgprof.run.reset_requested))
        profile_reset();
    rtgprof_samples_add(pc, context, 1);
}

__attribute__((used)) RTGPROF_UNPROFILED void rtgprof_sample_detour(uintptr_t pc,
                                                                    unsigned interrupt)
{
    if (RTGPROF_LOAD(rtgprof.run.state) == RTGPROF_OFF)
        return;
    rtgprof_keep_time();
    if (rtgprof_gate_open(PROFILE_SAMPLES))
        rtgprof_record(rtgprof_event(RTGPROF_EVENT_SAMPLE, (interrupt + 1) & RTGPROF_ARGUMENT_MASK),
                       pc, 0, PROFILE_SAMPLES);
    else
        rtgprof_ring_catch_up();
}

RTGPROF_UNPROFILED uint32_t rtgprof_sample(uintptr_t pc, unsigned interrupt)
{
    struct rtgprof_sampler *sampler = &rtgprof_samplers[rtgprof_core()];
    uint32_t random = next_random(&sampler->seed);
    rtgprof_sample_count(pc, interrupt == RTGPROF_NO_INTERRUPT
                                 ? rtgprof_context(&rtgprof.streams[rtgprof_core()])
                                 : interrupt | RTGPROF_CONTEXT_INTERRUPT);
    if ((random & RTGPROF_LOAD(sampler->detour_mask)) == 0)
        rtgprof_sample_detour(pc, interrupt);
    return RTGPROF_LOAD(sampler->shortest) +
           (uint32_t)((uint64_t)random * RTGPROF_LOAD(sampler->spread) >> 32);
}

RTGPROF_UNPROFILED void rtgprof_samples_configure(uint32_t timer_ticks)
{
    for (unsigned core = 0; core < RTGPROF_CORES; core++) {
        struct rtgprof_sampler *sampler = &rtgprof_samplers[core];
        sampler->multiplier = RTGPROF_HASH_MULTIPLIER;
        /* A spread of one whole interval makes the phase against any tick of that period even. */
        RTGPROF_STORE(sampler->shortest, timer_ticks - timer_ticks / 2);
        RTGPROF_STORE(sampler->spread, timer_ticks | 1);
        sampler->start = rtgprof.run.range_start;
        sampler->bucket_mask = UINTPTR_MAX << rtgprof.run.bucket_shift;
        sampler->table = rtgprof.samples + core * RTGPROF_SAMPLE_SLOTS;
        sampler->homes = RTGPROF_FINE_SLOTS - RTGPROF_SAMPLE_WAYS + 1;
    }
}
