/*
 * A timer and a clock for STM32, with or without a kernel. In rtgprof_config.h, define
 * RTGPROF_TIMER_STM32 as the name of the CMSIS device header, such as "stm32f4xx.h".
 */
#include "../select.h"

#ifdef RTGPROF_PORT_STM32
#include RTGPROF_TIMER_STM32
#include <rtgprof/board.h>

/* The number of a timer out of TIM2 to TIM5. <rtgprof/config.h> has that of the clock. */
#ifndef RTGPROF_STM32_SAMPLER
#ifdef TIM5
#define RTGPROF_STM32_SAMPLER 5
#else
#define RTGPROF_STM32_SAMPLER 3
#endif
#endif

/* 0 sees into the kernel's critical sections and every handler that is less urgent. */
#ifndef RTGPROF_STM32_PRIORITY
#define RTGPROF_STM32_PRIORITY 0
#endif

#if RTGPROF_STM32_CLOCK == RTGPROF_STM32_SAMPLER || RTGPROF_STM32_CLOCK < 2 || \
    RTGPROF_STM32_CLOCK > 5 || RTGPROF_STM32_SAMPLER < 2 || RTGPROF_STM32_SAMPLER > 5
#error "RTGPROF_STM32_CLOCK and RTGPROF_STM32_SAMPLER must be different numbers from 2 to 5"
#endif

#define PASTE(number, suffix) TIM##number##suffix
#define TIMER(number, suffix) PASTE(number, suffix)
#define CLOCK TIMER(RTGPROF_STM32_CLOCK, )
#define SAMPLER TIMER(RTGPROF_STM32_SAMPLER, )
#define SAMPLER_IRQ TIMER(RTGPROF_STM32_SAMPLER, _IRQn)
#define SAMPLER_HANDLER TIMER(RTGPROF_STM32_SAMPLER, _IRQHandler)

/* Every family has TIM2 to TIM5 in the lowest bits of this register. */
#if defined(RCC_APB1ENR_TIM2EN)
#define BUS_ENABLE RCC->APB1ENR
#elif defined(RCC_APB1ENR1_TIM2EN)
#define BUS_ENABLE RCC->APB1ENR1
#elif defined(RCC_APB1LENR_TIM2EN)
#define BUS_ENABLE RCC->APB1LENR
#elif defined(RCC_APBENR1_TIM2EN)
#define BUS_ENABLE RCC->APBENR1
#else
#error "RTGPROF_TIMER_STM32 needs a device that has TIM2"
#endif

#define NARROW_LIMIT 0xffffU

#ifndef RTGPROF_STM32_TIMER_HZ
#if defined(RCC_CFGR_PPRE1_Pos)
#define BUS_PRESCALER (RCC->CFGR >> RCC_CFGR_PPRE1_Pos)
#elif defined(RCC_CFGR_PPRE_Pos)
#define BUS_PRESCALER (RCC->CFGR >> RCC_CFGR_PPRE_Pos)
#else
#error "Define RTGPROF_STM32_TIMER_HZ as the rate of the APB1 timer clock"
#endif

#if defined(RCC_DCKCFGR_TIMPRE)
#define FASTER_TIMERS (RCC->DCKCFGR & RCC_DCKCFGR_TIMPRE)
#elif defined(RCC_DCKCFGR1_TIMPRE)
#define FASTER_TIMERS (RCC->DCKCFGR1 & RCC_DCKCFGR1_TIMPRE)
#else
#define FASTER_TIMERS 0
#endif

/* Timers run at twice their bus's rate, or four times, but never faster than the core. */
RTGPROF_INLINE uint32_t timer_hz(void)
{
    uint32_t prescaler = BUS_PRESCALER;
    unsigned halvings = prescaler & 4 ? (prescaler & 3) + 1 : 0;
    unsigned doublings = FASTER_TIMERS ? 2 : 1;
    return SystemCoreClock >> (halvings > doublings ? halvings - doublings : 0);
}
#define RTGPROF_STM32_TIMER_HZ timer_hz()
#endif

