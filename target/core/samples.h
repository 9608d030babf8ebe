/*
 * PC samples by address and context, in a table whose size does not depend on the code's.
 *
 * A record covers a few bytes of code, with a count for each place where an instruction can start.
 * A sample that finds no record is added to the weakest of its set, and takes that record over with
 * a chance of one in its count (Ting's "unbiased space saving"). So the total is exact, each
 * function's sum is right on average, and no address is made up. Where even the weakest of a set is
 * hot, the sample goes to a second set, since blurring two hot records would cost the most.
 */
#ifndef RTGPROF_CORE_SAMPLES_H
#define RTGPROF_CORE_SAMPLES_H

#include "state.h"

/* An x86 instruction may start at any byte. */
#ifndef RTGPROF_CELL_BYTES
#if defined(__i386__) || defined(__x86_64__)
#define RTGPROF_CELL_BYTES 1
#else
#define RTGPROF_CELL_BYTES 2
#endif
#endif
#define RTGPROF_KEY_BYTES (RTGPROF_SAMPLE_CELLS * RTGPROF_CELL_BYTES)
#define RTGPROF_SAMPLE_WAYS 4 /* the searches below are written out for four */

struct rtgprof_sample_set {
    struct rtgprof_sample_record ways[RTGPROF_SAMPLE_WAYS];
};

/* A core's part of the table. Its sets lie downwards from `top`, between those of the other cores.
 * It has one writer: the core's sampler, or a port's thread inside rtgprof_control_enter(). */
struct rtgprof_sample_table {
    uintptr_t start;
    uintptr_t size; /* of the profiled range; 0 unless samples are being counted */
    /* A hash gives a number below a power of two. One that is not below `sets` loses its top bit,
     * so giving up the last set moves only that set's records. */
    uint32_t hash_mask;
    uint32_t sets;
    struct rtgprof_sample_set *top;
    uint32_t usual_weakest; /* the count that the last sample without a record was added to */
    uint32_t shrinking;     /* a thread is moving its records */

    /* The sampler's own, kept here so that one address reaches all that a sample needs. */
    uint32_t seed;
    uint32_t shortest; /* timer ticks; the interval is this plus a random part of `spread` */
    uint32_t spread;
    uint32_t timer_ticks;
    uint32_t until_chores;
};

extern struct rtgprof_sample_table rtgprof_sample_tables[RTGPROF_CORES];

RTGPROF_INLINE uint32_t rtgprof_random(uint32_t *seed)
{
    return *seed = (*seed + 1) * RTGPROF_HASH_MULTIPLIER;
}

RTGPROF_INLINE struct rtgprof_sample_set *rtgprof_set_of(const struct rtgprof_sample_table *table,
                                                         uintptr_t key, unsigned context)
{
    uint32_t hash = ((uint32_t)key + (context << 20)) * RTGPROF_HASH_MULTIPLIER;
    uint32_t mask, sets;
    RTGPROF_LOAD_PAIR(mask, sets, table->hash_mask, table->sets);
    uint32_t index = hash >> 16 & mask;
    if (index >= sets)
        index &= mask >> 1;
    return table->top - (size_t)index * RTGPROF_CORES;
}

RTGPROF_INLINE struct rtgprof_sample_record *rtgprof_weakest(struct rtgprof_sample_set *set)
{
    struct rtgprof_sample_record *ways = set->ways;
    uint32_t a = ways[0].count, b = ways[1].count, c = ways[2].count, d = ways[3].count;
    if (b < a)
        return d < c ? (d < b ? &ways[3] : &ways[1]) : (c < b ? &ways[2] : &ways[1]);
    return d < c ? (d < a ? &ways[3] : &ways[0]) : (c < a ? &ways[2] : &ways[0]);
}

/* Counts a sample under one of the format's special addresses. */
void rtgprof_count_special(enum rtgprof_special_sample address, unsigned context);

/* For a sample that has no record, and for one whose record has had a full cell. */
void rtgprof_sample_new(struct rtgprof_sample_set *set, uintptr_t key, unsigned context,
                        unsigned cell);
void rtgprof_sample_thinly(struct rtgprof_sample_record *record, unsigned cell);

RTGPROF_INLINE bool rtgprof_is_for(const struct rtgprof_sample_record *record, uintptr_t key,
                                   unsigned context)
{
    return RTGPROF_LOAD(record->address) == key && RTGPROF_LOAD(record->context) == context;
}

/* False if the set has no record for the sample. */
RTGPROF_INLINE bool rtgprof_count_in_set(struct rtgprof_sample_set *set, uintptr_t key,
                                         unsigned context, unsigned cell)
{
    struct rtgprof_sample_record *record = set->ways;
    if (!rtgprof_is_for(record, key, context) && !rtgprof_is_for(++record, key, context) &&
        !rtgprof_is_for(++record, key, context) && !rtgprof_is_for(++record, key, context))
        return false;
    uint32_t count = record->count + 1, in_cell = record->cells[cell] + 1U;
    if (RTGPROF_LIKELY(count && !(in_cell >> 16 | record->halvings))) {
        RTGPROF_STORE(record->count, count);
        RTGPROF_STORE(record->cells[cell], (uint16_t)in_cell);
    } else {
        rtgprof_sample_thinly(record, cell);
    }
    return true;
}

RTGPROF_INLINE void rtgprof_count_in_table(const struct rtgprof_sample_table *table, uintptr_t key,
                                           unsigned context, unsigned cell)
{
    struct rtgprof_sample_set *set = rtgprof_set_of(table, key, context);
    if (!rtgprof_count_in_set(set, key, context, cell))
        rtgprof_sample_new(set, key, context, cell);
}

RTGPROF_INLINE void rtgprof_count_sample(uintptr_t pc, unsigned context)
{
    const struct rtgprof_sample_table *table = &rtgprof_sample_tables[rtgprof_core()];
    if (RTGPROF_LIKELY(pc - table->start < RTGPROF_LOAD(table->size)))
        rtgprof_count_in_table(table, pc / RTGPROF_KEY_BYTES * RTGPROF_KEY_BYTES, context,
                               pc % RTGPROF_KEY_BYTES / RTGPROF_CELL_BYTES);
    else
        rtgprof_count_special(RTGPROF_SAMPLE_OUTSIDE, context);
}

/*
 * sample_room.c
 */

/* Opens or shuts the table, as the gates say. */
void rtgprof_samples_follow(void);

/* Gives the table its share of the pool. The gates are shut, and the table will be cleared. */
void rtgprof_samples_take_share(void);

/* Every core's sets in turn. NULL after the last. */
struct rtgprof_sample_set *rtgprof_sample_set_at(uint32_t index);

/* For the sampler: gives up one set if the ring has too little. True if it did. */
bool rtgprof_samples_yield_step(void);

/* Gives up a page at once, if the caller can be sure that it has not interrupted the sampler. */
void rtgprof_samples_yield_now(void);

#endif
