/* Arguments of every kind must survive mcount: while off, on a first call, and on later ones. */
#include <errno.h>
#include <stdarg.h>

#include "work.h"

typedef double vector __attribute__((vector_size(VECTOR_BYTES)));
#define LANES (int)(VECTOR_BYTES / sizeof(double))

struct large {
    long parts[5];
};

struct mixed {
    double real;
    long whole;
};

/* The compiler may assume nothing about their calls. */
#ifdef __clang__
#define CALLED __attribute__((weak, noinline))
#else
#define CALLED __attribute__((noipa))
#endif

CALLED long integers(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

CALLED double reals(float a, double b, double c, double d, double e, double f, double g, double h,
                    long double i)
{
    return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i);
}

CALLED double variadic(int count, ...)
{
    va_list values;
    va_start(values, count);
    double sum = 0;
    for (int i = 1; i <= count; i++)
        sum += i * va_arg(values, double); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(values);
    return sum;
}

CALLED struct large structures(struct mixed mixed, __int128 wide, struct large large)
{
    large.parts[4] += (long)mixed.real + mixed.whole + (long)(wide >> 64) + (long)wide;
    return large;
}

CALLED vector vectors(vector a, vector b, vector c, vector d, vector e, vector f, vector g,
                      vector h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

CALLED long enclosing(long outer)
{
#ifdef __clang__
    return outer + 1;
#else
    __attribute__((noipa)) long nested(long inner)
    {
        return outer + inner;
    }
    return nested(1);
#endif
}

INLINE void check_all(void)
{
    errno = EDOM;
    REQUIRE(integers(1, 2, 3, 4, 5, 6, 7, 8, 9) == 285);
    REQUIRE(reals(1, 2, 3, 4, 5, 6, 7, 8, 9) == 285);
    REQUIRE(variadic(9, 1., 2., 3., 4., 5., 6., 7., 8., 9.) == 285);
    struct large large = structures((struct mixed){1, 20}, (__int128)300 << 64 | 4000,
                                    (struct large){{7, 0, 0, 0, 5}});
    REQUIRE(large.parts[0] == 7 && large.parts[4] == 4326);
    REQUIRE(enclosing(41) == 42);
    vector v;
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = lane + 1;
    v = vectors(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v, 7 * v, 8 * v);
    for (int lane = 0; lane < LANES; lane++)
        REQUIRE(v[lane] == 204 * (lane + 1));
    REQUIRE(errno == EDOM);
}

/* Not profiled itself, so that a checked call is the first of its thread. */
__attribute__((no_instrument_function)) static void *check_thrice(void *unused)
{
    for (volatile int i = 0; i < 3; i++)
        check_all();
    return unused;
}

APART static void compute(void)
{
    burn(0.1);
}

int main(void)
{
    check_thrice(NULL);
    start_profile();
    check_thrice(NULL);
    pthread_join(start_thread(check_thrice, NULL), NULL);
    compute();
    return 0;
}
