/* Sends a snapshot at 115200 baud, while a handler fills the ring many times faster. */
#include <rtgprof/console.h>

#include "work.h"

/* The emulated UART has no speed of its own. */
#define BYTE_US 87

static volatile uint32_t ticks;

static void tick(void)
{
    profile_job_begin("tick", 1000);
    profile_logf("%u", (unsigned)ticks++);
    profile_job_end();
}

int main(void)
{
    static struct rtgprof_console console;
    char line[RTGPROF_CONSOLE_LINE_BYTES];
    CHECK(profile_on(NULL, NULL, 4, 1000) == 0);
    profile_trace_classes(PROFILE_LOG | PROFILE_INTERRUPTS);
    board_timer_start(BOARD_TICK_TIMER, 500, tick);
    while (ticks < 1000)
        continue;

    uint32_t lock = board_lock();
    board_save_snapshot("before");
    rtgprof_console_request("snapshot");
    size_t length = rtgprof_console_line(&console, line);
    board_unlock(lock);
    for (; length; length = rtgprof_console_line(&console, line)) {
        board_print(line);
        spend(length * (uint32_t)INSTRUCTIONS_IN_US(BYTE_US) & ~1U);
    }
    board_print_value("ticks when sent", ticks);

    for (uint32_t end = ticks + 10; ticks < end;)
        continue;
    board_timer_stop(BOARD_TICK_TIMER);
    board_print_value("ticks", ticks);
    save_and_exit();
}
