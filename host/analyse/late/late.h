/* Jobs and their response times. explanation.h says where the time of one run went. */
#ifndef HOST_ANALYSE_LATE_LATE_H
#define HOST_ANALYSE_LATE_LATE_H

#include "analyse/schedule/schedule.h"

struct late_run {
    int64_t release;
    int64_t begin; /* or UNKNOWN_TIME */
    int64_t end;   /* of the capture, if unfinished */
    int64_t deadline_ns;
    uint32_t thread; /* or NO_INDEX */
    uint16_t cpu;    /* or NO_CPU */
    bool unfinished;
    bool undated; /* only its length is known; it is placed before every event */
};

static inline int64_t late_response(const struct late_run *run)
{
    return run->end - run->release;
}

/* A job without a deadline never misses. */
static inline bool late_missed(const struct late_run *run)
{
    return run->deadline_ns > 0 && late_response(run) > run->deadline_ns;
}

static inline bool late_run_exists(const struct late_run *run)
{
    return run->release != UNKNOWN_TIME;
}

struct late_job {
    const char *name;
    uint32_t thread;
    int64_t deadline_ns;
    bool whole_run;        /* the next two lines are the target's counts, not those of `recorded` */
    uint64_t runs, missed; /* of finished runs */
    int64_t best_ns, mean_ns, worst_ns; /* or UNKNOWN_TIME, as the next line */
    int64_t median_ns, p90_ns, p99_ns;  /* of `recorded` */
    GArray *recorded;                   /* struct late_run: the finished ones, by release */
    struct late_run worst, overdue;     /* see late_run_exists() */
    struct baseline *baseline;          /* made when first needed; see late_baseline() */
};

struct late {
    struct capture *capture;
    GArray *jobs; /* struct late_job */
    bool use_calls;
    /* Made when first needed. */
    struct history *history;
    struct hottest *hottest;
};

/* With `deadline_ns` 0, the jobs that the program marked, if any. Otherwise each selected thread is
 * a job, and each stretch from its waking to its next wait a run. */
struct late *late_analyse(struct capture *capture, const struct selection *selection,
                          int64_t deadline_ns);
void late_free(struct late *late);

static inline struct late_job *late_job_at(const struct late *late, guint index)
{
    return &g_array_index(late->jobs, struct late_job, index);
}

static inline const struct late_run *late_run_at(const struct late_job *job, guint index)
{
    return &g_array_index(job->recorded, struct late_run, index);
}

/* Up to `most` of the recorded runs that missed (struct late_run *), longest first. */
GPtrArray *late_misses(const struct late_job *job, guint most);

const struct history *late_history(struct late *late);

typedef struct late Late;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Late, late_free)

#endif
