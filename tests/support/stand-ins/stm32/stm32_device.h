/* The registers of an STM32F405 that target/timers/stm32.c uses, under their CMSIS names. */
#ifndef STAND_IN_STM32_DEVICE_H
#define STAND_IN_STM32_DEVICE_H

#include <stdint.h>

typedef volatile struct {
    uint32_t CR1, before_dier[2], DIER, SR, EGR, before_cnt[3], CNT, PSC, ARR;
} TIM_TypeDef;

typedef volatile struct {
    uint32_t before_cfgr[2], CFGR, before_apb1enr[13], APB1ENR;
} RCC_TypeDef;

#define TIM2 ((TIM_TypeDef *)0x40000000)
#define TIM5 ((TIM_TypeDef *)0x40000c00)
#define RCC ((RCC_TypeDef *)0x40023800)
#define TIM5_IRQn 50

#define TIM_CR1_CEN 0x01U
#define TIM_CR1_DIR 0x10U
#define TIM_CR1_CMS 0x60U
#define TIM_DIER_UIE 1U
#define TIM_EGR_UG 1U
#define RCC_APB1ENR_TIM2EN 1U
#define RCC_CFGR_PPRE1_Pos 10

extern uint32_t SystemCoreClock;

#define NVIC_SET_BIT(base, irq) (((volatile uint32_t *)(base))[(irq) / 32] = 1U << (irq) % 32)
#define NVIC_EnableIRQ(irq) NVIC_SET_BIT(0xe000e100, irq)
#define NVIC_DisableIRQ(irq) NVIC_SET_BIT(0xe000e180, irq)
#define NVIC_ClearPendingIRQ(irq) NVIC_SET_BIT(0xe000e280, irq)
#define NVIC_SetPriority(irq, priority) (((volatile uint8_t *)0xe000e400)[irq] = (priority) << 4)

#endif
