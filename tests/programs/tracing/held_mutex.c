/* The last of five runs of a job waits for a mutex, whose holder works for 100 ms more. */
#define _GNU_SOURCE
#include <pthread.h>
#include <rtgprof/profile.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#define RUNS 5

static pthread_mutex_t bus = PTHREAD_MUTEX_INITIALIZER;
static sem_t held;

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

__attribute__((noinline)) static void write_log(void)
{
    for (double end = cpu_seconds() + 0.1; cpu_seconds() < end;) {
        for (volatile int i = 0; i < 100000; i++)
            continue;
    }
}

static void *logger(void *unused)
{
    pthread_setname_np(pthread_self(), "logger");
    pthread_mutex_lock(&bus);
    sem_post(&held);
    /* glibc's lock word is 2 once another thread waits. */
    while (__atomic_load_n(&bus.__data.__lock, __ATOMIC_RELAXED) != 2)
        usleep(100);
    write_log();
    pthread_mutex_unlock(&bus);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (sem_init(&held, 0, 0) || profile_on(NULL, NULL, 4, 1000))
        return 1;
    for (int run = 1; run <= RUNS; run++) {
        if (run == RUNS && (pthread_create(&thread, NULL, logger, NULL) || sem_wait(&held)))
            return 1;
        profile_job_begin("loop", 20000);
        pthread_mutex_lock(&bus);
        pthread_mutex_unlock(&bus);
        profile_job_end();
    }
    return pthread_join(thread, NULL);
}
