/* Uses the whole API, with results that are known: 3 runs of a job that miss once, 1,500 calls. */
#include <rtgprof/port.h>
#include <rtgprof/profile.h>

static volatile unsigned sink;

__attribute__((noinline)) static void step(void)
{
    sink++;
}

static void steps(int count)
{
    for (int i = 0; i < count; i++)
        step();
}

static void run_job(uint32_t deadline_us)
{
    uint64_t release = profile_now();
    profile_job_begin_at("control", release, deadline_us);
    steps(500);
    while (profile_now() < release + 3000)
        sink++;
    profile_job_end();
}

#ifdef __linux__
/* The library knows the threads, and PROFILE_FILE saves the snapshot. */
static void become_worker(void)
{
}

static void save(void)
{
}
#else
#include <rtgprof/console.h>

void board_print(const char *text);
void board_save_snapshot(const char *name);

static void become_worker(void)
{
    rtgprof_thread_switch(rtgprof_thread_create(0x1234, "program", 3));
}

static void save(void)
{
    static struct rtgprof_console console;
    char line[RTGPROF_CONSOLE_LINE_BYTES];
    rtgprof_console_request("snapshot");
    while (rtgprof_console_line(&console, line))
        board_print(line);
    board_save_snapshot("snapshot");
}
#endif

int main(void)
{
    if (profile_on(0, 0, 0, 1000) != PROFILE_BAD_ARGUMENT || profile_on(0, 0, 16, 1000) != 0)
        return 1;
    profile_off();
    if (profile_on(0, 0, 4, 1000) != 0)
        return 2;
    become_worker();
    steps(7);
    profile_reset();

    profile_pause();
    steps(11);
    profile_resume();

    profile_trace_classes(PROFILE_ALL_CLASSES);
    profile_trace_stop();
    profile_logf("unseen");
    profile_trace_start();

    run_job(50000000);
    run_job(1000);
    profile_job_begin("control", 50000000);
    steps(500);
    profile_job_end();
    profile_logf("%s %d %.1f", "done", -42, 2.5);

    profile_pause();
    save();
    return 0;
}
