/*
 * Firmware cannot wait for a lock, so these calls may overlap. Each writes what it wants into
 * rtgprof.run and calls set_gates(), which derives all that the hooks look at. Clearing happens
 * with the gates shut and interrupts enabled.
 */
#include "control.h"

#include "arcs.h"
#include "ring.h"
#include "samples.h"
#include "schedule.h"

#define MAX_BUCKET_BYTES 65536
#define MIN_INTERVAL_US 10
#define MAX_INTERVAL_US 1000000
#define NS_PER_SECOND 1000000000U
/* Beyond this, gmon.out's whole number of samples a second would be off by more than 0.5%. */
#define SLOW_INTERVAL_NS 10000000U
/* The clock is kept every 64 samples: under a second, and so under one wrap at any clock rate. */
#define DETOUR_MASK 63

RTGPROF_UNPROFILED static uint32_t wanted_gates(void)
{
    if (RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_RUNNING || RTGPROF_LOAD(rtgprof_live.clearing))
        return 0;
    if (!RTGPROF_LOAD(rtgprof.run.tracing) || !RTGPROF_LOAD(rtgprof.run.clock_hz))
        return RTGPROF_GATE_COUNT;
    return RTGPROF_GATE_COUNT | RTGPROF_GATE_TRACE |
           (~RTGPROF_LOAD(rtgprof.run.shut_classes) & PROFILE_ALL_CLASSES);
}

RTGPROF_UNPROFILED void rtgprof_update_run(void)
{
    if (RTGPROF_LOAD(rtgprof.run.state) == RTGPROF_OFF)
        return;
    uint64_t now = rtgprof_keep_time();
    rtgprof_guard guard = rtgprof_mask();
    if (now > rtgprof.run.now) {
        if (rtgprof_gate_open(RTGPROF_GATE_COUNT))
            RTGPROF_STORE(rtgprof.run.active, rtgprof.run.active + (now - rtgprof.run.now));
        RTGPROF_STORE(rtgprof.run.now, now);
    }
    rtgprof_unmask(guard);
}

RTGPROF_UNPROFILED static void apply_gates(uint32_t gates)
{
    bool counting = gates != 0 && !RTGPROF_LOAD(rtgprof_live.clearing_counts);
    /* With several cores every sample keeps time, since only a core itself may charge it. */
    bool every_sample = RTGPROF_CORES > 1 || (gates & PROFILE_SAMPLES) ||
                        rtgprof.run.interval_ns > SLOW_INTERVAL_NS;
    RTGPROF_STORE(rtgprof_arc_gate.table, counting ? rtgprof.arcs : NULL);
    for (unsigned core = 0; core < RTGPROF_CORES; core++) {
        RTGPROF_STORE(rtgprof_samplers[core].size, counting ? rtgprof.run.range_size : 0);
        RTGPROF_STORE(rtgprof_samplers[core].detour_mask, every_sample ? 0 : DETOUR_MASK);
    }
}

RTGPROF_UNPROFILED static void set_gates(void)
{
    do {
        if (!(wanted_gates() & RTGPROF_GATE_TRACE))
            rtgprof_record(RTGPROF_EVENT_STOP, 0, 0, RTGPROF_GATE_TRACE);
        rtgprof_update_run();

        rtgprof_guard guard = rtgprof_mask();
        uint32_t gates = wanted_gates();
        uint32_t old = RTGPROF_LOAD(rtgprof_live.gates);
        if (RTGPROF_REPLACE(rtgprof_live.gates, old, gates) && !(gates & RTGPROF_GATE_TRACE))
            rtgprof_ring_break();
        rtgprof_unmask(guard);

        guard = rtgprof_mask();
        apply_gates(RTGPROF_LOAD(rtgprof_live.gates));
        rtgprof_unmask(guard);
    } while (RTGPROF_LOAD(rtgprof_live.gates) != wanted_gates());
    rtgprof_ring_catch_up();
}

RTGPROF_UNPROFILED static void add_clearing(uint32_t amount)
{
    rtgprof_add(&rtgprof_live.clearing, amount);
    set_gates();
}

