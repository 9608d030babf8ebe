/* Work of a known size in CPU time, for the programs that tests/system/posix profiles. */
#ifndef TESTS_POSIX_WORK_H
#define TESTS_POSIX_WORK_H

#include <pthread.h>
#include <rtgprof/profile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline, used))
#define INLINE static inline __attribute__((always_inline, no_instrument_function))
#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(3)))

INLINE double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

INLINE void spin(long rounds)
{
    for (volatile long i = 0; i < rounds; i++)
        continue;
}

/* Returns how long it really took. It seldom reads the CPU clock: on a busy machine that call ends
 * the thread's turn just before the tick on which timers fire. */
INLINE double burn(double seconds)
{
    double start = seconds_of(CLOCK_THREAD_CPUTIME_ID), spent;
    while ((spent = seconds_of(CLOCK_THREAD_CPUTIME_ID) - start) < seconds) {
        for (double end = seconds_of(CLOCK_MONOTONIC) + seconds - spent;
             seconds_of(CLOCK_MONOTONIC) < end;)
            spin(50000);
    }
    return spent;
}

INLINE pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

INLINE void start_profile(void)
{
    REQUIRE(profile_on(NULL, NULL, 2, 1000) == 0);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* The list ends with a NULL name. */
INLINE int run_scenario(const struct scenario *scenario, const char *name)
{
    while (scenario->name && (!name || strcmp(scenario->name, name) != 0))
        scenario++;
    REQUIRE(scenario->name);
    scenario->run();
    return 0;
}

#endif
