/* The BBC micro:bit's nRF51822, a Cortex-M0. Timer 0 has 32 bits, and timers 1 and 2 have 16. */
#ifndef MICROBIT_H
#define MICROBIT_H

#include "cortex-m/nvic.h"

#define TIMER_HZ 16000000
#define TIMER_IRQ(number) (8 + (number))
#define TIMER(number, offset) REGISTER(0x40008000 + 0x1000 * (number) + (offset))

enum timer_register {
    START = 0x000,
    STOP = 0x004,
    CLEAR = 0x00c,
    CAPTURE_1 = 0x044,
    MATCHED_0 = 0x140,
    SHORTCUTS = 0x200,
    INTERRUPT_ENABLE = 0x304,
    BIT_MODE = 0x508,
    PRESCALER = 0x510,
    COMPARE_0 = 0x540,
    COMPARE_1 = 0x544,
};

#define ON_MATCH_0 (1U << 16)
#define CLEAR_ON_MATCH_0 1

static inline void start_periodic(unsigned timer, unsigned prescaler, uint32_t ticks)
{
    TIMER(timer, STOP) = 1;
    TIMER(timer, CLEAR) = 1;
    TIMER(timer, PRESCALER) = prescaler;
    TIMER(timer, COMPARE_0) = ticks;
    TIMER(timer, MATCHED_0) = 0;
    TIMER(timer, SHORTCUTS) = CLEAR_ON_MATCH_0;
    TIMER(timer, INTERRUPT_ENABLE) = ON_MATCH_0;
    TIMER(timer, START) = 1;
}

#endif
