/* The hooks that -finstrument-functions calls. */
#include "control.h"
#include "ring.h"

#define MEASURED_PAIRS 32
#define MEASUREMENTS 3

/* For a port with a cheaper clock, which must not go back before `earliest`. */
#ifndef RTGPROF_CALL_CLOCK
#define RTGPROF_CALL_CLOCK(earliest) rtgprof_clock()
#endif

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

RTGPROF_INLINE void record_call(enum rtgprof_event_type type, void *function, void *site)
{
    if (!rtgprof_gate_open(PROFILE_FUNCTIONS))
        return;
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    if (stream) {
        struct rtgprof_block *block = rtgprof_open_block(stream);
        bool done = block && rtgprof_append(block, RTGPROF_CALL_CLOCK(block->last), type,
                                            RTGPROF_EVENT_POINTERS(type), (uintptr_t)function,
                                            (uintptr_t)site);
        rtgprof_stream_leave(guard);
        if (__builtin_expect(done, 1))
            return;
    }
    rtgprof_record(type, (uintptr_t)function, (uintptr_t)site, PROFILE_FUNCTIONS);
}

__attribute__((used, noinline)) RTGPROF_UNPROFILED void __cyg_profile_func_enter(void *function,
                                                                                 void *site)
{
    record_call(RTGPROF_EVENT_FUNCTION_ENTER, function, site);
}

__attribute__((used, noinline)) RTGPROF_UNPROFILED void __cyg_profile_func_exit(void *function,
                                                                                void *site)
{
    record_call(RTGPROF_EVENT_FUNCTION_EXIT, function, site);
}

/* Runs just before profile_on() begins its run, which disowns these events. The quickest of a few
 * batches leaves out interrupts and keeps the cost of changing blocks. */
RTGPROF_UNPROFILED void rtgprof_measure_function_hooks(void)
{
    RTGPROF_STORE(rtgprof_live.gates, RTGPROF_GATE_TRACE | PROFILE_FUNCTIONS);
    uintptr_t quickest = UINT32_MAX / 256;
    for (int batch = 0; batch < MEASUREMENTS; batch++) {
        uintptr_t start = rtgprof_clock();
        for (int pair = 0; pair < MEASURED_PAIRS; pair++) {
            __cyg_profile_func_enter(&rtgprof, &rtgprof);
            __cyg_profile_func_exit(&rtgprof, &rtgprof);
        }
        uintptr_t ticks = rtgprof_clock() - start;
        quickest = ticks < quickest ? ticks : quickest;
    }
    RTGPROF_STORE(rtgprof_live.gates, 0);
    rtgprof_ring_break();
    RTGPROF_STORE(rtgprof.run.hook_pair_cost, (uint32_t)(quickest * (256 / MEASURED_PAIRS)));
}
