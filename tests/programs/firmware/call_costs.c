/* Instructions in 1000 calls of tests/support/arc_workload.py. Run with and without its -pg. */
#include "../../../target/core/arcs.h"
#include "stopwatch.h"

#define CALLS 1000
#define WORKLOAD_ARCS 500

void hot(int times);
void many(int times);

static struct rtgprof_arc *first_arc(void)
{
    struct rtgprof_arc *slot = rtgprof.arcs;
    while (slot < rtgprof.arcs + RTGPROF_ARC_SLOTS - RTGPROF_ARC_PROBES && !slot->caller)
        slot++;
    return slot;
}

/* The dearest of: the arc lost or in the last place searched, among arcs that share either end. */
static uint32_t cost_with_table_full(void)
{
    profile_reset();
    hot(1);
    struct rtgprof_arc *home = first_arc();
    const struct rtgprof_arc arc = *home;
    uint32_t worst = 0;
    for (unsigned layout = 0; layout < 4; layout++) {
        for (unsigned i = 0; i < RTGPROF_ARC_SLOTS; i++) {
            rtgprof.arcs[i] = arc;
            *(layout & 1 ? &rtgprof.arcs[i].caller : &rtgprof.arcs[i].callee) += 2 + 2 * i;
        }
        if (layout & 2)
            home[RTGPROF_ARC_PROBES - 1] = arc;
        rtgprof.losses.calls = 0;
        uint32_t cost = cost_of(hot, CALLS);
        CHECK(rtgprof.losses.calls == (arc.count && !(layout & 2) ? 3 * CALLS + 1 : 0));
        worst = cost > worst ? cost : worst;
    }
    return worst;
}

int main(void)
{
    board_print_value("call_off", cost_of(hot, CALLS));
    start_without_timer();
    board_print_value("call_hot", cost_of(hot, CALLS));
    board_print_value("call_500_arcs", cost_of(many, CALLS / WORKLOAD_ARCS));
    CHECK(rtgprof.losses.calls == 0);
    board_print_value("call_worst", cost_with_table_full());
    return 0;
}
