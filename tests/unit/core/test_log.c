#include "machine.h"

/* Only firmware gets this from <rtgprof/profile.h>. */
#include <rtgprof/quick_log.h>

static char *message_at(const struct capture *capture, unsigned index)
{
    FOR_EVENTS_OF (event, capture->events, EVENT_BIT(EVENT_USER)) {
        if (index-- == 0)
            return log_texts_copy(capture->texts, event->object);
    }
    return g_strdup("(none)");
}

static void check_texts(const char *first, const char *second)
{
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL_FATAL(count_events(capture, EVENT_USER), second ? 2 : 1);
    g_autofree char *one = message_at(capture, 0);
    g_autofree char *other = message_at(capture, second != NULL);
    CU_ASSERT((g_str_equal(one, first) && (!second || g_str_equal(other, second))) ||
              (second && g_str_equal(one, second) && g_str_equal(other, first)));
}

#define CHECK_AS_PRINTF(...)                                      \
    do {                                                          \
        g_autofree char *expected = g_strdup_printf(__VA_ARGS__); \
        machine_boot();                                           \
        profile_logf(__VA_ARGS__);                                \
        check_texts(expected, NULL);                              \
    } while (0)

TEST(messages_come_out_as_printf_prints_them)
{
    CHECK_AS_PRINTF("plain, 100%%");
    CHECK_AS_PRINTF("%d %5d %-5d| %05d %+i %u", -1, 42, 42, -42, 7, 4000000000U);
    CHECK_AS_PRINTF("%#x %X %o %c %p", 255, 0xabcU, 8, 'z', (void *)0x1234);
    CHECK_AS_PRINTF("%hhd %hu %ld %llu %zu", (char)-56, (short)-1, -5000000000L, ~0ULL,
                    sizeof(int));
    CHECK_AS_PRINTF("%f %.0f %8.2e %g", 1.5, 2.5, 12345.678, 1e-9);
    CHECK_AS_PRINTF("%s|%8s|%.2s|%.*s|%*d|%.0s", "a", "bc", "def", 1, "gh", -4, 9, "x");
}

TEST(a_literal_with_a_few_integers_takes_one_event_and_reads_the_same)
{
    struct {
        int narrow : 5;
    } bits = {-3};
    CHECK_AS_PRINTF("%u%%, %*d", 4000000000U, -6, bits.narrow);
    CU_ASSERT_EQUAL(rtgprof.streams->record.next - rtgprof.streams->record.start,
                    4 + 4 * sizeof(void *));
    CHECK_AS_PRINTF("%c %hhd", 'z', (char)-56);
    CHECK_AS_PRINTF("%#x", 255);
}

TEST(each_argument_is_evaluated_once)
{
    int count = 0;
    machine_boot();
    profile_logf("%d", ++count);
    profile_logf("%d %s", ++count, "more");
    check_texts("1", "2 more");
}

TEST(a_long_message_is_cut_and_marked)
{
    g_autofree char *text = g_strnfill(500, 'x');
    machine_boot();
    profile_logf("%s", text);
    g_autoptr(Capture) capture = machine_snapshot();
    g_autofree char *message = message_at(capture, 0);
    CU_ASSERT(g_str_has_suffix(message, "xxx..."));
}

static void log_in_handler(void)
{
    profile_logf("from a handler, long enough for %d parts", 3);
}

TEST(a_handler_may_log_in_the_middle_of_a_message)
{
    for (unsigned point = 0; point < 3; point++) {
        machine_boot();
        machine_interrupt_after(point, log_in_handler);
        profile_logf("from a thread, and just as %s as the other one", "long");
        CU_ASSERT(machine_interrupt_came());
        check_texts("from a thread, and just as long as the other one",
                    "from a handler, long enough for 3 parts");
    }
}
