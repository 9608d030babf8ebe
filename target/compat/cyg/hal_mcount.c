/* For a HAL's own mcount stub. It has a file of its own, so that only such a program links arcs. */
#include "../../select.h"

#ifdef RTGPROF_PORT_HAL_TIMER
#include "profile/profile.h"

RTGPROF_UNPROFILED void __profile_mcount(uintptr_t caller_pc, uintptr_t callee_pc)
{
    rtgprof_call(caller_pc, callee_pc);
}
#endif
