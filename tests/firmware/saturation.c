/* Counts that start just below their limit must stop there. Built with -pg. */
#include "../../target/core/arcs.h"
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
    save_and_exit();
}
