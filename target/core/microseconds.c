#include "microseconds.h"

#define US_PER_SECOND 1000000U

/* A 64-bit fraction is off by less than one unit over any 64-bit time. */
struct ratio {
    uint32_t whole;
    uint32_t fraction_high, fraction_low;
};

static struct {
    uint32_t clock_hz;
    struct ratio us_per_tick, ticks_per_us;
} scale;

/* Long division by hand: a 64-bit `/` would pull in a library routine of some 700 bytes. The
 * fraction is rounded up, so that exact multiples come out exact. */
RTGPROF_UNPROFILED static void divide(struct ratio *ratio, uint32_t dividend, uint32_t divisor)
{
    uint64_t rest = dividend % divisor;
    uint64_t fraction = 0;
    for (int bit = 0; bit < 64; bit++) {
        rest <<= 1;
        fraction = fraction << 1 | (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    fraction += rest != 0;
    RTGPROF_STORE(ratio->whole, dividend / divisor);
    RTGPROF_STORE(ratio->fraction_high, (uint32_t)(fraction >> 32));
    RTGPROF_STORE(ratio->fraction_low, (uint32_t)fraction);
}

RTGPROF_UNPROFILED static uint64_t multiply(uint64_t value, const struct ratio *ratio)
{
    /* Callers that race here all write the same numbers. */
    uint32_t clock_hz = RTGPROF_LOAD(rtgprof.run.clock_hz);
    if (RTGPROF_LOAD(scale.clock_hz) != clock_hz) {
        divide(&scale.us_per_tick, US_PER_SECOND, clock_hz);
        divide(&scale.ticks_per_us, clock_hz, US_PER_SECOND);
        RTGPROF_STORE(scale.clock_hz, clock_hz);
    }
    uint64_t low = (uint32_t)value;
    uint64_t high = value >> 32;
    uint32_t fraction_low = RTGPROF_LOAD(ratio->fraction_low);
    uint32_t fraction_high = RTGPROF_LOAD(ratio->fraction_high);
    uint64_t middle = high * fraction_low + (low * fraction_low >> 32);
    uint64_t other = low * fraction_high + (uint32_t)middle;
    return value * RTGPROF_LOAD(ratio->whole) + high * fraction_high + (middle >> 32) +
           (other >> 32);
}

RTGPROF_UNPROFILED uint64_t rtgprof_ticks_to_us(uint64_t ticks)
{
    return multiply(ticks, &scale.us_per_tick);
}

RTGPROF_UNPROFILED uint64_t rtgprof_us_to_ticks(uint64_t us)
{
    return multiply(us, &scale.ticks_per_us);
}
