/* Ten threads, then as many as fill the RAM, then six more. Thread n of the sixteen runs for n
 * tenths of a millisecond a turn. */
#include "work.h"

#define THREADS 16
#define TURNS 100

SEPARATE static void work(unsigned tenths)
{
    spend(tenths * (uint32_t)INSTRUCTIONS_IN_US(200) / 2 & ~1U);
}

int main(void)
{
    rtgprof_thread threads[THREADS];
    for (unsigned n = 1; n <= THREADS; n++) {
        const char name[] = {(char)('a' + n - 1), 0};
        while (n == 11 && rtgprof_thread_create(100, "filler", 1) != RTGPROF_OTHER_THREADS)
            continue;
        threads[n - 1] = rtgprof_thread_create(n, name, 1);
    }
    /* Threads that were turned away before profile_on() still count. */
    CHECK(profile_on(_stext, _etext, 4, 1000) == 0);
    for (unsigned turn = 0; turn < TURNS; turn++) {
        for (unsigned n = 1; n <= THREADS; n++) {
            rtgprof_thread_switch(threads[n - 1]);
            work(n);
        }
    }
    /* None of this may touch another thread, or the entry that the six share. */
    rtgprof_thread_name(threads[THREADS - 1], "renamed");
    rtgprof_thread_idle(threads[THREADS - 1]);
    rtgprof_thread_exit(threads[THREADS - 1]);
    save_and_exit();
}
