/* A CPU for the ThreadX port's tests, whose active interrupt the test chooses. */
#include <rtgprof/port.h>

extern unsigned pretend_interrupt;
#define rtgprof_active_interrupt() pretend_interrupt

#include "target/arch/firmware.h"
