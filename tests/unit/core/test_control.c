#include "machine.h"

static void work(void)
{
    machine_time += 100;
    rtgprof_sample(CODE(0), RTGPROF_NO_INTERRUPT);
    rtgprof_call(CODE(2), CODE(100));
    rtgprof_mutex_take((void *)0x100);
}

static void check_work(unsigned counted, unsigned recorded)
{
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(count_samples(capture), counted);
    CU_ASSERT_EQUAL(count_calls(capture), counted);
    CU_ASSERT_EQUAL(count_events(capture, EVENT_MUTEX_TAKE), recorded);
}

static bool can_export(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    return machine_export(bytes, RTGPROF_CONTENT_SNAPSHOT, 0);
}

TEST(bad_arguments_leave_the_profile_as_it_was)
{
    machine_boot();
    work();
    CU_ASSERT_EQUAL(profile_on((void *)8, (void *)8, 16, 1000), PROFILE_BAD_ARGUMENT);
    CU_ASSERT_EQUAL(profile_on((void *)8, NULL, 16, 1000), PROFILE_BAD_ARGUMENT);
    CU_ASSERT_EQUAL(profile_on(NULL, NULL, 0, 1000), PROFILE_BAD_ARGUMENT);
    CU_ASSERT_EQUAL(profile_on(NULL, NULL, 65537, 1000), PROFILE_BAD_ARGUMENT);
    CU_ASSERT_EQUAL(profile_on(NULL, NULL, 16, 9), PROFILE_BAD_ARGUMENT);
    CU_ASSERT_EQUAL(profile_on(NULL, NULL, 16, 1000001), PROFILE_BAD_ARGUMENT);
    check_work(1, 1);
}

TEST(the_bucket_size_rounds_up_and_profile_on_starts_afresh)
{
    machine_boot();
    work();
    CU_ASSERT_EQUAL(profile_on(NULL, NULL, 17, 1000), 0);
    CU_ASSERT_EQUAL(rtgprof.run.bucket_shift, 5);
    check_work(0, 0);
}

TEST(without_a_timer_profiling_stays_off_and_hooks_are_harmless)
{
    machine_boot();
    machine_has_timer = false;
    CU_ASSERT_EQUAL(profile_on(NULL, NULL, 16, 1000), PROFILE_NO_TIMER);
    work();
    profile_resume();
    profile_reset();
    CU_ASSERT_FALSE(can_export());
    CU_ASSERT_EQUAL(profile_now(), 0);
}

TEST(a_pause_keeps_the_data_and_leaves_out_its_time)
{
    machine_boot();
    work();
    profile_pause();
    work();
    profile_resume();
    work();
    check_work(2, 2);
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(capture->run.active_ns, 200000);
    CU_ASSERT_EQUAL(find_thread(capture, "main")->running_ns, 200000);
    CU_ASSERT_EQUAL(count_events(capture, EVENT_GAP), 1);
    CU_ASSERT_EQUAL(capture->lost.events, 0);
}

TEST(the_window_and_the_classes_concern_events_alone)
{
    machine_boot();
    profile_trace_stop();
    work();
    profile_trace_start();
    work();
    profile_trace_classes(PROFILE_ALL_CLASSES & ~PROFILE_MUTEXES);
    work();
    check_work(3, 1);
}

TEST(clearing_the_counts_keeps_the_events)
{
    machine_boot();
    work();
    rtgprof_clear_counts();
    work();
    check_work(1, 2);
}

TEST(a_reset_or_off_ends_a_transfer_with_an_error)
{
    void (*const changes[])(void) = {profile_reset, profile_off, rtgprof_clear_counts};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        machine_boot();
        struct rtgprof_export file;
        uint8_t packet[32];
        CU_ASSERT(rtgprof_export_open(&file, RTGPROF_CONTENT_SNAPSHOT, 0));
        CU_ASSERT_EQUAL(rtgprof_export_read(&file, packet, sizeof packet), sizeof packet);
        changes[i]();
        CU_ASSERT_EQUAL(rtgprof_export_read(&file, packet, sizeof packet), -1);
        rtgprof_export_close(&file);
    }
}

static void turn_on(void)
{
    CU_ASSERT_EQUAL(profile_on(NULL, NULL, 16, 1000), 0);
}

