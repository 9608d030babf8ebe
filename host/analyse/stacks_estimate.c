/* A graph can have exponentially many paths. Those too light to see are merged into the heaviest
 * path through the same arc, which keeps every function's self and total time. */
#include "analyse/stacks_estimate.h"

#include "analyse/call_graph.h"
#include "model/symbols.h"
#include "support/text.h"

#define LIGHTEST_PATH 1e-4 /* of all the time */

/* One of the nodes that stand for a function. */
struct placement {
    struct stack_node *node;
    double share; /* of the function's time */
};

struct estimate {
    struct stacks *stacks;
    const struct call_graph *graph;
    GArray **placements; /* by function, heaviest first; NULL for one that has no time */
    uint32_t *unplaced;  /* by unit: its arcs from callers that are not placed yet */
    GArray *ready;       /* the units that have none */
};

/* A function outside every cycle, or a whole cycle. */
struct unit {
    const struct node *node;
    const uint32_t *members;
    uint32_t count;
    uint32_t frame; /* the function that names it */
};

static gint heaviest_first(gconstpointer first, gconstpointer second)
{
    const struct placement *a = first, *b = second;
    return (a->share < b->share) - (a->share > b->share);
}

static void place(const struct estimate *estimate, GArray *paths, const struct stack_node *parent,
                  uint32_t function, double share)
{
    struct placement placement = {stacks_node(estimate->stacks, parent, NO_INDEX, function), share};
    g_array_append_val(paths, placement);
}

static void follow_arc(const struct estimate *estimate, const struct unit *unit,
                       const struct call_arc *arc, GArray *paths)
{
    double share = (double)arc->calls / (double)unit->node->calls;
    const GArray *callers = arc->caller == NO_INDEX ? NULL : estimate->placements[arc->caller];
    if (!callers) {
        place(estimate, paths, NULL, unit->frame, share);
        return;
    }
    const struct placement *caller = (void *)callers->data;
    double time = share * (unit->node->self + unit->node->children);
    double least = LIGHTEST_PATH * estimate->graph->total;
    double left = 1;
    for (guint i = 1; i < callers->len && caller[i].share * time >= least; i++) {
        place(estimate, paths, caller[i].node, unit->frame, share * caller[i].share);
        left -= caller[i].share;
    }
    place(estimate, paths, caller[0].node, unit->frame, share * left);
}

static GArray *find_paths(const struct estimate *estimate, const struct unit *unit)
{
    const struct call_graph *graph = estimate->graph;
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(struct placement));
    for (uint32_t i = 0; unit->node->calls && i < unit->count; i++) {
        const uint32_t *slots = &graph->callers.first[unit->members[i]];
        for (uint32_t slot = slots[0]; slot < slots[1]; slot++) {
            const struct call_arc *arc =
                arc_at(graph->profile->arcs, graph->callers.links[slot].position);
            if (arc->calls && !call_graph_is_inner(graph, arc))
                follow_arc(estimate, unit, arc, paths);
        }
    }
    if (!paths->len)
        place(estimate, paths, NULL, unit->frame, 1);
    g_array_sort(paths, heaviest_first);
    return paths;
}

/* `paths` lead to the function itself, or to its cycle. */
static void place_member(const struct estimate *estimate, uint32_t function, const GArray *paths)
{
    const struct node *node = &estimate->graph->nodes[function];
    const struct placement *path = (void *)paths->data;
    double least = LIGHTEST_PATH * estimate->graph->total;
    GArray *own = g_array_new(FALSE, FALSE, sizeof(struct placement));
    for (guint i = 0; i < paths->len; i++) {
        if (!node->cycle)
            g_array_append_val(own, path[i]);
        else if (i == 0 || path[i].share * (node->self + node->children) >= least)
            place(estimate, own, path[i].node, function, path[i].share);
        else
            g_array_index(own, struct placement, 0).share += path[i].share;
    }
    for (guint i = 0; i < own->len; i++) {
        const struct placement *placement = &g_array_index(own, struct placement, i);
        placement->node->self_ns +=
            placement->share * node->self / estimate->graph->ticks_per_second * NS_PER_SECOND;
    }
    estimate->placements[function] = own;
}

static void release_callees(const struct estimate *estimate, uint32_t function)
{
    const struct call_graph *graph = estimate->graph;
    const uint32_t *slots = &graph->callees.first[function];
    for (uint32_t slot = slots[0]; slot < slots[1]; slot++) {
        const struct call_arc *arc =
            arc_at(graph->profile->arcs, graph->callees.links[slot].position);
        uint32_t callee = call_graph_unit(graph, arc->callee);
        if (!call_graph_is_inner(graph, arc) && --estimate->unplaced[callee] == 0)
            g_array_append_val(estimate->ready, callee);
    }
}

static void place_unit(const struct estimate *estimate, uint32_t index)
{
    const struct call_graph *graph = estimate->graph;
    struct unit unit = {&graph->nodes[index], &index, 1, index};
    if (index >= graph->functions) {
        uint32_t number = index - graph->functions + 1;
        struct cycle cycle = g_array_index(graph->cycles, struct cycle, number - 1);
        g_autofree char *name = g_strdup_printf("<cycle %u>", number);
        unit.members = &graph->members[cycle.first];
        unit.count = cycle.end - cycle.first;
        unit.frame = symbols_row(graph->symbols, PROGRAM_MODULE, name);
    }
    g_autoptr(GArray) paths =
        unit.node->self + unit.node->children > 0 ? find_paths(estimate, &unit) : NULL;
    for (uint32_t i = 0; i < unit.count; i++) {
        if (paths)
            place_member(estimate, unit.members[i], paths);
        release_callees(estimate, unit.members[i]);
    }
}

void stacks_estimate(struct stacks *stacks, const struct profile *profile, struct symbols *symbols)
{
    g_autoptr(CallGraph) graph = call_graph_new(profile, symbols, NULL);
    uint32_t units = graph->functions + graph->cycles->len;
    g_autofree GArray **placements = g_new0(GArray *, graph->functions + 1);
    g_autofree uint32_t *unplaced = g_new0(uint32_t, units + 1);
    g_autoptr(GArray) ready = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < profile->arcs->len; i++) {
        const struct call_arc *arc = arc_at(profile->arcs, i);
        unplaced[call_graph_unit(graph, arc->callee)] +=
            arc->caller != NO_INDEX && !call_graph_is_inner(graph, arc);
    }
    for (uint32_t unit = 0; unit < units; unit++) {
        if (!unplaced[unit] && (unit >= graph->functions || !graph->nodes[unit].cycle))
            g_array_append_val(ready, unit);
    }
    struct estimate estimate = {stacks, graph, placements, unplaced, ready};
    for (guint i = 0; i < ready->len; i++)
        place_unit(&estimate, g_array_index(ready, uint32_t, i));
    for (uint32_t i = 0; i < graph->functions; i++)
        g_clear_pointer(&placements[i], g_array_unref);
}
