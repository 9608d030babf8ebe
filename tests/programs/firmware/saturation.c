/* Counts that start just below their limit must stop there. Built with -pg. */
#include "../../../target/core/arcs.h"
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

/* A switch takes one path with the ring open, and another with it closed. */
RTGPROF_UNPROFILED static void switch_past_limit(uintptr_t id, const char *name)
{
    rtgprof_thread busy = rtgprof_thread_create(id, name, 1);
    rtgprof.threads[busy].switches = NEARLY_FULL;
    for (int i = 0; i < 10; i++) {
        rtgprof_thread_switch(busy);
        rtgprof_thread_switch(0);
    }
}

RTGPROF_UNPROFILED int main(void)
{
    CHECK(profile_on(_stext, _etext, 64, 200) == 0);
    call_popular(10);
    for (unsigned i = 0; i < RTGPROF_ARC_SLOTS; i++) {
        if (rtgprof.arcs[i].count)
            rtgprof.arcs[i].count = NEARLY_FULL;
        else
            rtgprof.arcs[i].caller = rtgprof.arcs[i].callee = 2;
    }
    rtgprof.losses.calls = NEARLY_FULL;
    for (unsigned i = 0; i < RTGPROF_SAMPLE_SLOTS; i++) {
        if (rtgprof.samples[i].count > 20)
            rtgprof.samples[i].count = NEARLY_FULL;
    }
    call_popular(10);
    for (int i = 0; i < 10; i++)
        popular();
    switch_past_limit(1, "recorded");
    profile_trace_stop();
    switch_past_limit(2, "unrecorded");
    save_and_exit();
}
