/* Equal work in flash, in a second bank, in RAM and in a critical section. */
#include "work.h"

#define ROUNDS 250
#define WORK_US 1000

SEPARATE static void in_flash(void)
{
    spend_us(WORK_US);
}

SEPARATE __attribute__((section(".bank2"))) static void in_second_bank(void)
{
    spend_us(WORK_US);
}

SEPARATE __attribute__((section(".ram_code"))) static void in_ram(void)
{
    spend_us(WORK_US);
}

SEPARATE static void in_critical_section(void)
{
    uint32_t lock = board_lock();
    spend_us(WORK_US);
    board_unlock(lock);
}

int main(void)
{
    bool first_bank = board_has_argument("first-bank");
    CHECK(profile_on(first_bank ? _stext : NULL, first_bank ? _etext : NULL, 4, 500) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        in_flash();
        in_second_bank();
        in_ram();
    }
    for (int round = 0; round < ROUNDS; round++)
        in_critical_section();
    save_and_exit();
}
