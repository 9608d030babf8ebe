#include "report/compare/summary_json.h"

json_t *summary_row_json(const struct summary_row *row, const char *seconds, const char *count)
{
    return json_pack("{sf so so}", seconds, row->seconds, "share",
                     row->share < 0 ? json_null() : json_real(row->share), count,
                     json_known_count(row->count));
}

json_t *summary_jobs_json(const struct capture *capture)
{
    json_t *jobs = json_array();
    for (guint i = 0; i < capture->jobs->len; i++) {
        const struct job *job = &g_array_index(capture->jobs, struct job, i);
        json_array_append_new(jobs, json_pack("{ss sI sI so}", "name", job->name, "runs",
                                              (json_int_t)job->runs, "missed",
                                              (json_int_t)job->missed, "worst_seconds",
                                              json_known_seconds(job->runs ? job->worst_ns : -1)));
    }
    return jobs;
}
