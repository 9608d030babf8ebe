/* A pretend CPU for the core's tests: its clock is set by hand, and an interrupt can be made to
 * arrive at any point where the core unmasks. */
#ifndef TESTS_UNIT_CORE_PRIMITIVES_H
#define TESTS_UNIT_CORE_PRIMITIVES_H

#include <stdbool.h>

#define RTGPROF_CPU_FLAGS 0

typedef bool rtgprof_guard;

rtgprof_guard rtgprof_mask(void);
void rtgprof_unmask(rtgprof_guard guard);

#define rtgprof_active_interrupt() RTGPROF_NO_INTERRUPT

#include "target/arch/firmware.h"

#endif
