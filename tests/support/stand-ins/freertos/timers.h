#include "FreeRTOS.h"

typedef struct timer *TimerHandle_t;

TimerHandle_t xTimerCreate(const char *name, TickType_t ticks, BaseType_t repeats, void *id,
                           void (*expired)(TimerHandle_t));
BaseType_t xTimerChangePeriod(TimerHandle_t timer, TickType_t ticks, TickType_t patience);
