/* The sampling handler, an ordinary C call on RISC-V. */
#include "../../select.h"

#ifdef RTGPROF_PORT_RISCV
#include <rtgprof/board.h>

#define MEPC "0x341"
#define MHARTID "-0xec" /* 0xf14, as a signed immediate */

RTGPROF_UNPROFILED void RTGPROF_SAMPLE_HANDLER(void)
{
    uintptr_t pc;
    __asm__ volatile(RTGPROF_CSRRS("%0", MEPC, "zero") : "=r"(pc));
    rtgprof_timer_interrupt(pc, RTGPROF_NO_INTERRUPT);
}

#if RTGPROF_CORES > 1
/* A board whose harts are not numbered from 0 defines its own. */
__attribute__((weak)) RTGPROF_UNPROFILED unsigned rtgprof_core(void)
{
    uintptr_t hart;
    __asm__ volatile(RTGPROF_CSRRS("%0", MHARTID, "zero") : "=r"(hart));
    return (unsigned)hart;
}
#endif
#endif
