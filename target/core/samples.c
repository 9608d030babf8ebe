#include "samples.h"

typedef uint32_t __attribute__((may_alias)) any_word;

struct rtgprof_sample_table rtgprof_sample_tables[RTGPROF_CORES];

RTGPROF_RARE void rtgprof_count_special(enum rtgprof_special_sample address, unsigned context)
{
    const struct rtgprof_sample_table *table = &rtgprof_sample_tables[rtgprof_core()];
    if (RTGPROF_LOAD(table->size))
        rtgprof_count_in_table(table, address, context, 0);
    else if (table->shrinking && rtgprof_gate_open(RTGPROF_GATE_TABLES))
        rtgprof_count_loss(&rtgprof.losses.unplaced_samples, 1);
}

RTGPROF_INLINE void add_to(struct rtgprof_sample_record *weakest, uintptr_t key, unsigned context,
                           unsigned cell)
{
    rtgprof_sample_tables[rtgprof_core()].usual_weakest = weakest->count;
    uint32_t count = weakest->count + 1;
    if (!count) {
        rtgprof_count_loss(&rtgprof.losses.unplaced_samples, 1);
        return;
    }
    /* A sampler has just drawn its next interval, which has nothing to do with this sample. */
    uint32_t *seed = &rtgprof_sample_tables[rtgprof_core()].seed;
    if ((uint64_t)(RTGPROF_OWNS_CORES ? *seed : rtgprof_random(seed)) * count >> 32 == 0) {
        /* While its count is 0, nobody reads a record that is half old and half new. */
        RTGPROF_STORE(weakest->count, 0);
        __atomic_signal_fence(__ATOMIC_RELEASE);
        RTGPROF_STORE(weakest->address, key);
        RTGPROF_STORE(weakest->context, (uint16_t)context);
        RTGPROF_STORE(weakest->halvings, 0);
        RTGPROF_STORE(weakest->heir, (uint8_t)cell);
        for (unsigned pair = 0; pair < RTGPROF_SAMPLE_CELLS; pair += 2)
            RTGPROF_STORE(*(any_word *)&weakest->cells[pair], 0);
        RTGPROF_STORE(weakest->cells[cell], 1);
        __atomic_signal_fence(__ATOMIC_RELEASE);
    }
    RTGPROF_STORE(weakest->count, count);
}

RTGPROF_RARE static void try_second_set(struct rtgprof_sample_record *weakest, uintptr_t key,
                                        unsigned context, unsigned cell)
{
    struct rtgprof_sample_set *set =
        rtgprof_set_of(&rtgprof_sample_tables[rtgprof_core()], ~key * 3, context);
    if (rtgprof_count_in_set(set, key, context, cell))
        return;
    struct rtgprof_sample_record *other = rtgprof_weakest(set);
    add_to(other->count < weakest->count ? other : weakest, key, context, cell);
}

RTGPROF_RARE void rtgprof_sample_new(struct rtgprof_sample_set *set, uintptr_t key,
                                     unsigned context, unsigned cell)
{
    struct rtgprof_sample_record *weakest = rtgprof_weakest(set);
    if (weakest->count / 2 > rtgprof_sample_tables[rtgprof_core()].usual_weakest)
        try_second_set(weakest, key, context, cell);
    else
        add_to(weakest, key, context, cell);
}

/* Once a cell has been full, only some of the samples go into the cells. Which ones does not depend
 * on where they fell, so the cells keep their proportions. */
RTGPROF_RARE void rtgprof_sample_thinly(struct rtgprof_sample_record *record, unsigned cell)
{
    uint32_t count = record->count + 1;
    if (!count) {
        rtgprof_count_loss(&rtgprof.losses.unplaced_samples, 1);
        return;
    }
    RTGPROF_STORE(record->count, count);
    if (count % (1U << record->halvings))
        return;
    if (record->cells[cell] == UINT16_MAX) {
        /* Rounding up leaves the evidence of a place that was sampled once. */
        for (unsigned each = 0; each < RTGPROF_SAMPLE_CELLS; each++)
            RTGPROF_STORE(record->cells[each], (uint16_t)((record->cells[each] + 1U) / 2));
        RTGPROF_STORE(record->halvings, (uint8_t)(record->halvings + 1));
        RTGPROF_STORE(record->heir, (uint8_t)cell);
    } else {
        RTGPROF_STORE(record->cells[cell], (uint16_t)(record->cells[cell] + 1));
    }
}
