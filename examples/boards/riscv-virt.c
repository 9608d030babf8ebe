/* QEMU's RISC-V "virt" board. Both timers share the real-time clock's alarm. */
#include "riscv/cpu.h"

#define UART_DATA (*(volatile uint8_t *)0x10000000)
#define UART_STATE (*(volatile uint8_t *)0x10000005)
#define UART_RECEIVED 0x01U
#define UART_READY 0x20U

#define RTC_IRQ 11
#define RTC_NS_LOW REGISTER(0x00101000)
#define RTC_NS_HIGH REGISTER(0x00101004)
#define RTC_ALARM_LOW REGISTER(0x00101008)
#define RTC_ALARM_HIGH REGISTER(0x0010100c)
#define RTC_INTERRUPT_ENABLE REGISTER(0x00101010)
#define RTC_ACKNOWLEDGE REGISTER(0x0010101c)

#define PLIC_PRIORITY(irq) REGISTER(0x0c000000 + 4 * (irq))
#define PLIC_ENABLE REGISTER(0x0c002000)
#define PLIC_CLAIM REGISTER(0x0c200004)

static struct timer {
    void (*handler)(void);
    uint64_t due_ns, period_ns;
} timers[BOARD_TIMERS];

static uint64_t now_ns(void)
{
    uint32_t low = RTC_NS_LOW; /* this latches the high half */
    return (uint64_t)RTC_NS_HIGH << 32 | low;
}

static void set_alarm(void)
{
    const struct timer *first = NULL;
    for (const struct timer *timer = timers; timer < timers + BOARD_TIMERS; timer++) {
        if (timer->handler && (!first || timer->due_ns < first->due_ns))
            first = timer;
    }
    if (first) {
        RTC_ALARM_HIGH = (uint32_t)(first->due_ns >> 32);
        RTC_ALARM_LOW = (uint32_t)first->due_ns;
    }
}

void board_external_interrupt(void)
{
    rtgprof_interrupt_enter(EXTERNAL_INTERRUPT);
    uint32_t irq = PLIC_CLAIM;
    RTC_ACKNOWLEDGE = 1;
    uint64_t now = now_ns();
    for (struct timer *timer = timers; timer < timers + BOARD_TIMERS; timer++) {
        if (timer->handler && timer->due_ns <= now) {
            timer->due_ns += timer->period_ns;
            timer->handler();
        }
    }
    PLIC_CLAIM = irq;
    set_alarm();
    rtgprof_interrupt_exit();
}

void board_init(void)
{
    PLIC_ENABLE = 1U << RTC_IRQ;
    PLIC_PRIORITY(RTC_IRQ) = 1;
    RTC_INTERRUPT_ENABLE = 1;
}

void board_put(char byte)
{
    while (!(UART_STATE & UART_READY))
        continue;
    UART_DATA = (uint8_t)byte;
}

int board_get(void)
{
    return UART_STATE & UART_RECEIVED ? UART_DATA : -1;
}

void board_timer_start(enum board_timer timer, uint32_t period_us, void (*handler)(void))
{
    uint32_t lock = board_lock();
    timers[timer] = (struct timer){handler, now_ns() + period_us * 1000ULL, period_us * 1000ULL};
    set_alarm();
    board_unlock(lock);
}

void board_timer_stop(enum board_timer timer)
{
    uint32_t lock = board_lock();
    timers[timer].handler = NULL;
    board_unlock(lock);
}
