/* The calls and signals of <qprofiler.h>. */
#include <qprofiler.h>
#include <signal.h>
#include <unistd.h>

#include "work.h"

APART static void wanted(void)
{
    spin(1000);
}

APART static void unwanted(void)
{
    spin(2000);
}

APART static int trace_back(void **sites, int capacity, void **own_site)
{
    *own_site = __builtin_return_address(0);
    volatile int count = qprofiler_backtrace_self(sites, capacity, 0);
    return count;
}

static void switching(void)
{
    void *sites[32], *site;
    REQUIRE(qprofiler_set_mode(MODE_LOG_FILE, METHOD_ALLOC) == -1);
    REQUIRE(qprofiler_set_mode((qprofiler_mode_t)4, METHOD_DEFAULT) == -1);
    REQUIRE(trace_back(sites, 32, &site) == -1);
    wanted();
    REQUIRE(qprofiler_set_mode(MODE_BACKTRACING, METHOD_DEFAULT) == 0);
    const char *file = getenv("QPROF_FILE");
    REQUIRE(file && access(file, R_OK) == 0);
    unwanted();
    REQUIRE(trace_back(sites, 32, &site) >= 3 && sites[1] == site);
    REQUIRE(trace_back(sites, 1, &site) == 1);
    REQUIRE(qprofiler_set_mode(MODE_KERNEL_TRACE, METHOD_REALTIME) == 0);
    wanted();
    REQUIRE(qprofiler_set_mode(MODE_NONE, METHOD_DEFAULT) == 0);
    unwanted();
    REQUIRE(qprofiler_set_mode(MODE_LOG_FILE, METHOD_DEFAULT) == 0);
    wanted();
}

/* Each line of stdin names the function to call next. */
static void obedient(void)
{
    char line[16];
    for (puts("ready"), fflush(stdout); fgets(line, sizeof line, stdin); fflush(stdout)) {
        (strcmp(line, "wanted\n") == 0 ? wanted : unwanted)();
        puts("done");
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"switching", switching}, {"obedient", obedient}, {NULL, NULL}};
    return run_scenario(scenarios, argv[argc - 1]);
}
