/* Jobs whose times are hard to get right. The argument names the case. The clock wraps in 172 s. */
#include "mps2.h"
#include "work.h"

#define SECOND_US 1000000

static void wake_up(void)
{
}

/* By the board's counter, since the emulator's timers lose periods in sleep. Up to 0.2 s late. */
static void sleep_seconds(uint32_t seconds)
{
    uint32_t last = MPS2_COUNTER;
    for (uint64_t slept = 0; slept < (uint64_t)seconds * MPS2_HZ;) {
        __asm__ volatile("wfi");
        uint32_t now = MPS2_COUNTER;
        slept += now - last;
        last = now;
    }
}

static void run_job(const char *name, uint32_t deadline_seconds, uint32_t response_seconds)
{
    profile_job_begin(name, deadline_seconds * SECOND_US);
    sleep_seconds(response_seconds);
    profile_job_end();
}

static void pass_the_wrap(void)
{
    run_job("met", 300, 200);
    run_job("missed", 10, 175);
    run_job("missed", 10, 5);
    run_job("far", 200, 400);
    profile_job_begin("stuck", 10 * SECOND_US);
    sleep_seconds(175);
}

static void begin_step_while_paused(void)
{
    profile_pause();
    profile_job_begin("step", 1000);
    profile_resume();
}

static void begin_step_without_room(void)
{
    static char names[400][2];
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        names[i][0] = 'x';
        profile_job_begin(names[i], SECOND_US);
        profile_job_end();
    }
    profile_job_begin("step", 1000);
}

static void nest(void (*begin_step)(void))
{
    for (int i = 0; i < 3; i++) {
        profile_job_begin("frame", SECOND_US);
        begin_step();
        profile_job_end();
        sleep_seconds(2);
        profile_job_end();
    }
}

int main(void)
{
    rtgprof_thread early = rtgprof_thread_create(1, "early", 1);
    rtgprof_thread_switch(early);
    uint64_t no_time = profile_now();
    board_timer_start(BOARD_TICK_TIMER, SECOND_US / 10, wake_up);
    CHECK(profile_on(NULL, NULL, 4, SECOND_US) == 0);
    sleep_seconds(1);
    if (board_has_argument("wrap"))
        pass_the_wrap();
    if (board_has_argument("paused"))
        nest(begin_step_while_paused);
    if (board_has_argument("full"))
        nest(begin_step_without_room);
    if (board_has_argument("release")) {
        rtgprof_thread_switch(rtgprof_thread_create(2, "later", 1));
        profile_job_begin_at("sound", profile_now(), 1000);
        profile_job_end();
        rtgprof_thread_switch(early);
        profile_job_begin_at("unsound", no_time, 1000);
        profile_job_end();
    }
    board_save_snapshot("snapshot");
    return 0;
}
