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
    const struct rtgprof_run *run = RTGPROF_NEAR(&rtgprof.run);
    uint32_t clearing = RTGPROF_LOAD(rtgprof_live.clearing) % RTGPROF_CLEARING_STEP;
    if (RTGPROF_LOAD(run->state) != RTGPROF_RUNNING || clearing >= RTGPROF_CLEARING_ALL)
        return 0;
    uint32_t gates = clearing ? RTGPROF_GATE_COUNT : RTGPROF_GATE_COUNT | RTGPROF_GATE_TABLES;
    if (RTGPROF_LOAD(run->tracing) && RTGPROF_LOAD(run->clock_hz))
        gates |= RTGPROF_GATE_TRACE | (uint16_t)~RTGPROF_LOAD(run->shut_classes);
    return gates;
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

RTGPROF_INLINE void apply_gates(uint32_t gates)
{
    uintptr_t counting = gates & RTGPROF_GATE_TABLES ? UINTPTR_MAX : 0;
    /* With several cores every sample keeps time, since only a core itself may charge it. */
    bool every_sample = (RTGPROF_CORES > 1) | ((gates & PROFILE_SAMPLES) != 0) |
                        (rtgprof.run.interval_ns > SLOW_INTERVAL_NS);
    RTGPROF_STORE(rtgprof_arc_gate.table, (void *)((uintptr_t)rtgprof.arcs & counting));
    for (unsigned core = 0; core < RTGPROF_CORES; core++) {
        RTGPROF_STORE(rtgprof_samplers[core].size, rtgprof.run.range_size & counting);
        RTGPROF_STORE(rtgprof_samplers[core].detour_mask, every_sample ? 0 : DETOUR_MASK);
    }
}

/* Another core may set gates that are already out of date, so with several each checks again. */
RTGPROF_UNPROFILED static void set_gates(void)
{
    do {
        rtgprof_record(RTGPROF_EVENT_STOP, 0, 0, ~wanted_gates() & RTGPROF_GATE_TRACE);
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
    } while (RTGPROF_CORES > 1 && RTGPROF_LOAD(rtgprof_live.gates) != wanted_gates());
    rtgprof_ring_catch_up();
}

RTGPROF_SHARED void add_clearing(uint32_t amount)
{
    rtgprof_add(&rtgprof_live.clearing, RTGPROF_CLEARING_STEP + amount);
    set_gates();
}

/* The ring is not touched: its blocks carry the run's number. */
RTGPROF_INLINE void begin_run(void)
{
    rtgprof_clear(rtgprof.jobs, sizeof rtgprof.jobs);
    RTGPROF_STORE(rtgprof.run.number, rtgprof.run.number + 1);
    for (struct rtgprof_thread_record *thread = rtgprof.threads;
         thread < rtgprof.threads + RTGPROF_THREAD_SLOTS; thread++) {
        /* The flags come first, so that clearing them too frees the slot. */
        size_t kept =
            RTGPROF_LOAD(thread->flags) & RTGPROF_THREAD_EXITED ? 0 : sizeof thread->flags;
        rtgprof_clear((char *)thread + kept, offsetof(struct rtgprof_thread_record, id) - kept);
    }
    for (unsigned core = 0; core < RTGPROF_CORES; core++)
        RTGPROF_STORE(rtgprof.streams[core].interrupt_ticks, 0);
    rtgprof_update_run();
    RTGPROF_STORE(rtgprof.run.started, rtgprof.run.now);
    RTGPROF_STORE(rtgprof.run.active, 0);
    RTGPROF_STORE(rtgprof.run.reset_requested, 0);
}

/* With RTGPROF_CLEARING_COUNTS the timeline and the thread times run on without a gap. */
RTGPROF_SHARED void clear(uint32_t kind)
{
    rtgprof_control_enter();
    rtgprof_flush();
    add_clearing(kind);
    RTGPROF_STORE(rtgprof.run.counts_cleared,
                  kind == RTGPROF_CLEARING_ALL ? 0 : rtgprof.run.counts_cleared + 1);
    rtgprof_clear(rtgprof.samples, sizeof rtgprof.samples);
    rtgprof_arcs_clear();
    rtgprof_clear(&rtgprof.losses.unplaced_samples,
                  (kind == RTGPROF_CLEARING_ALL ? sizeof rtgprof.losses
                                                : offsetof(struct rtgprof_losses, events)) -
                      offsetof(struct rtgprof_losses, unplaced_samples));
    if (kind == RTGPROF_CLEARING_ALL)
        begin_run();
    add_clearing(-kind);
    rtgprof_control_leave();
}

