/* A CPU for the ports' tests, whose active interrupt the test chooses. */
#include <rtgprof/port.h>

extern unsigned pretend_interrupt;
#define rtgprof_active_interrupt() pretend_interrupt

typedef int rtgprof_guard;
#define rtgprof_mask() 0
#define rtgprof_unmask(guard) ((void)(guard))

#include "target/arch/firmware.h"
