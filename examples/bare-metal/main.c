/* A main loop with no kernel. It polls the console, and with WITH_NETWORK the TFTP server too. */
#include <rtgprof/console.h>
#include <rtgprof/profile.h>

#include "board.h"

#ifdef WITH_NETWORK
#include "network.h"
#endif

#define SEPARATE __attribute__((noinline, noclone))

static volatile uint32_t uptime_ms;
static volatile unsigned primes_found;

static void count_millisecond(void)
{
    uptime_ms++;
}

SEPARATE static bool is_prime(uint32_t number)
{
    for (uint32_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return false;
    }
    return true;
}

SEPARATE static void search_primes(void)
{
    static uint32_t candidate;
    for (int i = 0; i < 16; i++)
        primes_found += is_prime(1000000 + candidate++ % 1000000);
}

/* One line for each turn of the loop, so that a dump never holds up the work for long. */
static void poll_console(void)
{
    static struct rtgprof_console console;
    char line[RTGPROF_CONSOLE_LINE_BYTES];
    for (int byte; (byte = board_get()) >= 0;)
        rtgprof_console_receive((char)byte);
    if (rtgprof_console_line(&console, line))
        board_print(line);
}

#ifdef WITH_NETWORK
static uint32_t milliseconds(void)
{
    return uptime_ms;
}
#else
#define network_start(milliseconds) true
#define network_poll()
#endif

int main(void)
{
    board_timer_start(BOARD_TICK_TIMER, 1000, count_millisecond);
    if (profile_on(_stext, _etext, 4, 1000) == 0 && network_start(milliseconds))
        board_print("serving\n");
    for (;;) {
        search_primes();
        poll_console();
        network_poll();
    }
}
