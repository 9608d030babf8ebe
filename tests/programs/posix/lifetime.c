/* How real programs begin and end: as daemons, killed, or by running themselves again. */
#include <dlfcn.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static const char *program;

APART static void before(void)
{
    burn(0.1);
}

APART static void after(void)
{
    burn(0.1);
}

/* The test ends it by closing its input. */
static void work_and_wait(void)
{
    after();
    puts("ready");
    fflush(stdout);
    REQUIRE(getchar() == EOF);
}

static void by_daemon(void)
{
    start_profile();
    before();
    REQUIRE(daemon(0, 1) == 0);
    work_and_wait();
}

static void by_hand(void)
{
    start_profile();
    before();
    if (fork())
        exit(0);
    REQUIRE(setsid() > 0);
    if (fork())
        _exit(0);
    for (int file = 3; file < 256; file++)
        close(file);
    work_and_wait();
}

/* The child has a session of its own and outlives the parent, but is no daemon. */
static void detached_worker(void)
{
    start_profile();
    int ends[2];
    char byte;
    REQUIRE(pipe(ends) == 0);
    if (fork()) {
        for (int i = 0; i < 5; i++)
            before();
        return;
    }
    REQUIRE(setsid() > 0 && close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0);
    after();
}

static void until_killed(void)
{
    start_profile();
    before();
    puts("ready");
    fflush(stdout);
    for (int round = 0; round < 600; round++) {
        profile_logf("round %d", round);
        after();
    }
}

static void child(void)
{
    REQUIRE(getchar() == EOF);
    start_profile();
    after();
}

/* The child begins its profile once the parent has written its own and gone. */
static void run_child(void)
{
    start_profile();
    before();
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    pid_t id = fork();
    if (id == 0 && dup2(ends[0], STDIN_FILENO) == 0 && close(ends[1]) == 0)
        execl(program, program, "child", NULL);
    printf("child %d\n", id);
}

/* As a shared library's calls do, this one goes past the linker's wrappers. */
static void library_resets_signals(void)
{
    void (*(*unwrapped)(int, void (*)(int)))(int) = dlsym(RTLD_DEFAULT, "signal");
    start_profile();
    for (int number = 1; number < 32; number++)
        unwrapped(number, SIG_DFL);
    for (int i = 0; i < 5; i++)
        after();
}

static void privileged(void)
{
    if (getauxval(AT_SECURE))
        start_profile();
    printf("secure %lu\nready\n", getauxval(AT_SECURE));
    fflush(stdout);
    REQUIRE(getchar() == EOF);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"daemon", by_daemon},
        {"by-hand", by_hand},
        {"detached-worker", detached_worker},
        {"until-killed", until_killed},
        {"child", child},
        {"run-child", run_child},
        {"library-resets-signals", library_resets_signals},
        {"privileged", privileged},
        {NULL, NULL},
    };
    program = argv[0];
    return run_scenario(scenarios, argv[argc - 1]);
}
