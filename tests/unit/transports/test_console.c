#include <rtgprof/console.h>

#include "client.h"
#include "read/console_dump.h"

static struct rtgprof_console console;

static int type(const char *text)
{
    int requests = 0;
    while (*text)
        requests += rtgprof_console_receive(*text++);
    return requests;
}

static enum console_progress add_text(struct console_dump *dump, const char *text)
{
    struct console_line line;
    return console_line_find(&text, &line) ? console_dump_add(dump, &line, NULL) : CONSOLE_STRAY;
}

/* Passes lines from target to host until there is an outcome, or `most` have gone. */
static enum console_progress pass_lines(struct console_dump *dump, unsigned most)
{
    enum console_progress progress = CONSOLE_MORE;
    char text[RTGPROF_CONSOLE_LINE_BYTES];
    for (size_t size; most-- && (size = rtgprof_console_line(&console, text)) != 0;) {
        CU_ASSERT(size == strlen(text) && g_str_has_suffix(text, "\r\n"));
        progress = add_text(dump, text);
    }
    return progress;
}

static enum console_progress answer_to(const char *typed)
{
    struct console_dump dump = {0};
    CU_ASSERT_EQUAL(type(typed), 1);
    enum console_progress progress = pass_lines(&dump, UINT_MAX);
    console_dump_clear(&dump);
    return progress;
}

TEST(a_request_among_other_typing_gives_the_file)
{
    start_target();
    struct console_dump dump = {0};
    CU_ASSERT_EQUAL(type("help\rrtgprof\r\nrtgrtgprof snapshot"), 0);
    CU_ASSERT_EQUAL(type("\r\n"), 1);
    CU_ASSERT_EQUAL(pass_lines(&dump, UINT_MAX), CONSOLE_COMPLETE);
    g_autoptr(GByteArray) expected = expected_file(RTGPROF_CONTENT_SNAPSHOT);
    CU_ASSERT(same_bytes(dump.bytes, expected));
    CU_ASSERT_EQUAL(rtgprof_live.exports, 0);
    console_dump_clear(&dump);
}

TEST(names_are_those_of_tftp)
{
    start_target();
    uint32_t run = rtgprof.run.number;
    CU_ASSERT_EQUAL(answer_to("rtgprof snapshot/4294967294\r"), CONSOLE_COMPLETE);
    CU_ASSERT_EQUAL(answer_to("rtgprof snapshot/000000000000000000001\r"), CONSOLE_UNKNOWN_NAME);
    CU_ASSERT_EQUAL(answer_to("rtgprof nothing\n"), CONSOLE_UNKNOWN_NAME);
    CU_ASSERT_EQUAL(answer_to("rtgprof reset\r"),
                    RTGPROF_REMOTE_RESET ? CONSOLE_COMPLETE : CONSOLE_UNKNOWN_NAME);
    CU_ASSERT_EQUAL(rtgprof.run.number, run + RTGPROF_REMOTE_RESET);
    profile_off();
    CU_ASSERT_EQUAL(answer_to("rtgprof snapshot\r"), CONSOLE_STOPPED);
}

TEST(a_new_request_restarts_a_dump_and_a_reset_ends_it)
{
    start_target();
    struct console_dump dump = {0};
    rtgprof_console_request("snapshot");
    pass_lines(&dump, 5);
    rtgprof_console_request("snapshot");
    pass_lines(&dump, 2);
    CU_ASSERT(dump.next == 2 && rtgprof_live.exports == 1);
    profile_reset();
    CU_ASSERT_EQUAL(pass_lines(&dump, UINT_MAX), CONSOLE_STOPPED);
    CU_ASSERT_EQUAL(rtgprof_live.exports, 0);
}

TEST(any_changed_or_lost_character_is_noticed)
{
    start_target();
    char good[RTGPROF_CONSOLE_LINE_BYTES], bad[RTGPROF_CONSOLE_LINE_BYTES];
    struct console_dump dump = {0};
    rtgprof_console_request("snapshot");
    size_t size = rtgprof_console_line(&console, good) - strlen("\r\n");
    for (size_t at = 0; at < size; at++) {
        for (char other = ' '; other <= 0x7e; other++) {
            memcpy(bad, good, sizeof bad);
            if (other == good[at])
                memmove(bad + at, bad + at + 1, size - at);
            else
                bad[at] = other;
            enum console_progress progress = add_text(&dump, bad);
            CU_ASSERT(progress == CONSOLE_BROKEN || progress == CONSOLE_STRAY);
        }
    }
    CU_ASSERT_EQUAL(add_text(&dump, good), CONSOLE_MORE);
    CU_ASSERT_EQUAL(pass_lines(&dump, UINT_MAX), CONSOLE_COMPLETE);
    console_dump_clear(&dump);
}
