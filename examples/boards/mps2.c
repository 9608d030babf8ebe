#include "mps2.h"

#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVISOR REGISTER(0x40004010)
#define UART_SENDING 1U
#define UART_RECEIVED 2U

struct timer {
    uint32_t control, value, reload, acknowledge;
};

#define TIMER(number) ((volatile struct timer *)(0x40000000 + 0x1000 * (number)))
#define RUN_WITH_INTERRUPT 9

static void (*handlers[BOARD_TIMERS])(void);

static void Timer0_Handler(void)
{
    TIMER(0)->acknowledge = 1;
    run_hooked(handlers[0]);
}

static void Timer1_Handler(void)
{
    TIMER(1)->acknowledge = 1;
    run_hooked(handlers[1]);
}

#pragma weak Gpio0_Handler
#pragma weak Gpio1_Handler
#pragma weak Ethernet_Handler

BOARD_VECTORS static void (*const board_vectors[])(void) = {
    [GPIO0_IRQ] = Gpio0_Handler,
    [GPIO1_IRQ] = Gpio1_Handler,
    [TIMER0_IRQ] = Timer0_Handler,
    [TIMER1_IRQ] = Timer1_Handler,
    [DUAL_TIMER_IRQ] = RTGPROF_SAMPLE_HANDLER,
    [ETHERNET_IRQ] = Ethernet_Handler,
};

void board_init(void)
{
    UART_DIVISOR = MPS2_HZ / 115200;
    UART_CONTROL = 3; /* send and receive */
}

void board_put(char byte)
{
    while (UART_STATE & UART_SENDING)
        continue;
    UART_DATA = (uint8_t)byte;
}

int board_get(void)
{
    return UART_STATE & UART_RECEIVED ? (uint8_t)UART_DATA : -1;
}

void board_timer_start(enum board_timer timer, uint32_t period_us, void (*handler)(void))
{
    handlers[timer] = handler;
    TIMER(timer)->reload = period_us * (MPS2_HZ / 1000000) - 1;
    TIMER(timer)->control = RUN_WITH_INTERRUPT;
    nvic_enable(TIMER0_IRQ + timer, timer == BOARD_URGENT_TIMER ? URGENT_PRIORITY : TICK_PRIORITY);
}

void board_timer_stop(enum board_timer timer)
{
    TIMER(timer)->control = 0;
    TIMER(timer)->acknowledge = 1;
    nvic_disable(TIMER0_IRQ + timer);
}
