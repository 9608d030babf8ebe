/* Arguments of every kind must survive each path through mcount. Built with -pg. */
#include <stdarg.h>

/* The core's headers turn the FPU off. */
#pragma GCC push_options
#include "tables.h"
#pragma GCC pop_options
#include "work.h"

struct pair {
    float x, y;
};

struct large {
    int values[9];
};

SEPARATE static bool integers(int a, char b, short c, const char *d, int e, int f, int g, int h,
                              int on_stack)
{
    return a == -1 && b == 2 && c == -3 && d == _etext && e == 5 && f == 6 && g == 7 && h == 8 &&
           on_stack == 9;
}

SEPARATE static bool wide(uint64_t a, int64_t b, uint64_t c)
{
    return a == 0x0123456789abcdef && b == -0x1122334455667788 && c == UINT64_MAX;
}

SEPARATE static bool floats(float a, double b, float c, struct pair d, double e, double f, double g,
                            double h, double i, double j)
{
    return a == 1.5F && b == -2.25 && c == 3.5F && d.x == 4 && d.y == 5 && e == 6 && f == 7 &&
           g == 8 && h == 9 && i == 10 && j == 1e100;
}

SEPARATE static struct large reversed(struct large given)
{
    struct large result;
    for (int i = 0; i < 9; i++)
        result.values[i] = given.values[8 - i];
    return result;
}

SEPARATE static bool variadic(int count, ...)
{
    va_list values;
    va_start(values, count);
    bool right = count == 3 && va_arg(values, int) == 11 && va_arg(values, double) == 0.5 &&
                 va_arg(values, uint64_t) == 1ULL << 40;
    va_end(values);
    return right;
}

/* Enough live values to need the high registers, whose saving comes before mcount on Cortex-M0. */
SEPARATE static uint32_t crowded(const volatile uint32_t *source)
{
    uint32_t a = *source, b = *source, c = *source, d = *source, e = *source, f = *source;
    uint32_t g = *source, h = *source, i = *source, j = *source;
    CHECK(wide(0x0123456789abcdef, -0x1122334455667788, UINT64_MAX));
    return ((((a * 3 + b) * c + d) * e + f) * g + h) * i + j;
}

SEPARATE static int with_static_chain(int outer)
{
#ifndef __clang__
    SEPARATE int nested(int inner)
    {
        return outer += inner;
    }
    nested(1);
#endif
    return outer;
}

SEPARATE static void call_all(void)
{
    static const volatile uint32_t two = 2;
    CHECK(integers(-1, 2, -3, _etext, 5, 6, 7, 8, 9));
    CHECK(floats(1.5F, -2.25, 3.5F, (struct pair){4, 5}, 6, 7, 8, 9, 10, 1e100));
    struct large result = reversed((struct large){{1, 2, 3, 4, 5, 6, 7, 8, 9}});
    for (int i = 0; i < 9; i++)
        CHECK(result.values[i] == 9 - i);
    CHECK(variadic(3, 11, 0.5, 1ULL << 40));
    CHECK(crowded(&two) == 158);
    CHECK(with_static_chain(41) == 42);
}

RTGPROF_UNPROFILED int main(void)
{
    call_all();
    CHECK(profile_on(_stext, _etext, 4, 100) == 0);
    /* With a full table, each call goes through a chain of other arcs and is then lost. */
    fill_arcs();
    call_all();
    call_all();
    CHECK(rtgprof.losses.calls == 1 + 18);
    profile_reset();
    for (int round = 0; round < 100; round++)
        call_all();
    save_and_exit();
}
