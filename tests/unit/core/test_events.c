#include "machine.h"
#include "target/core/ring.h"

static void take(uintptr_t mutex)
{
    machine_time += 3;
    rtgprof_mutex_take((void *)mutex);
}

TEST(thread_times_are_exact_though_the_ring_is_overwritten)
{
    machine_boot();
    rtgprof_thread a = rtgprof_thread_create(10, "a", 2);
    rtgprof_thread b = rtgprof_thread_create(11, "b", -1);
    for (int i = 0; i < 5000; i++) {
        rtgprof_thread_switch(a);
        machine_time += 30;
        rtgprof_interrupt_enter(3);
        machine_time += 5;
        rtgprof_interrupt_exit();
        rtgprof_thread_switch(b);
        machine_time += 10;
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(find_thread(capture, "a")->running_ns, 5000 * 30000);
    CU_ASSERT_EQUAL(find_thread(capture, "b")->running_ns, 5000 * 10000);
    CU_ASSERT_EQUAL(find_thread(capture, "b")->switches, 5000);
    CU_ASSERT_EQUAL(find_thread(capture, "b")->priority, -1);
    CU_ASSERT_EQUAL(capture->run.interrupt_ns, 5000 * 5000);
    CU_ASSERT(capture->lost.events > 18000 && capture->lost.events < 20000);
    CU_ASSERT_EQUAL(count_events(capture, EVENT_GAP), 0);
}

TEST(times_survive_long_silences)
{
    static const uintptr_t waits[] = {1, 262143, 262144, 262145, 4000000000, 7};
    machine_boot();
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++) {
        machine_time += waits[i];
        rtgprof_mutex_give((void *)0x100);
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL_FATAL(capture->events->len, G_N_ELEMENTS(waits) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++)
        CU_ASSERT_EQUAL(event_at(capture, i + 1).time - event_at(capture, i).time,
                        (int64_t)waits[i] * 1000);
}

TEST(threads_keep_their_names_across_holes)
{
    machine_boot();
    rtgprof_thread gone = rtgprof_thread_create(10, "gone", 0);
    rtgprof_thread kept = rtgprof_thread_create(11, "sixteen-letters-and-more", 0);
    rtgprof_thread_exit(gone);
    profile_reset();
    rtgprof_thread_switch(kept);
    g_autoptr(Capture) holed = machine_snapshot();
    struct event last = event_at(holed, holed->events->len - 1);
    CU_ASSERT_STRING_EQUAL(capture_thread_at(holed, last.thread)->name, "sixteen-letters-");
}

/* As `rtgprof record` does. */
static struct capture *drain(unsigned events_between_fetches)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    machine_boot();
    uint32_t sequence = 0;
    for (uintptr_t i = 1; i <= 3000; i++) {
        take(i);
        if (i % events_between_fetches == 0) {
            CU_ASSERT(machine_export(bytes, RTGPROF_CONTENT_EVENTS, sequence));
            sequence = rtgprof.run.next_sequence;
        }
    }
    return machine_read(bytes);
}

TEST(fetches_in_time_give_every_event_once)
{
    for (unsigned between = 1; between <= 100; between *= 10) {
        g_autoptr(Capture) capture = drain(between);
        CU_ASSERT_EQUAL_FATAL(capture->events->len, 3001);
        for (guint i = 1; i <= 3000; i++)
            CU_ASSERT_EQUAL(
                capture_object_at(capture, event_at(capture, i).object)->location.address, i);
        CU_ASSERT_EQUAL(capture->lost.events, 0);
    }
}

TEST(late_fetches_give_gaps_of_known_size)
{
    g_autoptr(Capture) capture = drain(1000);
    CU_ASSERT_EQUAL(count_events(capture, EVENT_GAP), 2);
    CU_ASSERT_EQUAL(count_events(capture, EVENT_MUTEX_TAKE) + capture->lost.events, 3000);
}

TEST(a_slow_transfer_has_every_event_that_was_there_when_it_began)
{
    machine_boot();
    uintptr_t taken = 0;
    while (taken < 3000)
        take(++taken);
    g_autoptr(Capture) at_once = machine_snapshot();

    struct rtgprof_export file;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    uint8_t line[48];
    CU_ASSERT(rtgprof_export_open(&file, RTGPROF_CONTENT_SNAPSHOT, 0));
    for (int size; (size = rtgprof_export_read(&file, line, sizeof line)) > 0;) {
        g_byte_array_append(bytes, line, (guint)size);
        for (int i = 0; i < 100; i++)
            take(++taken);
    }
    rtgprof_export_close(&file);
    g_autoptr(Capture) slowly = machine_read(bytes);
    CU_ASSERT_FATAL(at_once->events->len > 300 && slowly->events->len >= at_once->events->len);
    for (guint i = 0; i < at_once->events->len; i++)
        CU_ASSERT_EQUAL(event_at(slowly, i).time, event_at(at_once, i).time);

    g_autoptr(Capture) later = machine_snapshot();
    CU_ASSERT_EQUAL(count_events(later, EVENT_MUTEX_TAKE) + later->lost.events, taken);
    CU_ASSERT_EQUAL(find_thread(later, "main")->running_ns, (int64_t)taken * 3000);
}

TEST(only_a_thread_that_waits_is_woken_and_a_new_priority_is_noticed)
{
    machine_boot();
    rtgprof_thread thread = rtgprof_thread_create(1, "task", 3);
    rtgprof_thread_wake(thread, 3);
    rtgprof_thread_wake(thread, 3);
    rtgprof_thread_wake(thread, 5);
    rtgprof_thread_switch(thread);
    rtgprof_thread_block(RTGPROF_WAIT_SLEEP, NULL, NULL);
    rtgprof_thread_wake(thread, 4);
    rtgprof_thread_suspend(thread);
    rtgprof_thread_wake(thread, 4);
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(count_events(capture, EVENT_READY) == 3 &&
              count_events(capture, EVENT_PRIORITY) == 2);
}

TEST(an_event_of_a_later_version_is_stepped_over_by_its_length)
{
    machine_boot();
    const uintptr_t values[] = {1, 2, 3, 4};
    rtgprof_record_values(RTGPROF_LOG, rtgprof_sized_event(31, 3), values);
    take(0x100);
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(capture->events->len == 2 && event_at(capture, 1).kind == EVENT_MUTEX_TAKE);
}

static void burst(void)
{
    for (int i = 0; i < 40; i++)
        take(0x200);
}

TEST(a_handler_may_write_at_any_point_of_a_change_of_block)
{
    bool came = true;
    for (unsigned point = 0; came; point++) {
        machine_boot();
        machine_interrupt_after(point, burst);
        burst();
        came = machine_interrupt_came();
        g_autoptr(Capture) capture = machine_snapshot();
        CU_ASSERT_EQUAL(count_events(capture, EVENT_MUTEX_TAKE), came ? 80 : 40);
        CU_ASSERT_EQUAL(count_events(capture, EVENT_GAP), 0);
    }
}
