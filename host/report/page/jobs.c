/* The page's table of runs, and the text of `rtgprof late` for those that missed. */
#include <stdlib.h>

#include "report/late/late.h"
#include "report/page/data.h"
#include "support/system.h"

/* For each job. Explaining a miss takes time and a kilobyte of the page. */
#define MISSES_EXPLAINED 1000

/* One run's text, or without a run the whole report's. */
static int64_t add_printed(struct page *page, struct late *late, struct late_job *job,
                           const struct late_run *run)
{
    char *text = NULL;
    size_t size;
    FILE *out = system_memory_stream(&text, &size);
    if (!out)
        g_error("out of memory");
    if (run)
        late_print_run(out, late, job, run);
    else
        late_print(out, late);
    fclose(out);
    int64_t row = page_text(page, text);
    free(text);
    return row;
}

static void add_run(struct page *page, struct page_table *table, guint job,
                    const struct late_run *run, int64_t explanation)
{
    PAGE_ROW(table, page_time(page, run->release), late_response(run), job, page_index(run->thread),
             run->deadline_ns, late_missed(run), run->unfinished, explanation);
}

static void add_runs(struct page *page, struct page_table *table, struct late *late, guint index)
{
    struct late_job *job = late_job_at(late, index);
    for (guint i = 0; i < job->recorded->len; i++) {
        if (!late_missed(late_run_at(job, i)))
            add_run(page, table, index, late_run_at(job, i), -1);
    }
    g_autoptr(GPtrArray) misses = late_misses(job, G_MAXUINT);
    if (late_run_exists(&job->overdue) && !job->overdue.undated && page->capture->events->len)
        g_ptr_array_insert(misses, 0, &job->overdue);
    for (guint i = 0; i < misses->len; i++)
        add_run(page, table, index, misses->pdata[i],
                i < MISSES_EXPLAINED ? add_printed(page, late, job, misses->pdata[i]) : -1);
}

void page_add_jobs(struct page *page, const struct selection *selection, int64_t deadline_ns)
{
    struct page_table *table =
        page_table(page, "runs", "begin length job thread deadline missed unfinished explanation");
    json_t *jobs = json_array();
    json_object_set_new(page->summary, "jobs", jobs);
    g_autoptr(Late) late =
        late_analyse_every_run(page->capture, deadline_ns ? selection : &page->shown, deadline_ns);
    if (deadline_ns && !late->jobs->len)
        capture_warn(page->capture, "--deadline: no chosen thread both wakes and waits again");
    for (guint i = 0; i < late->jobs->len; i++) {
        const struct late_job *job = late_job_at(late, i);
        json_int_t missed = (json_int_t)job->missed + late_run_exists(&job->overdue);
        json_array_append_new(jobs, json_pack("{ss sI}", "name", job->name, "missed", missed));
        add_runs(page, table, late, i);
    }
    json_object_set_new(page->summary, "late",
                        json_integer(late->jobs->len ? add_printed(page, late, NULL, NULL) : -1));
}
