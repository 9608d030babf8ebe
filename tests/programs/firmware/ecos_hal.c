/* A port written only against eCos's HAL contract: a fixed timer, a hit, and a stub. Built with
 * -pg. */
#include <cyg/profile/profile.h>

#include "mps2.h"
#include "work.h"

#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define GRAIN_US 300

void SysTick_Handler(void);
void __gnu_mcount_nc(void);

RTGPROF_UNPROFILED int hal_enable_profile_timer(int interval_us)
{
    if (interval_us < GRAIN_US)
        return 0;
    interval_us -= interval_us % GRAIN_US;
    SYSTICK_RELOAD = interval_us * (MPS2_HZ / 1000000) - 1;
    SYSTICK_CONTROL = 7;
    return interval_us;
}

__attribute__((naked)) RTGPROF_UNPROFILED void SysTick_Handler(void)
{
    __asm__ volatile("ldr r0, [sp, #24]\n b __profile_hit");
}

__attribute__((naked)) RTGPROF_UNPROFILED void __gnu_mcount_nc(void)
{
    __asm__ volatile("push {r0-r3, lr}\n ldr r0, [sp, #20]\n mov r1, lr\n bl __profile_mcount\n"
                     "pop {r0-r3, ip, lr}\n bx ip");
}

SEPARATE static void three_parts(void)
{
    spend_us(7500);
}

SEPARATE static void one_part(void)
{
    spend_us(2500);
}

int main(void)
{
    CHECK(profile_on(_stext, _etext, 4, GRAIN_US - 1) == PROFILE_NO_TIMER);
    CHECK(profile_on(_stext, _etext, 4, 500) == 0);
    for (int round = 0; round < 100; round++) {
        three_parts();
        one_part();
    }
    save_and_exit();
}
