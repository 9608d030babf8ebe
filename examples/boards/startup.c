#include "startup.h"

extern uint32_t data_in_flash[], data_start[], data_end[], bss_start[], bss_end[];

void start_program(void)
{
    __builtin_memcpy(data_start, data_in_flash, (uintptr_t)data_end - (uintptr_t)data_start);
    __builtin_memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    board_init();
    board_exit(main());
}

__attribute__((used)) void stop_on_fault(void)
{
    board_print("\nhard fault\n");
    for (;;)
        __asm__ volatile("wfi");
}

/* A real board would use WFI. The emulator's clock jumps during that, and timers lose periods. */
void board_idle(void)
{
    for (int turn = 0; turn < 256; turn++)
        __asm__ volatile("" : : : "memory");
}
