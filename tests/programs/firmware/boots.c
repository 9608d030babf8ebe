/* Boots twice, and sends a snapshot at the end of each boot. The second lasts longer. With the
 * argument "late", the first misses its deadlines; otherwise the two begin alike. */
#include <rtgprof/console.h>

#include "work.h"

/* RAM that start-up leaves alone, and that the emulator clears at power-on. */
#define EARLIER_BOOTS REGISTER(0x20200000)
#define RESET_CONTROL REGISTER(0xe000ed0c)
#define RESET_THE_SYSTEM 0x05fa0004

static void send_snapshot(void)
{
    static struct rtgprof_console console;
    char line[RTGPROF_CONSOLE_LINE_BYTES];
    rtgprof_console_request("snapshot");
    while (rtgprof_console_line(&console, line))
        board_print(line);
}

int main(void)
{
    uint32_t boot = EARLIER_BOOTS++;
    CHECK(profile_on(NULL, NULL, 4, 1000) == 0);
    bool late = board_has_argument("late") & (boot == 0);
    for (uint32_t run = 0; run < 100 + 200 * boot; run++) {
        profile_job_begin("control", 1000);
        spend(late ? INSTRUCTIONS_IN_US(1600) : INSTRUCTIONS_IN_US(400));
        profile_job_end();
    }
    profile_pause();
    board_save_snapshot(boot ? "second" : "first");
    send_snapshot();
    if (boot)
        return 0;
    for (;;)
        RESET_CONTROL = RESET_THE_SYSTEM;
}
