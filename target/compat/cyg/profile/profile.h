/* The interface of eCos's profiling package, for applications and HALs written against it. */
#ifndef RTGPROF_CYG_PROFILE_PROFILE_H
#define RTGPROF_CYG_PROFILE_PROFILE_H

/* Under eCos these come with this header. The first must precede <stdbool.h>: it has its own bool.
 */
#if __has_include(<pkgconf/profile_gprof.h>)
#include <cyg/infra/cyg_type.h>
#include <pkgconf/profile_gprof.h>
#include <pkgconf/system.h>
#endif

/* eCos's network headers define int32_t as int, where a cross compiler's <stdint.h> has long. */
#ifdef CYGPKG_NET
#undef __INT32_TYPE__
#undef __UINT32_TYPE__
#define __INT32_TYPE__ int
#define __UINT32_TYPE__ unsigned
#endif

#include <rtgprof/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The HAL starts a periodic interrupt, and returns its real interval in microseconds. */
int hal_enable_profile_timer(int interval_us);

/* Optional. Without it the timer runs on after profile_off(), and its hits are ignored. */
void hal_disable_profile_timer(void);

/* The timer's handler calls this with the address that it interrupted. */
void __profile_hit(uintptr_t pc);

/* The HAL's mcount stub calls this, having saved the argument registers. */
void __profile_mcount(uintptr_t caller_pc, uintptr_t callee_pc);

#ifdef __cplusplus
}
#endif

#endif
