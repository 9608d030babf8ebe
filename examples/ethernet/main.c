/*
 * Threads on the example scheduler, profiled over Ethernet and the console while they run.
 * With the argument "spin", the self-test never sleeps and so takes all the spare CPU time.
 */
#include <rtgprof/profile.h>

#include "scheduler.h"
#include "servers.h"
#include "vibration.h"

enum priority {
    SELF_TEST = 2,
    ANALYSIS,
    SENSOR = SERVER_PRIORITY + 1,
};

#define SENSOR_DEADLINE_US 1000
#define SELF_TEST_PAUSE_MS 200

static struct queue windows;
static bool spinning;
static volatile unsigned frequency;

static void sensor(void)
{
    static int16_t buffers[2][WINDOW];
    for (uint32_t tick = scheduler_ticks(), count = 0;; count++) {
        thread_sleep_until(++tick);
        profile_job_begin("read sensor", SENSOR_DEADLINE_US);
        int16_t *window = buffers[count / WINDOW % 2];
        window[count % WINDOW] = read_filtered();
        if (count % WINDOW == WINDOW - 1)
            queue_send(&windows, (uintptr_t)window, 0);
        profile_job_end();
    }
}

static void analysis(void)
{
    for (uintptr_t window; queue_receive(&windows, &window, FOREVER);)
        frequency = strongest_frequency((const int16_t *)window);
}

static void self_test(void)
{
    for (uint32_t expected = check_flash(); check_flash() == expected;)
        thread_sleep(spinning ? 0 : SELF_TEST_PAUSE_MS);
    board_print("the code has changed\n");
}

int main(void)
{
    static uintptr_t window;
    static struct thread threads[3];
    static STACK(stacks[3], 512);

    spinning = board_has_argument("spin");
    if (profile_on(_stext, _etext, 4, 1000) != 0)
        board_print("running without the profiler\n");

    queue_init(&windows, "windows", &window, 1);
    thread_create(&threads[0], "sensor", SENSOR, sensor, stacks[0], sizeof stacks[0]);
    thread_create(&threads[1], "analysis", ANALYSIS, analysis, stacks[1], sizeof stacks[1]);
    thread_create(&threads[2], "self-test", SELF_TEST, self_test, stacks[2], sizeof stacks[2]);
    scheduler_start();
}
