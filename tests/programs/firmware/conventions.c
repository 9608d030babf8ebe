/* The stubs keep what the ARM and RISC-V calling conventions make a callee keep, and call the board
 * with the stack aligned. Built with -pg; the link wraps the board's two hot functions. */
#include "work.h"

#ifdef __riscv
#define KEPT_REGISTERS 12
#define STACK_ALIGNMENT 16
#define READ_STACK_POINTER "mv %0, sp"
#define EACH_KEPT(operation) ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11\n" operation "\n.endr\n"
#define CALL_WITH_REGISTERS                                                                        \
    "addi sp, sp, -64\n sw ra, 48(sp)\n sw a2, 52(sp)\n" EACH_KEPT(                                \
        "sw s\\n, 4 * \\n(sp)\n lw s\\n, 4 * \\n(a2)") "jalr a1\n lw a2, 52(sp)\n" EACH_KEPT("sw " \
                                                                                             "s\\" \
                                                                                             "n, " \
                                                                                             "4 "  \
                                                                                             "* "  \
                                                                                             "\\n" \
                                                                                             "(a2" \
                                                                                             ")\n" \
                                                                                             " lw" \
                                                                                             " s"  \
                                                                                             "\\n" \
                                                                                             ", "  \
                                                                                             "4 "  \
                                                                                             "* "  \
                                                                                             "\\n" \
                                                                                             "(sp" \
                                                                                             ")") "lw ra, 48(sp)\n addi sp, sp, 64\n ret"
#else
#define KEPT_REGISTERS 8
#define STACK_ALIGNMENT 8
#define READ_STACK_POINTER "mov %0, sp"
#define FROM_HIGH "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
#define TO_HIGH "mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"
#define CALL_WITH_REGISTERS                                                          \
    ".syntax unified\n push {r2, r4-r7, lr}\n" FROM_HIGH "push {r4-r7}\n"            \
    "ldm r2!, {r4-r7}\n" TO_HIGH "ldm r2!, {r4-r7}\n blx r1\n"                       \
    "ldr r2, [sp, #16]\n adds r2, #16\n stm r2!, {r4-r7}\n subs r2, #32\n" FROM_HIGH \
    "stm r2!, {r4-r7}\n pop {r4-r7}\n" TO_HIGH "pop {r2, r4-r7, pc}"
#endif
#define UNUSED __attribute__((unused))

static volatile uint32_t clock_reads, reloads;

RTGPROF_INLINE void check_alignment(void)
{
    uintptr_t stack;
    __asm__ volatile(READ_STACK_POINTER : "=r"(stack));
    CHECK(stack % STACK_ALIGNMENT == 0);
}

/* A board's function is free to change all of these. */
RTGPROF_INLINE void spoil_scratch_registers(void)
{
#ifndef __riscv
    __asm__ volatile(".syntax unified\n movs r0, #85\n movs r1, r0\n movs r2, r0\n movs r3, r0\n"
                     "mov ip, r0"
                     :
                     :
                     : "r0", "r1", "r2", "r3", "ip", "cc");
#endif
}

uintptr_t real_clock(void) __asm__("__real_rtgprof_clock");
uintptr_t checked_clock(void) __asm__("__wrap_rtgprof_clock");
void real_reload(uint32_t ticks) __asm__("__real_rtgprof_timer_reload");
void checked_reload(uint32_t ticks) __asm__("__wrap_rtgprof_timer_reload");

RTGPROF_UNPROFILED uintptr_t checked_clock(void)
{
    check_alignment();
    spoil_scratch_registers();
    clock_reads++;
    return real_clock();
}

RTGPROF_UNPROFILED void checked_reload(uint32_t ticks)
{
    check_alignment();
    real_reload(ticks);
    spoil_scratch_registers();
    reloads++;
}

/* Calls function(argument) with `registers` in the callee-saved ones, and stores them back. */
__attribute__((naked, noinline)) RTGPROF_UNPROFILED static void
call_with_registers(UNUSED unsigned argument, UNUSED void (*function)(unsigned),
                    UNUSED uint32_t *registers)
{
    __asm__ volatile(CALL_WITH_REGISTERS);
}

SEPARATE RTGPROF_UNPROFILED static bool keeps_registers(void (*function)(unsigned),
                                                        unsigned argument)
{
    uint32_t registers[KEPT_REGISTERS];
    for (unsigned i = 0; i < KEPT_REGISTERS; i++)
        registers[i] = 0xa5c3e100 + i;
    call_with_registers(argument, function, registers);
    bool kept = true;
    for (unsigned i = 0; i < KEPT_REGISTERS; i++)
        kept &= registers[i] == 0xa5c3e100 + i;
    return kept;
}

/* Only mcount and the sampler could change a register here. */
SEPARATE static void counted(unsigned instructions)
{
    spend(instructions);
}

__attribute__((naked)) RTGPROF_UNPROFILED static void careless(UNUSED unsigned argument)
{
#ifdef __riscv
    __asm__ volatile("mv s11, a0\n ret");
#else
    __asm__ volatile("mov r11, r0\n bx lr");
#endif
}

/* Switches to the same thread, within a block, into a new block, and after a long gap. */
RTGPROF_UNPROFILED static void exercise(const rtgprof_thread *threads)
{
    for (unsigned turn = 0; turn < 1000; turn++) {
        CHECK(keeps_registers(rtgprof_thread_switch, threads[turn % 3 / 2]));
        CHECK(keeps_registers(counted, turn % 250 ? 200 : 1000000));
    }
}

RTGPROF_UNPROFILED int main(void)
{
    const rtgprof_thread threads[] = {rtgprof_thread_create(1, "one", 1),
                                      rtgprof_thread_create(2, "two", 1)};
    CHECK(!keeps_registers(careless, 0));
    exercise(threads);
    CHECK(profile_on(_stext, _etext, 4, 100) == 0);
    exercise(threads);
    profile_trace_stop();
    exercise(threads);
    board_print_value("clock_reads", clock_reads);
    board_print_value("reloads", reloads);
    return 0;
}
