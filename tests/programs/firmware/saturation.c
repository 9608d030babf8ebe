/* Counts that start just below their limit must stop there. Built with -pg. */
#include "tables.h"
#include "work.h"

#define NEARLY_FULL (UINT32_MAX - 3)

SEPARATE static void popular(void)
{
    spend_us(1000);
}

SEPARATE RTGPROF_UNPROFILED static void call_popular(int times)
{
    while (times--)
        popular();
}

RTGPROF_UNPROFILED static void switch_past_limit(uintptr_t id, const char *name)
{
    rtgprof_thread busy = rtgprof_thread_create(id, name, 1);
    rtgprof_slot(busy)->record.switches = NEARLY_FULL;
    for (int i = 0; i < 10; i++) {
        rtgprof_thread_switch(busy);
        rtgprof_thread_switch(0);
    }
}

RTGPROF_UNPROFILED int main(void)
{
    CHECK(profile_on(_stext, _etext, 64, 200) == 0);
    call_popular(10);
    FOR_EACH_ARC (arc)
        arc->count = arc->count ? NEARLY_FULL : 0;
    fill_arcs();
    rtgprof.losses.calls = NEARLY_FULL;
    for (uint32_t i = 0; rtgprof_sample_at(i); i++) {
        if (rtgprof_sample_at(i)->count > 20)
            rtgprof_sample_at(i)->count = NEARLY_FULL;
    }
    call_popular(10);
    for (int i = 0; i < 10; i++)
        popular();
    switch_past_limit(1, "recorded");
    profile_trace_stop();
    switch_past_limit(2, "unrecorded");
    save_and_exit();
}
