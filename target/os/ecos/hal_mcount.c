/* For the HAL's mcount stub. It has a file of its own, so that only a program with -pg links arcs.
 */
#include <cyg/profile/profile.h>
#include <rtgprof/port.h>

RTGPROF_UNPROFILED void __profile_mcount(uintptr_t caller_pc, uintptr_t callee_pc)
{
#ifdef CYGPKG_PROFILE_CALLGRAPH
    rtgprof_call(caller_pc, callee_pc);
#else
    (void)caller_pc;
    (void)callee_pc;
#endif
}
