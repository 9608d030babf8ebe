/* Wired sensors: six temperature probes with a thread each, and a meter on a serial bus. */
#include <math.h>

#include "devices.h"
#include "gateway.h"

#define FASTEST_PROBE_MS 31
#define BUS_POLL_MS 15
#define REPLY_BYTES 64

static struct job reply = {.truth = {.name = "bus reply", .deadline_us = 4000}};

/* Steinhart and Hart's equation for a thermistor. */
COUNTED static double celsius(double ohms)
{
    COUNT_CALL();
    double logarithm = log(ohms);
    return 1 / (1.129e-3 + 2.341e-4 * logarithm + 8.775e-8 * pow(logarithm, 3)) - 273.15;
}

static void probe(void)
{
    static unsigned started;
    unsigned number = __atomic_fetch_add(&started, 1, __ATOMIC_RELAXED);
    for (uint32_t wake = kernel_now(), random = number;;) {
        kernel_sleep_period(&wake, FASTEST_PROBE_MS + 6 * number);
        readings_offer(FIRST_PROBE + number, (float)celsius(9000 + random_below(&random, 2000)));
    }
}

COUNTED static uint16_t modbus_crc(const uint8_t *bytes, size_t count)
{
    COUNT_CALL();
    uint16_t crc = 0xffff;
    while (count--) {
        crc ^= *bytes++;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? crc >> 1 ^ 0xa001 : crc >> 1;
    }
    return crc;
}

static void reply_arrived(void)
{
    job_release(&reply);
}

static void bus(void)
{
    uint8_t bytes[REPLY_BYTES] = {0};
    bus_connect(reply_arrived);
    for (uint32_t wake = kernel_now(), random = 0;;) {
        kernel_sleep_period(&wake, BUS_POLL_MS);
        bus_begin_transfer();
        job_wait_and_begin(&reply);
        bytes[random_below(&random, REPLY_BYTES)]++;
        uint16_t value = modbus_crc(bytes, sizeof bytes);
        job_end(&reply);
        readings_offer(METER, (float)value / 100);
    }
}

void sensors_start(void)
{
    reply.released = kernel_new_semaphore("bus done");
    START_THREAD("bus", BUS_PRIORITY, bus);
    START_THREAD("probe 1", SENSOR_PRIORITY, probe);
    START_THREAD("probe 2", SENSOR_PRIORITY, probe);
    START_THREAD("probe 3", SENSOR_PRIORITY, probe);
    START_THREAD("probe 4", SENSOR_PRIORITY, probe);
    START_THREAD("probe 5", SENSOR_PRIORITY, probe);
    START_THREAD("probe 6", SENSOR_PRIORITY, probe);
}
