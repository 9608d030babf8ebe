/* The clock of traced calls against CLOCK_MONOTONIC. */
#include <signal.h>
#include <sys/time.h>

#include "target/os/posix/port.h"
#include "target/os/posix/primitives.h"
#include "tests/unit/harness.h"

#define READINGS 200000
#define TOLERANCE_NS 1000

static unsigned count_strays(int readings_per_anchor)
{
    unsigned strays = 0;
    for (int i = 0; i < READINGS; i++) {
        if (i % readings_per_anchor == 0)
            rtgprof_call_clock_anchor();
        uintptr_t before = rtgprof_monotonic(), reading = rtgprof_call_clock(0);
        strays += reading + TOLERANCE_NS < before || reading > rtgprof_monotonic() + TOLERANCE_NS;
    }
    return strays;
}

TEST(each_reading_lies_between_two_true_ones)
{
    rtgprof_call_clock_calibrate();
    CU_ASSERT_EQUAL(count_strays(READINGS), 0);
}

static void hold_up(int number)
{
    (void)number;
    for (uintptr_t end = rtgprof_monotonic() + 5 * (uintptr_t)TOLERANCE_NS;
         rtgprof_monotonic() < end;)
        continue;
}

TEST(an_interrupted_anchor_misleads_no_reading)
{
    rtgprof_call_clock_calibrate();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = hold_up, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 100}, {.tv_usec = 100}}, NULL);
    CU_ASSERT_EQUAL(count_strays(4), 0);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

TEST(a_thread_s_time_never_goes_back)
{
    uintptr_t ahead = rtgprof_monotonic() + 3600000000000;
    CU_ASSERT_EQUAL(rtgprof_call_clock(ahead), ahead);
    CU_ASSERT_EQUAL(rtgprof_clock(), ahead);
    rtgprof_self.call_time = 0;
}