#define shut_gates() add_clearing(1)
#define reopen_gates() add_clearing(UINT32_MAX)

RTGPROF_UNPROFILED static void clear_counts(void)
{
    rtgprof_add(&rtgprof.run.counts_cleared, 1);
    rtgprof_clear(rtgprof.samples, sizeof rtgprof.samples);
    rtgprof_arcs_clear();
    rtgprof_clear(&rtgprof.losses.unplaced_samples,
                  offsetof(struct rtgprof_losses, events) -
                      offsetof(struct rtgprof_losses, unplaced_samples));
}

/* The ring is not touched: its blocks carry the run's number. */
RTGPROF_UNPROFILED static void begin_run(void)
{
    rtgprof_add(&rtgprof.run.number, 1);
    for (size_t i = 0; i < RTGPROF_THREAD_SLOTS; i++) {
        struct rtgprof_thread_record *thread = &rtgprof.threads[i];
        rtgprof_clear(&thread->switches, sizeof thread->switches + sizeof thread->running);
        if (RTGPROF_LOAD(thread->flags) & RTGPROF_THREAD_EXITED)
            RTGPROF_STORE(thread->flags, 0);
    }
    for (unsigned core = 0; core < RTGPROF_CORES; core++)
        RTGPROF_STORE(rtgprof.streams[core].interrupt_ticks, 0);
    rtgprof_update_run();
    RTGPROF_STORE(rtgprof.run.started, rtgprof.run.now);
    RTGPROF_STORE(rtgprof.run.active, 0);
    RTGPROF_STORE(rtgprof.run.counts_cleared, 0);
    RTGPROF_STORE(rtgprof.run.reset_requested, 0);
    RTGPROF_STORE(rtgprof.losses.present, 1);
}

RTGPROF_UNPROFILED static void clear_all(void)
{
    clear_counts();
    rtgprof_clear(&rtgprof.losses, sizeof rtgprof.losses);
    rtgprof_clear(rtgprof.jobs, sizeof rtgprof.jobs);
    begin_run();
}

RTGPROF_UNPROFILED static void clear_with(void (*clear)(void))
{
    shut_gates();
    clear();
    reopen_gates();
}

RTGPROF_UNPROFILED void rtgprof_finish_debugger_reset(void)
{
    clear_with(begin_run);
}

RTGPROF_UNPROFILED static void enter_control(void)
{
    rtgprof_control_enter();
    if (RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_OFF)
        rtgprof_port_flush();
}

RTGPROF_UNPROFILED static void leave_control(void)
{
    set_gates();
    rtgprof_control_leave();
}

RTGPROF_UNPROFILED static int start_port(void)
{
    struct rtgprof_timing timing = {.interval_ns = rtgprof.run.requested_interval_ns};
    int error = rtgprof_port_start(&timing);
    if (error)
        return error;
    RTGPROF_STORE(rtgprof.run.interval_ns, timing.interval_ns);
    RTGPROF_STORE(rtgprof.run.clock_hz, timing.clock_hz);
    RTGPROF_STORE(rtgprof.run.flags,
                  (rtgprof.run.flags & ~(RTGPROF_RUN_UNDITHERED | RTGPROF_RUN_TRACE_STARTED)) |
                      (timing.timer_ticks ? 0 : RTGPROF_RUN_UNDITHERED));
    rtgprof_samples_configure(timing.timer_ticks);
    /* Cores that were not keeping time while profiling was off agree on it again. */
    uint64_t now = RTGPROF_CORES > 1 ? rtgprof_keep_time() : 0;
    for (unsigned core = 0; RTGPROF_CORES > 1 && core < RTGPROF_CORES; core++) {
        RTGPROF_STORE(rtgprof.streams[core].time, now);
        RTGPROF_STORE(rtgprof.streams[core].since, (uintptr_t)now);
    }
    return 0;
}

