/* Compresses and checks made-up log files on three threads, for as many seconds as it is told. */
#define _GNU_SOURCE
#include <pthread.h>
#include <rtgprof/profile.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define LOG_BYTES (256 * 1024)
#define STEP __attribute__((noinline)) static

struct worker {
    const char *name;
    int level;
    unsigned pause_us;
    unsigned seed;
    pthread_t thread;
    Bytef log[LOG_BYTES], packed[2 * LOG_BYTES], unpacked[LOG_BYTES];
};

static atomic_bool finished;
static pthread_mutex_t totals_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long long bytes_in, bytes_out;

STEP void write_log(struct worker *worker)
{
    static const char *const words[] = {"pump ", "valve ", "open ", "closed ",
                                        "at ",   "high ",  "low ",  "pressure\n"};
    for (size_t at = 0; at < LOG_BYTES;) {
        worker->seed = worker->seed * 1103515245 + 12345;
        for (const char *letter = words[worker->seed >> 29]; *letter && at < LOG_BYTES; letter++)
            worker->log[at++] = (Bytef)*letter;
    }
}

STEP uLong pack_log(struct worker *worker)
{
    uLong size = sizeof worker->packed;
    if (compress2(worker->packed, &size, worker->log, LOG_BYTES, worker->level) != Z_OK)
        abort();
    return size;
}

STEP void check_log(struct worker *worker, uLong packed_size)
{
    uLong size = LOG_BYTES;
    if (uncompress(worker->unpacked, &size, worker->packed, packed_size) != Z_OK ||
        memcmp(worker->unpacked, worker->log, LOG_BYTES) != 0)
        abort();
}

STEP void add_to_totals(uLong packed_size)
{
    pthread_mutex_lock(&totals_lock);
    bytes_in += LOG_BYTES;
    bytes_out += packed_size;
    pthread_mutex_unlock(&totals_lock);
}

static void *archive_logs(void *argument)
{
    struct worker *worker = argument;
    pthread_setname_np(pthread_self(), worker->name);
    while (!finished) {
        write_log(worker);
        uLong packed_size = pack_log(worker);
        check_log(worker, packed_size);
        add_to_totals(packed_size);
        usleep(worker->pause_us);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (profile_on(_stext, _etext, 16, 3500) != 0)
        fputs("running without the profiler\n", stderr);

    static struct worker workers[3];
    static const char *const names[] = {"thorough", "balanced", "occasional"};
    for (unsigned i = 0; i < 3; i++) {
        workers[i].name = names[i];
        workers[i].level = i == 0 ? Z_BEST_COMPRESSION : Z_DEFAULT_COMPRESSION;
        workers[i].pause_us = 1000 + i * i * 20000;
        if (pthread_create(&workers[i].thread, NULL, archive_logs, &workers[i]) != 0)
            return 1;
    }
    sleep(argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 60);
    finished = 1;
    for (unsigned i = 0; i < 3; i++)
        pthread_join(workers[i].thread, NULL);
    printf("packed %llu bytes into %llu\n", bytes_in, bytes_out);
    return 0;
}
