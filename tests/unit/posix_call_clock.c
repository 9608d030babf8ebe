/* The clock of traced calls against CLOCK_MONOTONIC. */
#include "target/os/posix/port.h"
#include "target/os/posix/primitives.h"
#include "tests/unit/harness.h"

#define READINGS 200000
#define TOLERANCE_NS 1000

TEST(each_reading_lies_between_two_true_ones)
{
    rtgprof_call_clock_calibrate();
    unsigned strays = 0;
    for (int i = 0; i < READINGS; i++) {
        uintptr_t before = rtgprof_monotonic(), reading = rtgprof_call_clock(0);
        strays += reading + TOLERANCE_NS < before || reading > rtgprof_monotonic() + TOLERANCE_NS;
    }
    CU_ASSERT_EQUAL(strays, 0);
}

TEST(a_thread_s_time_never_goes_back)
{
    uintptr_t ahead = rtgprof_monotonic() + 3600000000000;
    CU_ASSERT_EQUAL(rtgprof_call_clock(ahead), ahead);
    CU_ASSERT_EQUAL(rtgprof_clock(), ahead);
    rtgprof_self.call_time = 0;
}