RTGPROF_UNPROFILED static void configure(uintptr_t start, uintptr_t end, int bucket_size,
                                         int interval_us)
{
    /* gprof halves addresses, so a bucket has at least two bytes. */
    uint8_t shift = 1;
    while (1 << shift < bucket_size)
        shift++;
    uint32_t interval = (uint32_t)interval_us * 1000;
    if (interval > SLOW_INTERVAL_NS)
        interval = NS_PER_SECOND / ((NS_PER_SECOND + interval / 2) / interval);
    start &= ~(uintptr_t)1;
    RTGPROF_STORE(rtgprof.run.bucket_shift, shift);
    RTGPROF_STORE(rtgprof.run.range_start, start);
    RTGPROF_STORE(rtgprof.run.range_size, end ? end - start : UINTPTR_MAX);
    RTGPROF_STORE(rtgprof.run.requested_interval_ns, interval);
    RTGPROF_STORE(rtgprof.run.tracing, RTGPROF_TRACE_AT_START);
}

RTGPROF_UNPROFILED int profile_on(void *start, void *end, int bucket_size, int interval_us)
{
    if (((start || end) && (uintptr_t)start >= (uintptr_t)end) || bucket_size < 1 ||
        bucket_size > MAX_BUCKET_BYTES || interval_us < MIN_INTERVAL_US ||
        interval_us > MAX_INTERVAL_US)
        return PROFILE_BAD_ARGUMENT;
    enter_control();
    rtgprof_describe_state();
    shut_gates();
    configure((uintptr_t)start, (uintptr_t)end, bucket_size, interval_us);
    int error = start_port();
    RTGPROF_STORE(rtgprof.run.state, error ? RTGPROF_OFF : RTGPROF_RUNNING);
    if (!error && rtgprof_measure_function_hooks)
        rtgprof_measure_function_hooks();
    clear_all();
    reopen_gates();
    rtgprof_control_leave();
    return error;
}

RTGPROF_UNPROFILED void profile_off(void)
{
    enter_control();
    if (RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_OFF) {
        rtgprof_port_stop();
        RTGPROF_STORE(rtgprof.run.state, RTGPROF_OFF);
        clear_with(clear_all);
    }
    rtgprof_control_leave();
}

RTGPROF_UNPROFILED static void change_state(uint8_t from, uint8_t to)
{
    enter_control();
    rtgprof_guard guard = rtgprof_mask();
    if (RTGPROF_LOAD(rtgprof.run.state) == from)
        RTGPROF_STORE(rtgprof.run.state, to);
    rtgprof_unmask(guard);
    leave_control();
}

RTGPROF_UNPROFILED void profile_pause(void)
{
    change_state(RTGPROF_RUNNING, RTGPROF_PAUSED);
}

RTGPROF_UNPROFILED void profile_resume(void)
{
    change_state(RTGPROF_PAUSED, RTGPROF_RUNNING);
}

RTGPROF_UNPROFILED void profile_reset(void)
{
    enter_control();
    clear_with(clear_all);
    rtgprof_control_leave();
}

RTGPROF_UNPROFILED void rtgprof_clear_counts(void)
{
    enter_control();
    /* Only the counters stop; the timeline and the thread times run on without a gap. */
    rtgprof_add(&rtgprof_live.clearing_counts, 1);
    set_gates();
    clear_counts();
    rtgprof_add(&rtgprof_live.clearing_counts, UINT32_MAX);
    leave_control();
}

RTGPROF_UNPROFILED static void set_tracing(bool open)
{
    enter_control();
    RTGPROF_STORE(rtgprof.run.flags, rtgprof.run.flags | open * RTGPROF_RUN_TRACE_STARTED);
    RTGPROF_STORE(rtgprof.run.tracing, open);
    leave_control();
}

RTGPROF_UNPROFILED void profile_trace_start(void)
{
    set_tracing(true);
}

RTGPROF_UNPROFILED void profile_trace_stop(void)
{
    set_tracing(false);
}

RTGPROF_UNPROFILED void profile_trace_classes(unsigned classes)
{
    enter_control();
    RTGPROF_STORE(rtgprof.run.shut_classes, ~classes & PROFILE_ALL_CLASSES);
    leave_control();
}
