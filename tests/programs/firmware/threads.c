/* Two threads and a handler that take known shares of the CPU, with a queue and a mutex. */
#include "scheduler.h"
#include "tables.h"
#include "work.h"

#define ROUNDS 500

static struct queue orders;
static struct mutex tool;

SEPARATE static void heavy(void)
{
    spend_us(1200);
}

SEPARATE static void light(void)
{
    spend_us(200);
}

SEPARATE static void in_handler(void)
{
    spend_us(100);
}

static void producer(void)
{
    for (uint32_t round = 0; round < ROUNDS; round++) {
        thread_sleep_until(4 * round);
        light();
        queue_send(&orders, round, FOREVER);
        thread_sleep(1);
        mutex_lock(&tool);
        light();
        mutex_unlock(&tool);
    }
    thread_sleep_until(4 * ROUNDS);
    board_print_value("next_sequence", rtgprof.run.next_sequence);
    save_and_exit();
}

static void consumer(void)
{
    for (uintptr_t round = 0, order; queue_receive(&orders, &order, FOREVER); round++) {
        CHECK(order == round);
        mutex_lock(&tool);
        heavy();
        mutex_unlock(&tool);
    }
}

/* The clock passes its wrap 5 ms before the end, where the ring still shows it. */
static void start_below_wraps(void)
{
#if __ARM_ARCH_ISA_THUMB == 2
    REGISTER(0x40028018) = 0U - (4 * ROUNDS - 5) * (rtgprof_clock_start() / 1000);
#endif
    rtgprof.run.number = UINT16_MAX;
    rtgprof.run.next_sequence = UINT32_MAX - 100;
}

int main(void)
{
    static uintptr_t order;
    static struct thread threads[2];
    static STACK(stacks[2], 768);
    queue_init(&orders, "orders", &order, 1);
    mutex_init(&tool, "tool", true);
    thread_create(&threads[0], "producer", 2, producer, stacks[0], sizeof stacks[0]);
    thread_create(&threads[1], "consumer", 1, consumer, stacks[1], sizeof stacks[1]);
    if (board_has_argument("wraps"))
        start_below_wraps();
    CHECK(profile_on(_stext, _etext, 4, 250) == 0);
    board_timer_start(BOARD_URGENT_TIMER, 1700, in_handler);
    scheduler_start();
}
