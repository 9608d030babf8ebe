#include "machine.h"
#include "target/core/arcs.h"

TEST(calls_beyond_a_full_table_are_counted_as_lost)
{
    machine_boot();
    for (int round = 0; round < 3; round++) {
        for (uintptr_t i = 0; i < 500; i++)
            rtgprof_call(CODE(50 * i), CODE(0x10000 + 200 * (i % 40)));
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(capture->lost.arcs > 0);
    CU_ASSERT_EQUAL(count_calls(capture) + (uint64_t)capture->lost.arcs, 1500);
    for (guint i = 0; i < capture->arcs->len; i++)
        CU_ASSERT_EQUAL(g_array_index(capture->arcs, struct raw_arc, i).count, 3);
}

TEST(only_callees_that_may_have_lost_calls_are_marked)
{
    machine_boot();
    for (uintptr_t i = 0; i < 20; i++)
        rtgprof_call(CODE(2), CODE(0x20000 + 200 * i));
    for (uintptr_t i = 0; i < 1000; i++)
        rtgprof_call(CODE(50 * i), CODE(0x10000));
    g_autoptr(Capture) capture = machine_snapshot();
    unsigned marked_others = 0;
    for (guint i = 0; i < capture->arcs->len; i++) {
        const struct raw_arc *arc = &g_array_index(capture->arcs, struct raw_arc, i);
        if (arc->callee.address == CODE(0x10000))
            CU_ASSERT(arc->callee_lost_calls)
        else
            marked_others += arc->callee_lost_calls;
    }
    CU_ASSERT(marked_others <= 1);
}

TEST(a_reset_makes_room_for_other_arcs)
{
    machine_boot();
    for (uintptr_t i = 0; i < 1000; i++)
        rtgprof_call(CODE(50 * i), CODE(0x10000));
    profile_reset();
    for (uintptr_t i = 0; i < 200; i++)
        rtgprof_call(CODE(50 * i), CODE(0x20000));
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(capture->arcs->len == 200 && capture->lost.arcs == 0);
}

TEST(a_call_count_stops_at_its_maximum_and_the_report_says_so)
{
    machine_boot();
    rtgprof_call(CODE(2), CODE(100));
    rtgprof_count_calls(CODE(2), CODE(100), UINT32_MAX - 2);
    for (int i = 0; i < 3; i++)
        rtgprof_call(CODE(2), CODE(100));
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(count_calls(capture), UINT32_MAX);
    CU_ASSERT(capture->warnings->len == 1 && strstr(capture->warnings->pdata[0], "maximum"));
}

TEST(one_call_site_may_reach_several_functions)
{
    machine_boot();
    for (uintptr_t i = 0; i < 20; i++)
        rtgprof_call(CODE(2), CODE(100 + 8 * (i % 5)));
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(capture->arcs->len, 5);
    CU_ASSERT_EQUAL(count_calls(capture), 20);
}
