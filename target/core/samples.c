#include "samples.h"

#define MOST_OWN_SETS 4

struct rtgprof_sample_table rtgprof_sample_tables[RTGPROF_CORES];

RTGPROF_RARE struct rtgprof_sample_record *
rtgprof_sample_further(uintptr_t pc, unsigned context, struct rtgprof_sample_record *own,
                       struct rtgprof_sample_record *weakest)
{
    uint32_t key = rtgprof_own_key(pc, context);
    for (int left = MOST_OWN_SETS;;) {
        weakest = rtgprof_weaker(weakest, rtgprof_weaker(own, own + 1));
        if (!rtgprof_is_crowded(weakest) || !--left)
            return rtgprof_lend_to(weakest);
        own = rtgprof_set_of(&rtgprof_sample_tables[rtgprof_core()], rtgprof_random(&key))->ways;
        if (rtgprof_is_for(own, pc, context))
            return own;
        if (rtgprof_is_for(own + 1, pc, context))
            return own + 1;
    }
}

/* One stray in `count` wins its record, and so stands for that many. */
RTGPROF_INLINE void count_strays(uint32_t count)
{
    struct rtgprof_sample_table *table = &rtgprof_sample_tables[rtgprof_core()];
    uint32_t sets = table->sets * RTGPROF_CORES;
    table->strays += count * RTGPROF_SHARING_RATE;
    if (table->strays >= sets) {
        rtgprof_count_loss(&rtgprof.losses.sharing_limit, table->strays / sets);
        table->strays %= sets;
    }
}

RTGPROF_RARE void rtgprof_sample_take_over(struct rtgprof_sample_record *record, uintptr_t pc,
                                           unsigned context, uint32_t count)
{
    if (!count) {
        rtgprof_count_loss(&rtgprof.losses.unplaced_samples, 1);
        return;
    }
    if (count > 1 && !rtgprof_accepts(record, pc, context)) {
        rtgprof_set_borrowed(record, count);
        count_strays(count);
    }
    /* While its count is 0, nobody reads a record that is half old and half new. */
    RTGPROF_STORE(record->count, 0);
    __atomic_signal_fence(__ATOMIC_RELEASE);
    RTGPROF_STORE(record->address, pc);
    RTGPROF_STORE(record->context, (uint16_t)context);
    __atomic_signal_fence(__ATOMIC_RELEASE);
    RTGPROF_STORE(record->count, count);
}
