/* A program that does what its standard input says, a line at a time, and answers each with "ok".
 */
#include <pthread.h>
#include <rtgprof/profile.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline))
#define BUSY_THREADS 2
#define CALLS_BETWEEN_NAPS 2000

static atomic_bool busy;
static atomic_ulong calls;
static pthread_t threads[BUSY_THREADS];

SEPARATE static void counted(void)
{
    calls++;
}

/* The naps keep the test cheap, and are too short for a fetch to fit into one. */
static void *call_while_busy(void *unused)
{
    while (busy) {
        for (int i = 0; i < CALLS_BETWEEN_NAPS; i++)
            counted();
        usleep(100);
    }
    return unused;
}

static void set_busy(int wanted)
{
    busy = wanted;
    for (int i = 0; i < BUSY_THREADS; i++) {
        if (wanted)
            pthread_create(&threads[i], NULL, call_while_busy, NULL);
        else
            pthread_join(threads[i], NULL);
    }
}

static void run_jobs(void)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        profile_job_begin(names[i], 1000000);
        profile_job_end();
    }
}

static void obey(const char *command, long count)
{
    static long logged;
    if (strcmp(command, "on") == 0 && profile_on(_stext, _etext, 16, 1000) != 0)
        exit(1);
    if (strcmp(command, "off") == 0)
        profile_off();
    if (strcmp(command, "pause") == 0)
        profile_pause();
    if (strcmp(command, "jobs") == 0)
        run_jobs();
    if (strcmp(command, "start") == 0)
        profile_trace_start();
    if (strcmp(command, "stop") == 0)
        profile_trace_stop();
    if (strcmp(command, "classes") == 0)
        profile_trace_classes((unsigned)count);
    if (strcmp(command, "busy") == 0)
        set_busy(count != 0);
    for (long i = 0; strcmp(command, "call") == 0 && i < count; i++)
        counted();
    for (long i = 0; strcmp(command, "log") == 0 && i < count; i++)
        profile_logf("mark %ld", logged++);
}

int main(void)
{
    for (char line[80]; fgets(line, sizeof line, stdin);) {
        const char *command = strtok(line, " \n");
        const char *count = strtok(NULL, " \n");
        obey(command ? command : "", count ? strtol(count, NULL, 0) : 0);
        printf("ok %lu\n", (unsigned long)calls);
        fflush(stdout);
    }
    return 0;
}
