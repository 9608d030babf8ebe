/* Instructions in 1000 calls of tests/support/arc_workload.py. Run with and without its -pg. */
#include "stopwatch.h"

#define CALLS 1000
#define WORKLOAD_ARCS 500
#define CROWDING_ARCS 20000

void hot(int times);
void many(int times);

/* The dearest call over several tables that other arcs have filled, so that it finds no room. */
static uint32_t cost_with_table_full(void)
{
    uint32_t worst = 0;
    for (uintptr_t stride = 2; stride <= 8; stride += 2) {
        profile_reset();
        for (uintptr_t arc = 0; arc < CROWDING_ARCS; arc++)
            rtgprof_call((uintptr_t)many + arc / 100 * stride,
                         (uintptr_t)_stext + arc % 100 * stride);
        uint32_t cost = cost_of(hot, CALLS);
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
    board_save_snapshot("snapshot");
    board_print_value("call_worst", cost_with_table_full());
    return 0;
}
