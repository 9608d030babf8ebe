/* The event store against a plain array. */
#include <string.h>

#include "model/event_store.h"
#include "tests/unit/harness.h"

#define COUNT 70000 /* several chunks */
#define SOME_CHUNKS_BYTES 600000

/* `disorder` is how far in nanoseconds an event may lie before the one added before it. */
static GArray *random_events(int32_t disorder)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GArray *events = g_array_new(FALSE, FALSE, sizeof(struct event));
    int64_t time = -3000000000;
    for (uint32_t i = 0; i < COUNT; i++) {
        time += i % 9999 == 9998 ? INT64_C(1) << 40 : 1000 * g_rand_int_range(random, 0, 200);
        int64_t back = 1000 * (int64_t)g_rand_int_range(random, 0, disorder / 1000 + 1);
        struct event event = event_make(g_rand_int_range(random, 0, EVENT_RESUME + 1), time - back,
                                        0, g_rand_int_range(random, 0, 3));
        event.value = i < COUNT / 2 ? i : 0;
        g_array_append_val(events, event);
    }
    return events;
}

static struct event_store *store_of(const GArray *events, size_t memory_bytes)
{
    struct event_store *store = event_store_new(memory_bytes);
    for (guint i = 0; i < events->len; i++)
        event_store_add(store, &g_array_index(events, struct event, i));
    return store;
}

static void append(void *events, const struct event *event)
{
    g_array_append_vals(events, event, 1);
}

static bool same(const GArray *a, const GArray *b)
{
    return a->len == b->len && memcmp(a->data, b->data, a->len * sizeof(struct event)) == 0;
}

static void check_walk(const GArray *events, size_t memory_bytes, uint32_t kinds, int64_t from,
                       int64_t to)
{
    g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(struct event));
    for (guint i = 0; i < events->len; i++) {
        const struct event *event = &g_array_index(events, struct event, i);
        if (kinds & EVENT_BIT(event->kind) && event->time >= from && event->time < to)
            append(expected, event);
    }
    g_autoptr(EventStore) store = store_of(events, memory_bytes);
    g_autoptr(GArray) walked = g_array_new(FALSE, FALSE, sizeof(struct event));
    FOR_EVENTS_IN (event, store, kinds, from, to)
        append(walked, event);
    CU_ASSERT(expected->len > 0 && same(walked, expected));
}

TEST(a_walk_gives_the_chosen_events_from_memory_or_the_file)
{
    g_autoptr(GArray) events = random_events(0);
    /* The last event of one chunk, and the first of another. */
    int64_t from = g_array_index(events, struct event, 16383).time;
    int64_t to = g_array_index(events, struct event, 49152).time;
    static const size_t memories[] = {0, SOME_CHUNKS_BYTES, SIZE_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(memories); i++) {
        check_walk(events, memories[i], ALL_EVENTS, INT64_MIN, INT64_MAX);
        check_walk(events, memories[i], ALL_EVENTS, from, to);
        check_walk(events, memories[i], CALL_EVENTS, from + 1, to + 1);
    }
}

static gint compare_times(gconstpointer a, gconstpointer b)
{
    int64_t first = ((const struct event *)a)->time, second = ((const struct event *)b)->time;
    return (first > second) - (first < second);
}

TEST(events_out_of_order_are_visited_as_a_stable_sort_has_them)
{
    static const int32_t disorders[] = {0, 500000, 2000000000};
    for (size_t i = 0; i < G_N_ELEMENTS(disorders); i++) {
        g_autoptr(GArray) events = random_events(disorders[i]);
        g_autoptr(GArray) second_trace = random_events(0);
        g_array_append_vals(events, second_trace->data, second_trace->len);
        g_autoptr(EventStore) store = store_of(events, SOME_CHUNKS_BYTES);
        g_autoptr(GArray) visited = g_array_new(FALSE, FALSE, sizeof(struct event));
        event_store_visit_in_order(store, append, visited);
        g_array_sort(events, compare_times);
        CU_ASSERT(same(visited, events));
    }
}