/* Returns the largest count, which tells the timer's width. */
RTGPROF_UNPROFILED static uint32_t power_up(TIM_TypeDef *timer, unsigned number)
{
    rtgprof_guard guard = rtgprof_mask();
    BUS_ENABLE |= 1U << (number - 2);
    rtgprof_unmask(guard);
    (void)BUS_ENABLE; /* the timer takes two bus cycles to wake */
    timer->ARR = UINT32_MAX;
    return timer->ARR;
}

/* A timer with a prescaler or a shorter count is the application's. */
RTGPROF_UNPROFILED uint32_t rtgprof_clock_start(void)
{
    if (!(CLOCK->CR1 & TIM_CR1_CEN) && power_up(CLOCK, RTGPROF_STM32_CLOCK) == UINT32_MAX)
        CLOCK->CR1 = TIM_CR1_CEN;
    bool free_running = CLOCK->ARR == UINT32_MAX && !CLOCK->PSC &&
                        (CLOCK->CR1 & (TIM_CR1_CEN | TIM_CR1_DIR | TIM_CR1_CMS)) == TIM_CR1_CEN;
    return free_running ? RTGPROF_STM32_TIMER_HZ : 0;
}

RTGPROF_UNPROFILED uintptr_t rtgprof_clock(void)
{
    return CLOCK->CNT;
}

/* It counts down, so that a new period can never be one that the count has already passed. */
RTGPROF_UNPROFILED bool rtgprof_timer_start(struct rtgprof_timing *timing)
{
    if (SAMPLER->CR1 & TIM_CR1_CEN)
        return false; /* the application's */
    uint32_t limit = power_up(SAMPLER, RTGPROF_STM32_SAMPLER);
    struct rtgprof_timing undivided = *timing;
    /* Dithering stretches a period by half. */
    uint32_t divider = rtgprof_timer_ticks(&undivided, RTGPROF_STM32_TIMER_HZ) / (limit / 2) + 1;
    SAMPLER->CR1 = TIM_CR1_DIR;
    rtgprof_timer_reload(rtgprof_timer_ticks(timing, RTGPROF_STM32_TIMER_HZ / divider));
    /* A new prescaler takes effect only at an update. */
    if (SAMPLER->PSC != divider - 1) {
        SAMPLER->PSC = divider - 1;
        SAMPLER->EGR = TIM_EGR_UG;
        SAMPLER->SR = 0;
    }
    SAMPLER->DIER = TIM_DIER_UIE;
    SAMPLER->CR1 = TIM_CR1_DIR | TIM_CR1_CEN;
    NVIC_SetPriority(SAMPLER_IRQ, RTGPROF_STM32_PRIORITY);
    NVIC_EnableIRQ(SAMPLER_IRQ);
    return true;
}

/* A period is one tick longer than ARR, and an ARR of 0 would stop the timer. */
RTGPROF_UNPROFILED void rtgprof_timer_reload(uint32_t ticks)
{
    SAMPLER->SR = 0;
    SAMPLER->ARR = ticks - (ticks > 1);
}

RTGPROF_UNPROFILED void rtgprof_timer_stop(void)
{
    NVIC_DisableIRQ(SAMPLER_IRQ);
    SAMPLER->CR1 = 0;
    SAMPLER->SR = 0;
    NVIC_ClearPendingIRQ(SAMPLER_IRQ);
}

/* Defined here, since the start-up file's weak handler would draw no other file from a library. */
void SAMPLER_HANDLER(void);
RTGPROF_NAKED void SAMPLER_HANDLER(void)
{
    __asm__ volatile("ldr r0, =%c0\n\tbx r0\n\t.ltorg" : : "i"(RTGPROF_SAMPLE_HANDLER));
}
#endif
