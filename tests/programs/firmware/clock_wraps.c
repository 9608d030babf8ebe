/* Three threads' turns, in known numbers of instructions. At 1024 ns an instruction the clock wraps
 * every 168 million, and one turn is longer than that. */
#include "mps2.h"
#include "work.h"

#define ROUNDS 2000

int main(void)
{
    rtgprof_thread brief = rtgprof_thread_create(1, "brief", 1);
    rtgprof_thread steady = rtgprof_thread_create(2, "steady", 1);
    rtgprof_thread marathon = rtgprof_thread_create(3, "marathon", 1);
    MPS2_COUNTER = UINT32_MAX - 5 * MPS2_HZ;
    CHECK(profile_on(_stext, _etext, 4, 100000) == 0);
    profile_trace_classes(0);
    rtgprof_thread_switch(marathon);
    spend(180000000);
    for (int round = 0; round < ROUNDS; round++) {
        rtgprof_thread_switch(brief);
        spend(30000);
        rtgprof_thread_switch(steady);
        spend(48000);
    }
    save_and_exit();
}
