/* The stub that -pg calls. It has a file of its own, so that only a program with -pg links arcs. */
#include "../../select.h"

#ifdef RTGPROF_PORT_RISCV
void _mcount(uintptr_t caller);

__attribute__((weak, used, noinline)) RTGPROF_UNPROFILED void _mcount(uintptr_t caller)
{
    rtgprof_call(caller, (uintptr_t)__builtin_return_address(0));
}
#endif
