#include "daemon.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "system.h"
#include "usage.h"

#define MOST_FORKS 4
#define DETACH_NS 1000000000U /* from a fork to the new session, and from that to a second fork */
#define LAST_WAIT_MS 100
/* A parent that only waits for the daemon uses less CPU than this, and this share of the time. */
#define IDLE_PARENT_NS 50000000U
#define IDLE_PARENT_SHARE 20

static enum {
    ORDINARY,
    FORKED,
    DETACHED, /* and about to go on */
    WAITING,  /* for the ancestors to end */
} stage;

static struct ancestor {
    pid_t id;
    uint64_t forked_at, cpu_ns;
} ancestors[MOST_FORKS], forking;
static unsigned ancestor_count;
static pid_t own_id; /* a child of vfork() shares our memory */
static uint64_t detached_at;
static bool is_second_fork;

void rtgprof_daemon_before_fork(void)
{
    forking = (struct ancestor){.id = getpid(), .forked_at = rtgprof_monotonic()};
    rtgprof_read_clock(CLOCK_PROCESS_CPUTIME_ID, &forking.cpu_ns);
    is_second_fork = detached_at && forking.forked_at - detached_at < DETACH_NS;
    detached_at = 0;
}

bool rtgprof_daemon_after_fork(bool parent_profiled)
{
    if (stage == ORDINARY)
        ancestor_count = 0;
    bool may_be = (parent_profiled || stage == FORKED) && ancestor_count < MOST_FORKS;
    if (may_be)
        ancestors[ancestor_count++] = forking;
    stage = !may_be ? ORDINARY : is_second_fork ? DETACHED : FORKED;
    own_id = getpid();
    return may_be;
}

void rtgprof_daemon_detach(void)
{
    if (own_id && own_id != getpid())
        return;
    detached_at = rtgprof_monotonic();
    if (stage == FORKED)
        stage = detached_at - ancestors[0].forked_at < DETACH_NS ? DETACHED : ORDINARY;
}

bool rtgprof_daemon_has_detached(void)
{
    if (stage != DETACHED)
        return false;
    stage = WAITING;
    return true;
}

static bool has_ended(const struct ancestor *ancestor)
{
    return (kill(ancestor->id, 0) && errno == ESRCH) ||
           rtgprof_system_is_zombie((uint32_t)ancestor->id);
}

static bool works_on(const struct ancestor *ancestor)
{
    clockid_t clock;
    uint64_t cpu_ns;
    return clock_getcpuclockid(ancestor->id, &clock) == 0 && rtgprof_read_clock(clock, &cpu_ns) &&
           cpu_ns > ancestor->cpu_ns + IDLE_PARENT_NS +
                        (rtgprof_monotonic() - ancestor->forked_at) / IDLE_PARENT_SHARE;
}

static enum rtgprof_succession look(void)
{
    enum rtgprof_succession news = RTGPROF_PARENT_ENDED;
    for (const struct ancestor *each = ancestors; each < ancestors + ancestor_count; each++) {
        if (works_on(each))
            return RTGPROF_PARENT_WORKS_ON;
        if (!has_ended(each))
            news = RTGPROF_NO_NEWS;
    }
    return news;
}

enum rtgprof_succession rtgprof_daemon_watch(bool briefly)
{
    if (stage != WAITING)
        return RTGPROF_NO_NEWS;
    enum rtgprof_succession news = look();
    for (int left = briefly ? LAST_WAIT_MS : 0; news == RTGPROF_NO_NEWS && left; left--) {
        poll(NULL, 0, 1);
        news = look();
    }
    stage = news == RTGPROF_NO_NEWS ? WAITING : ORDINARY;
    return news;
}
