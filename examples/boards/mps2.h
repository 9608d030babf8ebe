/* Arm's MPS2 with the AN385 (Cortex-M3) or AN386 (Cortex-M4F) image. */
#ifndef MPS2_H
#define MPS2_H

#include "cortex-m/nvic.h"

#define MPS2_HZ 25000000
#define MPS2_COUNTER REGISTER(0x40028018)

enum mps2_irq {
    GPIO0_IRQ = 6,
    GPIO1_IRQ,
    TIMER0_IRQ,
    TIMER1_IRQ,
    DUAL_TIMER_IRQ,
    ETHERNET_IRQ = 13,
};

/* A program that enables one of these interrupts defines its handler. */
void Gpio0_Handler(void);
void Gpio1_Handler(void);
void Ethernet_Handler(void);

#endif
