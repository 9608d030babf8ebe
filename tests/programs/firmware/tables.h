/* Ways into the core's tables, for firmware that checks them as it runs. */
#ifndef TESTS_FIRMWARE_TABLES_H
#define TESTS_FIRMWARE_TABLES_H

#include "../../../target/core/arcs.h"
#include "../../../target/core/pool.h"
#include "../../../target/core/porting.h"
#include "../../../target/core/samples.h"

#define FOR_EACH_ARC(arc) RTGPROF_FOR_EACH (struct rtgprof_arc_record, arc, RTGPROF_SECTION_ARCS)

/* Adds arcs from and to no function, until one is lost. */
RTGPROF_INLINE void fill_arcs(void)
{
    for (uintptr_t caller = 2; !rtgprof.losses.calls; caller += 2)
        rtgprof_call(0xf0000000 + caller, 0xf0000000);
}

#endif
