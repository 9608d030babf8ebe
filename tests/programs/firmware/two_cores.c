/* Two RISC-V harts, truly in parallel, count the same arcs and switch threads. Built with -pg. */
#include "riscv/cpu.h"
#include "work.h"

#define ROUNDS 2000
#define CALLS_IN_A_ROUND 50

void second_reset(void);

static _Alignas(16) char second_stack[4096];
static rtgprof_thread threads[2][2];
static volatile uintptr_t trap_vector;
static volatile unsigned second_ready, second_done;

SEPARATE static void shared(void)
{
    spend(200);
}

SEPARATE RTGPROF_UNPROFILED static void take_turns(const rtgprof_thread *own)
{
    for (int round = 0; round < ROUNDS; round++) {
        rtgprof_thread_switch(own[round % 2]);
        for (int call = 0; call < CALLS_IN_A_ROUND; call++)
            shared();
    }
}

RTGPROF_UNPROFILED static void second_main(void)
{
    while (!trap_vector)
        continue;
    __asm__ volatile("fence\n csrw mtvec, %0" : : "r"(trap_vector) : "memory");
    rtgprof_timer_reload(1);
    CSR_SET(mie, 1U << TIMER_INTERRUPT);
    CSR_SET(mstatus, 8);
    second_ready = 1;
    take_turns(threads[1]);
    __asm__ volatile("fence" : : : "memory");
    for (second_done = 1;;)
        __asm__ volatile("wfi");
}

/* The test points the second hart here. */
__attribute__((naked, section(".bank2"))) RTGPROF_UNPROFILED void second_reset(void)
{
    __asm__ volatile("la sp, %0\n tail %1" : : "i"(second_stack + 4096), "i"(second_main));
}

RTGPROF_UNPROFILED int main(void)
{
    static const char names[4][3] = {"0a", "0b", "1a", "1b"};
    for (unsigned i = 0; i < 4; i++)
        threads[i / 2][i % 2] = rtgprof_thread_create(i + 1, names[i], 1);
    CHECK(profile_on(_stext, _etext, 4, 500) == 0);
    /* Naming second_reset keeps it in the link. */
    __asm__ volatile("fence\n csrr %0, mtvec" : "=r"(trap_vector) : "r"(second_reset) : "memory");
    while (!second_ready)
        continue;
    take_turns(threads[0]);
    while (!second_done)
        continue;
    save_and_exit();
}
