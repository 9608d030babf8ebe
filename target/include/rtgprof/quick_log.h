/*
 * Private to <rtgprof/profile.h>. It lets the compiler see that a call of profile_logf() has a
 * literal format and at most three small integers, which are recorded without reading the format.
 */
#ifndef RTGPROF_QUICK_LOG_H
#define RTGPROF_QUICK_LOG_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Integers that the format does not use are 0. */
void rtgprof_log_2(const char *format, uintptr_t a, uintptr_t b);
void rtgprof_log_3(const char *format, uintptr_t a, uintptr_t b, uintptr_t c);

#ifdef __cplusplus
}
#endif

/* The classes from 1 to 4 are integers, characters, enumerations and truth values. The comma makes
 * a value of a bit-field or an array. */
#define RTGPROF_IS_SMALL(value)                  \
    (__builtin_classify_type(value) - 1U < 4U && \
     sizeof(__typeof__((void)0, (value))) <= sizeof(int))

#ifndef __cplusplus
/* No caller passes an argument of this type, so it marks one that is missing. */
#define RTGPROF_NO_ARGUMENT ((struct rtgprof_no_argument *)0)
struct rtgprof_no_argument;
#define RTGPROF_IS_MISSING(value) \
    __builtin_types_compatible_p(__typeof__((void)0, (value)), struct rtgprof_no_argument *)
#define RTGPROF_FITS(value) (RTGPROF_IS_MISSING(value) || RTGPROF_IS_SMALL(value))
#define RTGPROF_WORD(value) \
    ((uintptr_t)(unsigned)__builtin_choose_expr(RTGPROF_IS_SMALL(value), value, 0))

#define RTGPROF_LOG_EITHER_WAY(in_full, format, a, b, c, d, ...)                                \
    (!(__builtin_constant_p(format) && RTGPROF_FITS(a) && RTGPROF_FITS(b) && RTGPROF_FITS(c) && \
       RTGPROF_IS_MISSING(d))                                                                   \
         ? in_full                                                                              \
     : RTGPROF_IS_MISSING(c)                                                                    \
         ? rtgprof_log_2(format, RTGPROF_WORD(a), RTGPROF_WORD(b))                              \
         : rtgprof_log_3(format, RTGPROF_WORD(a), RTGPROF_WORD(b), RTGPROF_WORD(c)))

#define profile_logf(...)                                                                 \
    RTGPROF_LOG_EITHER_WAY((profile_logf)(__VA_ARGS__), __VA_ARGS__, RTGPROF_NO_ARGUMENT, \
                           RTGPROF_NO_ARGUMENT, RTGPROF_NO_ARGUMENT, RTGPROF_NO_ARGUMENT, 0)

#elif __cplusplus >= 201103L
/* A macro cannot split C++ arguments, since those of a template have commas too. Overloads can. */
#define RTGPROF_LOG_OVERLOAD \
    static inline __attribute__((always_inline, no_instrument_function)) void

/* Under this name the format is not checked a second time, now that it is no literal. */
extern "C" void rtgprof_log_in_full(const char *format, ...) __asm__("profile_logf");

extern "C++" {
template <typename... More> RTGPROF_LOG_OVERLOAD rtgprof_log(bool, const char *format, More... more)
{
    rtgprof_log_in_full(format, more...);
}

RTGPROF_LOG_OVERLOAD rtgprof_log(bool literal, const char *format)
{
    literal ? rtgprof_log_2(format, 0, 0) : rtgprof_log_in_full(format);
}

template <typename A> RTGPROF_LOG_OVERLOAD rtgprof_log(bool literal, const char *format, A a)
{
    (literal && RTGPROF_IS_SMALL(a)) ? rtgprof_log_2(format, uintptr_t(a), 0)
                                     : rtgprof_log_in_full(format, a);
}

template <typename A, typename B>
RTGPROF_LOG_OVERLOAD rtgprof_log(bool literal, const char *format, A a, B b)
{
    (literal && RTGPROF_IS_SMALL(a) && RTGPROF_IS_SMALL(b))
        ? rtgprof_log_2(format, uintptr_t(a), uintptr_t(b))
        : rtgprof_log_in_full(format, a, b);
}

template <typename A, typename B, typename C>
RTGPROF_LOG_OVERLOAD rtgprof_log(bool literal, const char *format, A a, B b, C c)
{
    (literal && RTGPROF_IS_SMALL(a) && RTGPROF_IS_SMALL(b) && RTGPROF_IS_SMALL(c))
        ? rtgprof_log_3(format, uintptr_t(a), uintptr_t(b), uintptr_t(c))
        : rtgprof_log_in_full(format, a, b, c);
}
}

/* The call that is never made is there to have its format checked. */
#define RTGPROF_IS_LITERAL(format, ...) __builtin_constant_p(format)
#define profile_logf(...)                \
    (false ? (profile_logf)(__VA_ARGS__) \
           : rtgprof_log(RTGPROF_IS_LITERAL(__VA_ARGS__, 0), __VA_ARGS__))
#endif

#endif