RTGPROF_INLINE int start_port(struct rtgprof_run *run, uint32_t interval_ns)
{
    if (interval_ns > SLOW_INTERVAL_NS)
        interval_ns = NS_PER_SECOND / ((NS_PER_SECOND + interval_ns / 2) / interval_ns);
    struct rtgprof_timing timing = {.interval_ns = interval_ns};
    int error = rtgprof_port_start(&timing);
    if (error)
        return error;
    RTGPROF_STORE(run->interval_ns, timing.interval_ns);
    RTGPROF_STORE(run->clock_hz, timing.clock_hz);
    RTGPROF_STORE(run->flags, RTGPROF_CPU_FLAGS |
                                  (RTGPROF_OWNS_CORES ? RTGPROF_RUN_CORE_TIMES : 0) |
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

RTGPROF_INLINE void configure(struct rtgprof_run *run, uintptr_t start, uintptr_t end,
                              int bucket_size)
{
    /* gprof halves addresses, so a bucket has at least two bytes. */
    unsigned shift = 1;
    while (1 << shift < bucket_size)
        shift++;
    start &= ~(uintptr_t)1;
    RTGPROF_STORE(run->bucket_shift, (uint8_t)shift);
    RTGPROF_STORE(run->range_start, start);
    RTGPROF_STORE(run->range_size, end ? end - start : UINTPTR_MAX);
    RTGPROF_STORE(run->tracing, RTGPROF_TRACE_AT_START);
}

RTGPROF_UNPROFILED int profile_on(void *start, void *end, int bucket_size, int interval_us)
{
    if (((start || end) && (uintptr_t)start >= (uintptr_t)end) || bucket_size < 1 ||
        bucket_size > MAX_BUCKET_BYTES || interval_us < MIN_INTERVAL_US ||
        interval_us > MAX_INTERVAL_US)
        return PROFILE_BAD_ARGUMENT;
    rtgprof_control_enter();
    rtgprof_flush();
    rtgprof_describe_state();
    add_clearing(RTGPROF_CLEARING_ALL);
    struct rtgprof_run *run = RTGPROF_NEAR(&rtgprof.run);
    configure(run, (uintptr_t)start, (uintptr_t)end, bucket_size);
    int error = start_port(run, (uint32_t)interval_us * 1000);
    RTGPROF_STORE(run->state, error ? RTGPROF_OFF : RTGPROF_RUNNING);
    if (!error && rtgprof_measure_function_hooks)
        rtgprof_measure_function_hooks();
    profile_reset();
    add_clearing(-RTGPROF_CLEARING_ALL);
    rtgprof_control_leave();
    return error;
}

RTGPROF_UNPROFILED void profile_off(void)
{
    rtgprof_control_enter();
    rtgprof_flush();
    if (RTGPROF_OWNS_CORES || RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_OFF) {
        rtgprof_port_stop();
        RTGPROF_STORE(rtgprof.run.state, RTGPROF_OFF);
        profile_reset();
    }
    rtgprof_control_leave();
}

RTGPROF_UNPROFILED void profile_reset(void)
{
    clear(RTGPROF_CLEARING_ALL);
}

RTGPROF_UNPROFILED void rtgprof_clear_counts(void)
{
    clear(RTGPROF_CLEARING_COUNTS);
}

/* Changes a byte of rtgprof.run, if it has the value `from`. */
RTGPROF_SHARED void change(size_t offset, uint8_t from, uint8_t to)
{
    uint8_t *field = (uint8_t *)&rtgprof.run + offset;
    rtgprof_control_enter();
    rtgprof_flush();
    rtgprof_guard guard = rtgprof_mask();
    if (RTGPROF_LOAD(*field) == from)
        RTGPROF_STORE(*field, to);
    rtgprof_unmask(guard);
    set_gates();
    rtgprof_control_leave();
}

RTGPROF_UNPROFILED void profile_pause(void)
{
    change(offsetof(struct rtgprof_run, state), RTGPROF_RUNNING, RTGPROF_PAUSED);
}

RTGPROF_UNPROFILED void profile_resume(void)
{
    change(offsetof(struct rtgprof_run, state), RTGPROF_PAUSED, RTGPROF_RUNNING);
}

RTGPROF_UNPROFILED void profile_trace_start(void)
{
    RTGPROF_STORE(rtgprof.run.flags, RTGPROF_LOAD(rtgprof.run.flags) | RTGPROF_RUN_TRACE_STARTED);
    change(offsetof(struct rtgprof_run, tracing), false, true);
}

RTGPROF_UNPROFILED void profile_trace_stop(void)
{
    change(offsetof(struct rtgprof_run, tracing), true, false);
}

RTGPROF_UNPROFILED void profile_trace_classes(unsigned classes)
{
    rtgprof_control_enter();
    rtgprof_flush();
    RTGPROF_STORE(rtgprof.run.shut_classes, ~classes & PROFILE_ALL_CLASSES);
    set_gates();
    rtgprof_control_leave();
}
