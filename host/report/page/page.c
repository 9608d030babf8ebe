#include "report/page/page.h"

#include <string.h>

#include "analyse/profile/times.h"
#include "analyse/schedule/calls.h"
#include "report/losses.h"
#include "report/page/data.h"
#include "support/error.h"

/* host/viewer, as mk/host.mk puts it together. */
static const unsigned char viewer[] = {
#include "viewer.inc"
    0};

static json_t *start_summary(const struct capture *capture, const struct selection *selection)
{
    static const char *const bases[] = {[BASIS_BEST] = "cpu",
                                        [BASIS_CPU] = "cpu",
                                        [BASIS_SAMPLED] = "sampled",
                                        [BASIS_ELAPSED] = "elapsed"};
    return json_pack(
        "{ss? ss}", "thread", selection->thread_name, "basis",
        bases[times_prefer_samples(capture, selection) ? BASIS_SAMPLED : selection->basis]);
}

static json_t *warnings_summary(const GPtrArray *doubts)
{
    json_t *warnings = json_array();
    for (guint i = 0; i < doubts->len; i++)
        json_array_append_new(warnings, json_string(doubts->pdata[i]));
    return warnings;
}

static uint32_t count_events(const struct capture *capture, const struct selection *selection)
{
    uint32_t count = 0;
    FOR_EACH_EVENT (event, capture->events)
        count += event->time >= selection->from && event->time <= selection->to;
    return count;
}

bool page_write(FILE *out, struct capture *capture, const struct selection *selection,
                const char *title, int64_t deadline_ns, GError **error)
{
    uint32_t events = count_events(capture, selection);
    if (events > MAX_PAGE_EVENTS)
        return fail(error, "a page holds %d events, and there are %u; narrow with --from and --to",
                    MAX_PAGE_EVENTS, events);
    if (selection->basis == BASIS_ELAPSED && !calls_available(capture))
        return fail(error, "--elapsed needs timed calls; compile with -finstrument-functions");

    g_autoptr(Page) page = page_new(capture, selection);
    page_add_timeline(page);
    page_add_threads(page);
    page_add_profiles(page);
    page_add_jobs(page, selection, deadline_ns);
    g_autofree char *lost = losses_describe(&capture->lost);
    json_object_update_new(page->summary,
                           json_pack("{sb ss? si}", "cut", selection_has_window(selection), "lost",
                                     lost, "target_cpus", (int)MAX(capture->run.cpus, 1)));
    struct window window = schedule_window(capture, selection);
    int64_t origin = capture->events->len ? capture->begin : 0;
    json_object_update_new(
        page->summary,
        json_pack("{ss sI sI si si so so}", "title", capture_text(capture, title, -1), "begin",
                  (json_int_t)(window.begin - origin), "end", (json_int_t)(window.end - origin),
                  "events", (int)events, "cpus", (int)capture->cpus, "start",
                  start_summary(capture, selection), "warnings",
                  warnings_summary(selection->doubts)));

    const char *html = (const char *)viewer;
    const char *ending = g_strrstr(html, "</body>");
    fwrite(html, 1, (size_t)(ending - html), out);
    page_write_data(out, page);
    fputs(ending, out);
    return true;
}
