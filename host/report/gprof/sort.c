/* The orders of the flat profile, the call graph and the index. Sorting by name once, and then
 * stably by small keys, keeps the comparisons within the cache. */
#include "report/gprof/gprof.h"

#include <string.h>

#include "support/sort.h"

struct named {
    uint64_t start[2]; /* of the symbol, as numbers that sort like it */
    const char *symbol;
    uint32_t function;
};

struct ranked {
    double time;
    uint64_t calls;
    uint32_t standing; /* between the two; the larger comes first, as with them */
    uint32_t node;
};

enum standing {
    UNDERSCORED,
    ORDINARY,
    CYCLE,
};

static inline gint compare_names(gconstpointer first, gconstpointer second)
{
    const struct named *a = first, *b = second;
    size_t word = a->start[0] == b->start[0];
    if (a->start[word] != b->start[word] || a->symbol == b->symbol)
        return LARGER_FIRST(b->start[word], a->start[word]);
    return strcmp(a->symbol, b->symbol);
}

const GArray *gprof_name_order(struct gprof_report *report)
{
    if (report->by_name)
        return report->by_name;
    report->by_name = g_array_copy(report->graph->listed);
    uint32_t *functions = (void *)report->by_name->data;
    guint count = report->by_name->len;
    g_autoptr(GArray) names = g_array_sized_new(FALSE, FALSE, sizeof(struct named), count);
    for (guint i = 0; i < count; i++) {
        struct named name = {{0}, graph_symbol(report->graph, functions[i]), functions[i]};
        memcpy(name.start, name.symbol, strnlen(name.symbol, sizeof name.start));
        name.start[0] = GUINT64_FROM_BE(name.start[0]);
        name.start[1] = GUINT64_FROM_BE(name.start[1]);
        g_array_append_val(names, name);
    }
    sort_array(names, struct named, compare_names);
    for (guint i = 0; i < count; i++)
        functions[i] = g_array_index(names, struct named, i).function;
    return report->by_name;
}

static inline gint compare_ranks(gconstpointer first, gconstpointer second)
{
    const struct ranked *a = first, *b = second;
    if (a->time != b->time)
        return LARGER_FIRST(a->time, b->time);
    return a->standing != b->standing ? LARGER_FIRST(a->standing, b->standing)
                                      : LARGER_FIRST(a->calls, b->calls);
}

/* `by_node` has the keys of the functions, and of `cycles` cycles after them. */
static GArray *sort_nodes(struct gprof_report *report, const struct ranked *by_node, guint cycles)
{
    GArray *order = g_array_copy((GArray *)gprof_name_order(report));
    for (uint32_t i = 0, node = report->graph->functions; i < cycles; i++, node++)
        g_array_append_val(order, node);
    uint32_t *nodes = (void *)order->data;
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(struct ranked));
    struct ranked *all = (void *)g_array_set_size(ranks, order->len)->data;
    for (guint i = 0; i < order->len; i++)
        all[i] = by_node[nodes[i]];
    sort_array(ranks, struct ranked, compare_ranks);
    for (guint i = 0; i < order->len; i++)
        nodes[i] = all[i].node;
    return order;
}

GArray *gprof_flat_order(struct gprof_report *report)
{
    const struct call_graph *graph = report->graph;
    g_autofree struct ranked *keys = g_new0(struct ranked, graph->functions + 1);
    for (uint32_t i = 0; i < graph->functions; i++)
        keys[i] = (struct ranked){graph->nodes[i].self, graph->nodes[i].calls, ORDINARY, i};
    return sort_nodes(report, keys, 0);
}

GArray *gprof_graph_order(struct gprof_report *report)
{
    const struct call_graph *graph = report->graph;
    uint32_t count = graph->functions + graph->cycles->len;
    g_autofree struct ranked *keys = g_new0(struct ranked, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = &graph->nodes[i];
        keys[i] = (struct ranked){node->shown_self + node->shown_children, 0, CYCLE, i};
        if (i < graph->functions) {
            keys[i].calls = node->calls;
            keys[i].standing = *graph_symbol(graph, i) == '_' ? UNDERSCORED : ORDINARY;
        }
    }
    return sort_nodes(report, keys, graph->cycles->len);
}
