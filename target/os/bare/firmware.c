/* The port for any firmware, with or without a kernel, on top of the board's timer and clock. */
#include "../../core/samples.h"
#include "../../core/schedule.h"

#if RTGPROF_OWNS_CORES
#include <rtgprof/board.h>

#define NS_PER_SECOND 1000000000U
#define CALIBRATION_CALLS 8
#define CALIBRATIONS 3
#define NT_GNU_BUILD_ID 3
/* What a sample costs, in eighths of rtgprof_keep_time(). A test compares these with the truth. */
#ifdef RTGPROF_TUNED_SAMPLE
#define COUNTING_COST 14
#else
#define COUNTING_COST 60
#endif
#define TIMELINE_COST 36

/* The linker's note, where the link defines this symbol as its address. */
extern const struct build_id_note {
    uint32_t name_bytes, id_bytes, type;
    char name[4];
    uint8_t id[];
} rtgprof_build_id __attribute__((weak));

#ifdef RTGPROF_CORTEX_M_PRIMITIVES_H
/* Makes the linker take the handler from the library, though start-up code has a weak namesake. */
__asm__(".globl rtgprof_handler_anchor");
#endif

static bool timer_started;

__attribute__((weak)) RTGPROF_UNPROFILED int rtgprof_kernel_start(void)
{
    return 0;
}

/* value * numerator / denominator, rounded. A 64-bit `/` would pull in some 700 bytes. */
RTGPROF_SHARED uint32_t scale(uint32_t value, uint32_t numerator, uint32_t denominator)
{
    uint64_t product = (uint64_t)value * numerator + denominator / 2;
    uint32_t quotient = 0;
    for (uint32_t bit = 1U << 31; bit; bit >>= 1) {
        if ((uint64_t)(quotient | bit) * denominator <= product)
            quotient |= bit;
    }
    return quotient;
}

RTGPROF_UNPROFILED uint32_t rtgprof_timer_ticks(struct rtgprof_timing *timing, uint32_t timer_hz)
{
    uint32_t ticks = scale(timing->interval_ns, timer_hz, NS_PER_SECOND);
    /* With fewer there is nothing to dither. */
    ticks = ticks < 2 ? 2 : ticks;
    timing->timer_ticks = ticks;
    timing->interval_ns = scale(ticks, NS_PER_SECOND, timer_hz);
    /* The timer may fire before profile_on() goes on, and must then be reloaded sensibly. */
    rtgprof_samples_configure(ticks);
    return ticks;
}

/* Reloading comes first, so that the handler's own time does not stretch the interval. */
RTGPROF_UNPROFILED void rtgprof_timer_interrupt(uintptr_t pc, unsigned interrupt)
{
    static uint32_t next_ticks[RTGPROF_CORES];
    uint32_t *ticks = &next_ticks[rtgprof_core()];
    /* One left from an earlier interval, or none at all, is out of range. */
    const struct rtgprof_sampler *sampler = &rtgprof_samplers[rtgprof_core()];
    rtgprof_timer_reload(*ticks - sampler->shortest < sampler->spread ? *ticks : sampler->spread);
    *ticks = rtgprof_sample(pc, interrupt);
}

/* The sampler cannot sample itself, so its cost is scaled from a part of it that can be timed. */
RTGPROF_INLINE void calibrate(void)
{
    uint32_t quickest = UINT32_MAX;
    for (int batch = 0; batch < CALIBRATIONS; batch++) {
        uint32_t start = rtgprof_clock();
        for (int call = RTGPROF_NEAR(CALIBRATION_CALLS); call; call--)
            rtgprof_keep_time();
        uint32_t ticks = rtgprof_clock() - start;
        quickest = ticks < quickest ? ticks : quickest;
    }
    uint32_t eighth = quickest * (RTGPROF_COST_UNITS / 8 / CALIBRATION_CALLS);
    rtgprof.run.sample_cost = eighth * COUNTING_COST;
    rtgprof.run.timeline_cost = eighth * TIMELINE_COST;
}

RTGPROF_INLINE void copy_build_id(void)
{
    const struct build_id_note *note = &rtgprof_build_id;
    /* A link without --build-id leaves the symbol on whatever follows. */
    if (note && note->name_bytes == sizeof note->name && note->type == NT_GNU_BUILD_ID) {
        rtgprof.run.build_id_bytes =
            note->id_bytes < RTGPROF_BUILD_ID_BYTES ? note->id_bytes : RTGPROF_BUILD_ID_BYTES;
        __builtin_memcpy(rtgprof.run.build_id, note->id, rtgprof.run.build_id_bytes);
    }
}

RTGPROF_UNPROFILED void rtgprof_port_stop(void)
{
    if (timer_started)
        rtgprof_timer_stop();
}

RTGPROF_UNPROFILED int rtgprof_port_start(struct rtgprof_timing *timing)
{
    rtgprof_port_stop();
    timing->clock_hz = rtgprof_clock_start();
    copy_build_id();
    calibrate();
    int error = rtgprof_kernel_start();
    if (error)
        return error;
    timer_started = rtgprof_timer_start(timing);
    return timer_started ? 0 : PROFILE_NO_TIMER;
}
#endif
