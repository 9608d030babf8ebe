#include "support/text.h"
#include "tests/unit/harness.h"

TEST(control_characters_are_spelled_out)
{
    g_autofree char *text = text_printable("a\033[2J\xc2\x9b\xff\xc3\xa9\0hidden", 16);
    CU_ASSERT_STRING_EQUAL(text, "a\\x1b[2J\\x9b\xef\xbf\xbd\xc3\xa9");
    const char right_to_left[] = {'\xe2', '\x80', '\xae', 0};
    g_autofree char *overridden = text_printable(right_to_left, -1);
    CU_ASSERT_STRING_EQUAL(overridden, "\\u202e");
}

TEST(durations_take_a_unit_and_default_to_seconds)
{
    int64_t ns = 0;
    CU_ASSERT(text_parse_duration("1.5ms", &ns, NULL) && ns == 1500000);
    CU_ASSERT(text_parse_duration("-2", &ns, NULL) && ns == -2000000000);
    CU_ASSERT_FALSE(text_parse_duration("1,5ms", &ns, NULL));
    CU_ASSERT_FALSE(text_parse_duration("nan", &ns, NULL));
    CU_ASSERT_FALSE(text_parse_duration("", &ns, NULL));
    CU_ASSERT_STRING_EQUAL(text_duration(1250000).text, "1.250 ms");
    CU_ASSERT_STRING_EQUAL(text_duration(999).text, "999 ns");
}
