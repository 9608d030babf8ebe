/* Three threads and two handlers call hooks and pre-empt each other at random instants, and the
 * sampler pre-empts them all. The ring holds the whole run. */
#include "scheduler.h"
#include "tables.h"
#include "work.h"

#define INTERRUPTS 1000

enum source {
    BACKGROUND,
    MIDDLE,
    URGENT,
    TICK_HANDLER,
    URGENT_HANDLER,
    SOURCES
};

static const char *const names[SOURCES] = {"background", "middle", "urgent", "tick", "alarm"};
static volatile uint32_t rounds[SOURCES];
static uint32_t seeds[SOURCES] = {1, 2, 3, 4, 5};
static struct queue wake_ups[SOURCES];

static uint32_t draw(enum source source, uint32_t choices)
{
    seeds[source] = seeds[source] * 1664525 + 1013904223;
    return (seeds[source] >> 16) % choices;
}

/* Each line's last number follows from the others, so a torn one shows. */
static void play_round(enum source source)
{
    unsigned round = rounds[source]++, check = round * 2654435761U + source;
    spend(2 + 2 * draw(source, 32));
    profile_job_begin(names[source], 40);
    if (round % 8)
        profile_logf("%u %u %u", (unsigned)source, round, check);
    else
        profile_logf("%u %u %llu", (unsigned)source, round, (unsigned long long)check);
    profile_job_end();
}

static void handle(enum board_timer timer, void (*handler)(void), enum source source,
                   enum source woken)
{
    if (rounds[source] + 1 < INTERRUPTS)
        board_timer_start(timer, 20 + draw(source, 600), handler);
    else
        board_timer_stop(timer);
    play_round(source);
    queue_send(&wake_ups[woken], 0, 0);
}

static void tick(void)
{
    handle(BOARD_TICK_TIMER, tick, TICK_HANDLER, MIDDLE);
}

static void alarm(void)
{
    handle(BOARD_URGENT_TIMER, alarm, URGENT_HANDLER, URGENT);
}

static void serve(enum source source)
{
    for (uintptr_t message;;) {
        queue_receive(&wake_ups[source], &message, FOREVER);
        play_round(source);
    }
}

static void middle(void)
{
    serve(MIDDLE);
}

static void urgent(void)
{
    serve(URGENT);
}

static void background(void)
{
    board_timer_start(BOARD_TICK_TIMER, 100, tick);
    board_timer_start(BOARD_URGENT_TIMER, 100, alarm);
    while (rounds[TICK_HANDLER] < INTERRUPTS || rounds[URGENT_HANDLER] < INTERRUPTS)
        play_round(BACKGROUND);
    /* The events begin and end a few instructions inside the totals. No thread pays for that. */
    rtgprof_thread_switch(RTGPROF_NO_THREAD);
    profile_pause();
    board_print_value("handlers' ticks", (uint32_t)rtgprof.streams->record.interrupt_ticks);
    board_print_value("clock", rtgprof.run.clock_hz);
    for (unsigned source = 0; source < SOURCES; source++)
        board_print_value(names[source], rounds[source]);
    save_and_exit();
}

int main(void)
{
    static void (*const entries[])(void) = {background, middle, urgent};
    static uintptr_t messages[3];
    static struct thread threads[3];
    static STACK(stacks[3], 2048);
    CHECK(profile_on(NULL, NULL, 4, 300) == 0);
    for (int i = 0; i < 3; i++) {
        queue_init(&wake_ups[i], names[i], &messages[i], 1);
        thread_create(&threads[i], names[i], 1 + i, entries[i], stacks[i], sizeof stacks[i]);
    }
    scheduler_start();
}
