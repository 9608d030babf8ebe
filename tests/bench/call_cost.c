/* call_cost THREADS ROUNDS: prints the nanoseconds of CPU that one call takes. Each round makes 100
 * calls over 100 arcs, which all threads share. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef WITH_RTGPROF
#include <rtgprof/profile.h>
#endif

#define UNPROFILED __attribute__((no_instrument_function))
#define TEN_TIMES(code) code code code code code code code code code code
#define MAX_THREADS 16

__attribute__((noinline)) static void leaf(void)
{
    __asm__ volatile("");
}

UNPROFILED static void *call_leaf(void *rounds)
{
    for (long i = 0; i < *(long *)rounds; i++) {
        TEN_TIMES(TEN_TIMES(leaf();))
    }
    return NULL;
}

UNPROFILED static double process_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MAX_THREADS)
        return 1;
    long rounds = strtol(argv[2], NULL, 10);
#ifdef WITH_RTGPROF
    if (profile_on(NULL, NULL, 4, 10000) != 0)
        return 1;
#endif
    pthread_t threads[MAX_THREADS];
    double start = process_ns();
    for (long i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, call_leaf, &rounds);
    call_leaf(&rounds);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%f\n", (process_ns() - start) / 100 / (double)(rounds * count));
    return 0;
}
