#include "analyse/profile/profile.h"

#include "analyse/graph/call_graph.h"
#include "analyse/profile/diagnose.h"
#include "analyse/profile/measured.h"
#include "analyse/profile/sampled.h"
#include "support/error.h"

struct profile *profile_new(enum time_basis basis)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->basis = basis;
    profile->costs = g_array_new(FALSE, TRUE, sizeof(struct function_cost));
    profile->arcs = g_array_new(FALSE, FALSE, sizeof(struct call_arc));
    return profile;
}

void profile_free(struct profile *profile)
{
    g_array_unref(profile->costs);
    g_array_unref(profile->arcs);
    g_free(profile);
}

struct function_cost *profile_cost(struct profile *profile, uint32_t function)
{
    if (function >= profile->costs->len)
        g_array_set_size(profile->costs, function + 1);
    return &g_array_index(profile->costs, struct function_cost, function);
}

struct profile *profile_gather(struct capture *capture, const struct selection *selection,
                               GError **error)
{
    bool must_measure = selection->basis == BASIS_CPU || selection->basis == BASIS_ELAPSED;
    if (selection->basis != BASIS_SAMPLED && measured_available(capture)) {
        struct profile *measured =
            measured_profile(capture, selection, must_measure ? error : NULL);
        if (measured || must_measure)
            return measured;
    } else if (must_measure) {
        error_set(error, "the input has no timed calls; build with -finstrument-functions");
        return NULL;
    }
    struct profile *profile = profile_new(BASIS_SAMPLED);
    sampled_add_time(profile, capture, selection);
    if (!selection_has_window(selection) && !selection_narrows_threads(selection))
        sampled_add_calls(profile, capture);
    if (selection->thread == NO_INDEX) /* once is enough when each thread is asked for in turn */
        diagnose_addresses(capture);
    return profile;
}

static void add_callee_time(struct profile *profile, struct symbols *symbols)
{
    g_autoptr(CallGraph) graph = call_graph_new(profile, symbols, NULL);
    for (guint i = 0; i < profile->arcs->len; i++) {
        struct call_arc *arc = arc_at(profile->arcs, i);
        struct arc_time time = call_graph_arc_time(graph, arc);
        arc->self_seconds = time.self / graph->ticks_per_second;
        arc->child_seconds = time.children / graph->ticks_per_second;
        if (arc->caller != NO_INDEX)
            profile_cost(profile, arc->caller);
    }
    for (guint i = 0; i < profile->costs->len; i++) {
        struct function_cost *cost = profile_cost(profile, i);
        cost->total_seconds =
            cost->self_seconds + graph->nodes[i].children / graph->ticks_per_second;
    }
}

struct profile *profile_build(struct capture *capture, const struct selection *selection,
                              GError **error)
{
    struct profile *profile = profile_gather(capture, selection, error);
    if (profile && profile->basis == BASIS_SAMPLED)
        add_callee_time(profile, capture->symbols);
    return profile;
}
