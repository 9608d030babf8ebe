#include "analyse/profile/measured.h"

#include "analyse/schedule/calls.h"
#include "analyse/tally.h"
#include "support/error.h"
#include "support/text.h"

/* A trace that covers less of the run than this gets a warning. */
#define ENOUGH_COVERAGE 0.9
/* Starting and ending a run can take this long. */
#define UNCOVERED_ANYWAY_NS 10000000

struct arc_row {
    struct tally_key key; /* caller, callee */
    struct call_arc arc;
};

struct summing {
    struct profile *profile;
    struct tally *arcs;
};

static void add_call(void *context, const struct traced_call *call)
{
    struct summing *summing = context;
    struct call_time time = summing->profile->basis == BASIS_ELAPSED ? call->elapsed : call->cpu;
    double self = time.self / NS_PER_SECOND;
    /* The outermost frame's total already holds the time of the frames that repeat it. */
    double total = call->recursive ? 0 : time.total / NS_PER_SECOND;
    double own = time.own / NS_PER_SECOND;
    struct function_cost *cost = profile_cost(summing->profile, call->function);
    cost->self_seconds += self;
    cost->total_seconds += total;
    *(call->caller == call->function ? &cost->recursive_calls : &cost->calls) += call->entered;

    struct arc_row *row = tally_row(summing->arcs, TALLY_KEY(call->caller, call->function));
    row->arc.caller = call->caller;
    row->arc.callee = call->function;
    row->arc.calls += call->entered;
    row->arc.self_seconds += call->recursive ? 0 : own;
    row->arc.child_seconds += call->recursive ? 0 : total - own;
}

/* Taking out the hooks' mean cost can leave a trivial function just below zero. */
static void clamp_costs(struct profile *profile)
{
    for (guint i = 0; i < profile->costs->len; i++) {
        struct function_cost *cost = profile_cost(profile, i);
        cost->self_seconds = MAX(cost->self_seconds, 0);
        cost->total_seconds = MAX(cost->total_seconds, cost->self_seconds);
        profile->seconds += cost->self_seconds;
    }
}

/* A caller known only from call sites, such as a loop entered long before, totals its callees. */
static void add_arcs(struct profile *profile, const struct tally *arcs)
{
    g_autoptr(GHashTable) traced = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < arcs->rows->len; i++) {
        const struct arc_row *row = arcs->rows->pdata[i];
        g_hash_table_add(traced, GUINT_TO_POINTER(row->arc.callee));
    }
    for (guint i = 0; i < arcs->rows->len; i++) {
        struct call_arc arc = ((const struct arc_row *)arcs->rows->pdata[i])->arc;
        arc.self_seconds = MAX(arc.self_seconds, 0);
        arc.child_seconds = MAX(arc.child_seconds, 0);
        g_array_append_val(profile->arcs, arc);
        if (arc.caller != NO_INDEX && !g_hash_table_contains(traced, GUINT_TO_POINTER(arc.caller)))
            profile_cost(profile, arc.caller)->total_seconds +=
                arc.self_seconds + arc.child_seconds;
    }
}

static void warn_of_coverage(struct capture *capture, struct window traced)
{
    if (!capture->run.snapshots)
        return;
    int64_t covered = schedule_recorded_ns(capture, traced);
    bool excused =
        capture->lost.events <= 0 && capture->run.active_ns - covered < UNCOVERED_ANYWAY_NS;
    if (!excused && (double)covered < ENOUGH_COVERAGE * (double)capture->run.active_ns)
        capture_warn(capture,
                     "the function trace covers only %s of the %s run, and so do the times and "
                     "calls measured from it; --sampled covers the whole run, and `rtgprof record` "
                     "keeps a longer trace",
                     text_duration(covered).text, text_duration(capture->run.active_ns).text);
}

bool measured_available(const struct capture *capture)
{
    return calls_available(capture);
}

struct profile *measured_profile(struct capture *capture, const struct selection *selection,
                                 GError **error)
{
    bool cpu_time_known = capture->cpus || schedule_has_event(capture, EVENT_BLOCK);
    g_autoptr(Profile) profile = profile_new(
        selection->basis == BASIS_ELAPSED || !cpu_time_known ? BASIS_ELAPSED : BASIS_CPU);
    g_autoptr(Tally) arcs = tally_new(sizeof(struct arc_row));
    struct summing summing = {profile, arcs};
    struct calls_summary summary =
        calls_walk(capture, selection, &(struct calls_visitor){&summing, .call = add_call});
    if (!summary.calls) {
        error_set(error, "%s",
                  calls_available(capture)
                      ? "no traced call lies in the chosen threads and time; try --sampled"
                      : "the input has no timed calls; compile with -finstrument-functions");
        return NULL;
    }
    profile->has_calls = true;
    clamp_costs(profile);
    add_arcs(profile, arcs);
    if (selection->basis == BASIS_ELAPSED)
        summary.unscheduled = 0;
    calls_warn(capture, &summary);
    if (!selection_has_window(selection))
        warn_of_coverage(capture, summary.traced);
    return g_steal_pointer(&profile);
}
