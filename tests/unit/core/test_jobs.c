#include "machine.h"

static void run_job(uintptr_t response)
{
    profile_job_begin("control", 100);
    for (uintptr_t elapsed = 0; elapsed < response; elapsed += 10) {
        machine_time += 10;
        rtgprof_mutex_take((void *)0x100);
    }
    profile_job_end();
    machine_time += 500;
}

static const struct job *only_job(const struct capture *capture)
{
    CU_ASSERT_EQUAL_FATAL(capture->jobs->len, 1);
    return &g_array_index(capture->jobs, struct job, 0);
}

static bool holds_worst_run(const struct capture *capture)
{
    for (guint i = 0; i < capture->job_runs->len; i++) {
        const struct job_run *run = paged_read(capture->job_runs, i);
        if (run->release == only_job(capture)->worst_release && run->begin != UNKNOWN_TIME)
            return run->end - run->release == only_job(capture)->worst_ns;
    }
    return false;
}

TEST(the_worst_miss_outlasts_the_ring_until_a_worse_one)
{
    machine_boot();
    for (int i = 0; i < 3000; i++)
        run_job(i == 100 ? 150 : i == 1000 ? 300 : i == 2000 ? 200 : 50);
    g_autoptr(Capture) capture = machine_snapshot();
    const struct job *job = only_job(capture);
    CU_ASSERT(job->runs == 3000 && job->missed == 3);
    CU_ASSERT(job->best_ns == 50000 && job->worst_ns == 300000 && job->deadline_ns == 100000);
    CU_ASSERT(holds_worst_run(capture));
    CU_ASSERT_EQUAL(count_events(capture, EVENT_GAP), 1);
}

TEST(the_response_counts_from_the_wake_up_or_the_stated_release)
{
    machine_boot();
    rtgprof_thread thread = rtgprof_thread_create(1, "control", 0);
    rtgprof_thread_ready(thread);
    machine_time += 70;
    rtgprof_thread_switch(thread);
    run_job(50);
    g_autoptr(Capture) woken = machine_snapshot();
    CU_ASSERT_EQUAL(only_job(woken)->worst_ns, 120000);

    profile_job_begin_at("control", profile_now() - 400, 100);
    profile_job_end();
    g_autoptr(Capture) stated = machine_snapshot();
    CU_ASSERT_EQUAL(only_job(stated)->worst_ns, 400000);
    CU_ASSERT(holds_worst_run(stated));
}

TEST(a_run_that_has_not_ended_is_reported)
{
    machine_boot();
    profile_job_begin("control", 100);
    machine_time += 5000;
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(capture->run.ended - only_job(capture)->open_release, 5000000);
    CU_ASSERT_EQUAL(only_job(capture)->runs, 0);
}

TEST(long_names_that_start_alike_are_different_jobs)
{
    machine_boot();
    profile_job_begin("motor controller left", 100);
    profile_job_begin("motor controller right", 100);
    profile_job_end();
    profile_job_end();
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(capture->jobs->len, 2);
}

TEST(releases_that_count_from_an_unknown_time_are_lost_and_not_late)
{
    machine_boot();
    profile_off();
    uint64_t release = profile_now();
    machine_time += 50000;
    CU_ASSERT_EQUAL_FATAL(profile_on(NULL, NULL, 16, 1000), 0);
    for (int i = 0; i < 5; i++) {
        profile_job_begin_at("control", i < 3 ? release : profile_now(), 100);
        profile_job_end();
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(only_job(capture)->runs == 2 && only_job(capture)->missed == 0);
    CU_ASSERT_EQUAL(capture->lost.job_runs, 3);
}

TEST(threads_that_share_a_slot_do_not_share_a_job)
{
    machine_boot();
    while (rtgprof_thread_create(1, "filler", 0) != RTGPROF_OTHER_THREADS)
        continue;
    for (uintptr_t id = 1000; id < 1002; id++) {
        rtgprof_thread_switch(rtgprof_thread_create(id, "extra", 0));
        profile_job_begin("control", 100);
        machine_time += 500;
    }
    profile_job_end();
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(capture->jobs->len == 0 && capture->lost.job_runs == 2);
}

static const struct job *job_named(const struct capture *capture, const char *name)
{
    for (guint i = 0; i < capture->jobs->len; i++) {
        if (g_str_equal(g_array_index(capture->jobs, struct job, i).name, name))
            return &g_array_index(capture->jobs, struct job, i);
    }
    g_error("no job is named %s", name);
}

static void begin_while_paused(void)
{
    profile_pause();
    profile_job_begin("step", 100);
    profile_resume();
}

static void begin_without_room(void)
{
    static char names[1000];
    for (size_t i = 0; !rtgprof.losses.jobs; i++) {
        profile_job_begin(&names[i], 100);
        profile_job_end();
    }
    profile_job_begin("step", 100);
}

static void begin_twice(void)
{
    profile_job_begin("step", 100);
    profile_job_begin("step", 100);
    profile_job_end();
}

TEST(the_end_of_a_run_that_was_not_counted_does_not_end_the_one_around_it)
{
    void (*const beginnings[])(void) = {begin_while_paused, begin_without_room, begin_twice};
    for (size_t i = 0; i < G_N_ELEMENTS(beginnings); i++) {
        machine_boot();
        profile_job_begin("frame", 1000);
        beginnings[i]();
        machine_time += 50;
        profile_job_end();
        machine_time += 3000;
        profile_job_end();
        g_autoptr(Capture) capture = machine_snapshot();
        const struct job *frame = job_named(capture, "frame");
        CU_ASSERT(frame->runs == 1 && frame->missed == 1 && frame->worst_ns == 3050000);
    }
}

TEST(one_threads_reading_of_the_clock_does_not_make_anothers_release_a_time)
{
    machine_boot();
    profile_off();
    rtgprof_thread early = rtgprof_thread_create(1, "early", 0);
    rtgprof_thread_switch(early);
    uint64_t release = profile_now();
    machine_time += 50000;
    CU_ASSERT_EQUAL_FATAL(profile_on(NULL, NULL, 16, 1000), 0);
    rtgprof_thread_switch(rtgprof_thread_create(2, "late", 0));
    profile_job_begin_at("sound", profile_now(), 100);
    profile_job_end();
    rtgprof_thread_switch(early);
    profile_job_begin_at("control", release, 100);
    profile_job_end();
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(g_str_equal(only_job(capture)->name, "sound") && capture->lost.job_runs == 1);
}
