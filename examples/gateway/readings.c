/* The table of readings, the median filter in front of it, and the alarm that watches it. */
#include <stdlib.h>
#include <string.h>

#include "gateway.h"

#define MEDIAN_OF 9
#define WAITING_VALUES 32
#define METER_ALARM_LEVEL 450

struct offer {
    enum channel channel;
    float value;
};

static float latest[CHANNELS];
static struct kernel_mutex *table_mutex;
static struct kernel_queue *offers;
static struct kernel_semaphore *level_passed;

COUNTED void readings_set(enum channel channel, float value)
{
    COUNT_CALL();
    kernel_lock(table_mutex);
    latest[channel] = value;
    kernel_unlock(table_mutex);
}

void readings_copy(float values[CHANNELS])
{
    kernel_lock(table_mutex);
    memcpy(values, latest, sizeof latest);
    kernel_unlock(table_mutex);
}

COUNTED void readings_offer(enum channel channel, float value)
{
    COUNT_CALL();
    struct offer *offer = allocate(sizeof *offer);
    *offer = (struct offer){channel, value};
    if (!kernel_send(offers, (uintptr_t)offer))
        free(offer);
}

COUNTED static int compare_floats(const void *left, const void *right)
{
    COUNT_CALL();
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static float median_with(struct offer offer)
{
    static float recent[CHANNELS][MEDIAN_OF];
    static unsigned counts[CHANNELS];
    float sorted[MEDIAN_OF];
    recent[offer.channel][counts[offer.channel]++ % MEDIAN_OF] = offer.value;
    memcpy(sorted, recent[offer.channel], sizeof sorted);
    qsort(sorted, MEDIAN_OF, sizeof *sorted, compare_floats);
    return sorted[MEDIAN_OF / 2];
}

static void aggregator(void)
{
    for (;;) {
        struct offer *offer = (struct offer *)kernel_receive(offers);
        float median = median_with(*offer);
        readings_set(offer->channel, median);
        if (offer->channel == METER && median > METER_ALARM_LEVEL)
            kernel_give(level_passed);
        free(offer);
    }
}

static void alarms(void)
{
    for (unsigned count = 1; kernel_take(level_passed, KERNEL_FOREVER); count++) {
        profile_logf("alarm %u: the meter is over %d", count, METER_ALARM_LEVEL);
        journal_add("alarm", count);
    }
}

void readings_start(void)
{
    table_mutex = kernel_new_mutex("readings");
    offers = kernel_new_queue("offers", WAITING_VALUES);
    level_passed = kernel_new_semaphore("level passed");
    START_THREAD("aggregator", AGGREGATOR_PRIORITY, aggregator);
    START_THREAD("alarms", ALARM_PRIORITY, alarms);
}
