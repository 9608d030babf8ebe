/* rtgprof.pc has the linker's --wrap send some calls here. Unlike interposing, that works in static
 * programs and beside sanitizers; it does not reach into shared libraries. */
#ifndef RTGPROF_POSIX_WRAP_H
#define RTGPROF_POSIX_WRAP_H

/* mk/library.mk makes its list of options from these. Reports know our code by its prefix. */
#define WRAP(name, ...) WRAP_RETURNING(name, int, __VA_ARGS__)
#define WRAP_RETURNING(name, type, ...)                                            \
    type __real_##name(__VA_ARGS__);                                               \
    type rtgprof_wrap_##name(__VA_ARGS__);                                         \
    type __wrap_##name(__VA_ARGS__) __attribute__((alias("rtgprof_wrap_" #name))); \
    type rtgprof_wrap_##name(__VA_ARGS__)

#endif