/* A more urgent thread may make any call at any point inside any other. */
TEST(overlapping_calls_leave_the_profiler_whole)
{
    void (*const calls[])(void) = {
        turn_on,        profile_off,         profile_reset,      profile_pause,        work,
        profile_resume, profile_trace_start, profile_trace_stop, rtgprof_clear_counts,
    };
    for (size_t pair = 0; pair < G_N_ELEMENTS(calls) * G_N_ELEMENTS(calls); pair++) {
        bool came = true;
        for (unsigned point = 0; came; point += point < 30 ? 1 : 7) {
            machine_boot();
            work();
            machine_interrupt_after(point, calls[pair / G_N_ELEMENTS(calls)]);
            calls[pair % G_N_ELEMENTS(calls)]();
            came = machine_interrupt_came();
            if (!can_export())
                turn_on();
            profile_resume();
            profile_trace_start();
            g_autoptr(Capture) before = machine_snapshot();
            work();
            g_autoptr(Capture) after = machine_snapshot();
            CU_ASSERT_EQUAL(count_samples(after), count_samples(before) + 1);
            CU_ASSERT_EQUAL(count_calls(after), count_calls(before) + 1);
            CU_ASSERT_EQUAL(count_events(after, EVENT_MUTEX_TAKE),
                            count_events(before, EVENT_MUTEX_TAKE) + 1);
        }
    }
}

static size_t bytes_that_differ(const struct rtgprof_state *before)
{
    size_t count = 0;
    for (size_t i = 0; i < sizeof rtgprof.pages; i++)
        count += ((const char *)before->pages)[i] != ((const char *)rtgprof.pages)[i];
    return count;
}

TEST(a_debuggers_reset_is_done_in_short_steps_and_later_losses_are_seen)
{
    static struct rtgprof_state before;
    machine_boot();
    for (uintptr_t i = 0; i < 2000; i++) {
        machine_sample(CODE(100 * i));
        rtgprof_call(CODE(50 * i), CODE(0x10000));
    }
    rtgprof.run.reset_requested = 1;
    CU_ASSERT_FALSE(can_export());
    unsigned steps = 0;
    for (; rtgprof.run.reset_requested; steps++) {
        before = rtgprof;
        uint32_t ticks = rtgprof_sample(CODE(0), RTGPROF_NO_INTERRUPT);
        CU_ASSERT(bytes_that_differ(&before) <= RTGPROF_BLOCK_BYTES);
        CU_ASSERT(rtgprof.run.reset_requested ? ticks < TIMER_TICKS / 5 : ticks >= TIMER_TICKS / 2);
    }
    CU_ASSERT(steps > 10 && steps < RTGPROF_PAGES + 3);
    work();
    check_work(1, 1);
    for (uintptr_t i = 0; i < 2000; i++)
        rtgprof_call(CODE(50 * i), CODE(0x10000));
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(capture->lost.arcs > 0 && count_calls(capture) + capture->lost.arcs == 2001);
}

TEST(a_call_of_control_may_overtake_a_debuggers_reset)
{
    void (*const calls[])(void) = {turn_on, profile_reset, profile_off, rtgprof_clear_counts};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(calls); i++) {
        machine_boot();
        work();
        rtgprof.run.reset_requested = 1;
        for (size_t step = 0; step < i % 4; step++)
            machine_sample(CODE(0));
        calls[i / 4]();
        if (calls[i / 4] == profile_off)
            turn_on();
        while (rtgprof.run.reset_requested)
            machine_sample(CODE(0));
        work();
        check_work(1, 1);
    }
}

TEST(a_debuggers_copy_of_memory_reads_as_the_snapshot_does)
{
    machine_boot();
    rtgprof_thread_switch(rtgprof_thread_create(1, "worker", 0));
    work();
    work();
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const uint8_t *)&rtgprof, sizeof rtgprof);
    g_autoptr(Capture) copy = machine_read(bytes);
    g_autoptr(Capture) streamed = machine_snapshot();
    CU_ASSERT_EQUAL(count_samples(copy), 2);
    CU_ASSERT_EQUAL(copy->events->len, streamed->events->len);
    CU_ASSERT_EQUAL(copy->run.active_ns, streamed->run.active_ns);
    CU_ASSERT_EQUAL(find_thread(copy, "worker")->running_ns, 200000);
    CU_ASSERT(copy->warnings->len == 1 && strstr(copy->warnings->pdata[0], "unchecked"));
}
