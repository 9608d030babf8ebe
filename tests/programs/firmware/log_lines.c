/* Calls of profile_logf() of every shape. Built as strict C99 and as C++. */
#include "log_lines.h"

#include <rtgprof/profile.h>
#include <stdbool.h>

enum colour {
    RED,
    GREEN
};

struct flags {
    unsigned mode : 3;
    signed offset : 5;
};

void log_lines(void)
{
    static volatile signed char small = -5;
    static volatile unsigned short medium = 65535;
    struct flags flags = {5, -3};
    enum colour colour = GREEN;
    bool yes = true;
    char name[] = "pump", format[] = "made %d";
    int once = 0;

    profile_logf("none");
    profile_logf("100%%");
    profile_logf("%d", -1);
    profile_logf("%d %u", small, medium);
    profile_logf("%c %#x %05d", 'a', 255U, -42);
    profile_logf("%d %d %d %d", 1, 2, 3, 4);
    profile_logf("%d %d %d %d %d", 1, -2, 3, -4, 5);
    profile_logf("%d %d %d", flags.mode, flags.offset, yes);
    profile_logf("%d %ld %zu", colour, -70000L, sizeof name);
    profile_logf("%hhd %hx", small, medium);
    profile_logf("[%*d]", 4, 7);
    profile_logf("%s", name);
    profile_logf("%s %d", "literal", 2);
    profile_logf("%.2f", 1.5F);
    profile_logf("%d %lld", 1, -5000000000LL);
    profile_logf("%p", (void *)0x1234);
    profile_logf("%s %c %.1f %llu %d", name, 'z', -2.5, 1ULL << 40, small);
    profile_logf("%d", ++once);
    profile_logf("%d %s", ++once, name);
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    profile_logf(format, once);
    format[0] = name[0] = '?';
}
