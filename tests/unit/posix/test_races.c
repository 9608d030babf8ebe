/* Every change of state against hooks, samples, new threads and transfers. TSan is the judge of the
 * races; the counts afterwards show that nothing was left broken. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "gmon/crc32.h"
#include "target/core/pool.h"
#include "target/export/export.h"
#include "target/os/posix/calls.h"
#include "tests/unit/harness.h"

#define ROUNDS 30
#define CALLER 0x1000
#define CALLEE 0x2000
#define CALLS 100000

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

static atomic_bool finished;
static atomic_uint whole_files, bad_checksums;
static pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;

static void *use_every_hook(void *unused)
{
    for (uintptr_t i = 0; i < 200; i++) {
        profile_job_begin("job", 1);
        __cyg_profile_func_enter(&shared, &finished);
        rtgprof_lane_call(CALLER + i, CALLEE);
        rtgprof_call(CALLER + i, CALLEE);
        pthread_mutex_lock(&shared);
        profile_logf("%d of %s", (int)i, "many");
        pthread_mutex_unlock(&shared);
        __cyg_profile_func_exit(&shared, &finished);
        profile_job_end();
    }
    return unused;
}

static void *keep_starting_threads(void *unused)
{
    for (pthread_t thread; !finished && !pthread_create(&thread, NULL, use_every_hook, NULL);) {
        use_every_hook(NULL);
        pthread_join(thread, NULL);
        usleep(3000);
    }
    return unused;
}

/* A CRC taken over its own value comes to this. */
#define CRC_RESIDUE 0x2144df1c

static void transfer(enum rtgprof_content content)
{
    struct rtgprof_export file;
    char packet[512];
    uint32_t crc = 0;
    int size = rtgprof_export_open(&file, content, 0) ? (int)sizeof packet : -1;
    while (size == sizeof packet && (size = rtgprof_export_read(&file, packet, size)) >= 0)
        crc = rtgprof_crc32(crc, packet, (size_t)size);
    rtgprof_export_close(&file);
    if (size >= 0 && content != RTGPROF_CONTENT_GMON) {
        whole_files++;
        bad_checksums += crc != CRC_RESIDUE;
    }
}

static void *keep_transferring(void *unused)
{
    for (unsigned turn = 0; !finished; turn++) {
        transfer(turn % 3);
        usleep(1000);
    }
    return unused;
}

static void start(void)
{
    if (profile_on(NULL, NULL, 4, 200) != 0)
        abort();
}

static void *change_state(void *seed)
{
    static void (*const changes[])(void) = {
        start,          start,         profile_off,         profile_pause,
        profile_resume, profile_reset, profile_trace_start, profile_trace_stop,
    };
    for (int round = 0; round < ROUNDS; round++) {
        changes[rand_r(seed) % (sizeof changes / sizeof *changes)]();
        usleep(5000);
    }
    return NULL;
}

static void *count_calls(void *unused)
{
    for (int i = 0; i < CALLS; i++)
        rtgprof_lane_call(CALLER, CALLEE);
    return unused;
}

static void race(const char *sampler)
{
    setenv("PROFILE_TFTP_PORT", "off", 1);
    setenv("PROFILE_SAMPLER", sampler, 1);
    finished = false;
    whole_files = 0;
    start();
    unsigned seeds[] = {1, 2};
    pthread_t hooks, transfers, rival;
    pthread_create(&hooks, NULL, keep_starting_threads, NULL);
    pthread_create(&transfers, NULL, keep_transferring, NULL);
    pthread_create(&rival, NULL, change_state, &seeds[0]);
    change_state(&seeds[1]);
    pthread_join(rival, NULL);
    finished = true;
    pthread_join(hooks, NULL);
    pthread_join(transfers, NULL);

    start();
    pthread_create(&rival, NULL, count_calls, NULL);
    count_calls(NULL);
    pthread_join(rival, NULL);
    transfer(RTGPROF_CONTENT_SNAPSHOT);
    uint64_t calls = 0;
    RTGPROF_FOR_EACH (struct rtgprof_arc_record, arc, RTGPROF_SECTION_ARCS)
        calls += (uint32_t)RTGPROF_LOAD(arc->count);
    CU_ASSERT_EQUAL(calls, 2 * CALLS);
    CU_ASSERT(whole_files > 0);
    CU_ASSERT_EQUAL(bad_checksums, 0);
    CU_ASSERT_EQUAL(RTGPROF_LOAD(rtgprof_live.exports), 0);
    profile_off();
}

TEST(state_changes_race_with_the_kernel_s_sampler)
{
    race("auto");
}

TEST(state_changes_race_with_timers)
{
    race("timers");
}
