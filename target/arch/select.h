/* Chooses the primitives that the core is built on. docs/porting.md lists what they define. */
#ifndef RTGPROF_ARCH_SELECT_H
#define RTGPROF_ARCH_SELECT_H

/* Hides where a pointer came from, so that its fields are reached by short offsets from it and not
 * by long ones from the start of the state. */
#define RTGPROF_NEAR(pointer)         \
    ({                                \
        __auto_type near = (pointer); \
        __asm__("" : "+r"(near));     \
        if (!near)                    \
            __builtin_unreachable();  \
        near;                         \
    })

#if defined(RTGPROF_PRIMITIVES)
#include RTGPROF_PRIMITIVES
#elif defined(__ECOS)
#include "../os/ecos/primitives.h"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "cortex-m/primitives.h"
#elif defined(__unix__) || defined(__QNX__)
#include "../os/posix/primitives.h"
#elif defined(__riscv)
#include "riscv/primitives.h"
#else
#error "rtgprof has no port for this CPU: name your own header in RTGPROF_PRIMITIVES"
#endif

#endif
