/* The page's tables of timed calls, and of the sampled profile. */
#include "analyse/graph/call_graph.h"
#include "analyse/graph/estimate.h"
#include "analyse/profile/diagnose.h"
#include "analyse/schedule/calls.h"
#include "report/page/data.h"
#include "support/text.h"

/* First a root for each thread, then a node for each row of `times`, which may be NULL. */
static void add_stacks(struct page *page, const char *name, const struct times *times)
{
    struct page_table *table = page_table(page, name, "parent thread function self");
    uint32_t roots = page->capture->threads->len;
    for (uint32_t i = 0; times && i < roots; i++)
        PAGE_ROW(table, -1, i, -1, 0);
    for (guint i = 0; times && i < times->rows->rows->len; i++) {
        const struct time_row *row = times_at(times, i);
        const struct time_row *parent = times_find(times, row->thread, row->stack->parent);
        PAGE_ROW(table, page_index(parent ? roots + parent->index : row->thread),
                 page_index(row->thread), page_function(page, row->stack->function),
                 page_amount(row->seconds * NS_PER_SECOND));
    }
}

struct call_rows {
    struct page *page;
    struct page_table *table;
    const struct times *times;
};

static void add_call(void *context, const struct traced_call *call)
{
    struct call_rows *rows = context;
    uint32_t stack = rows->page->capture->threads->len +
                     times_find(rows->times, call->thread, call->stack)->index;
    PAGE_ROW(rows->table, page_time(rows->page, call->begin), call->end - call->begin,
             page_amount(call->elapsed.total - call->cpu.total), stack, call->depth,
             page_function(rows->page, call->caller), call->entered, call->ending, call->recursive);
}

static void add_measured(struct page *page)
{
    struct capture *capture = page->capture;
    struct selection measured = page->shown;
    measured.basis = BASIS_CPU;
    g_autoptr(Times) times = times_gather(capture, &measured, WHOLE_STACKS, NULL);
    add_stacks(page, "call_stacks", times);
    struct call_rows rows = {
        page,
        page_table(page, "calls", "begin length away stack depth caller entered ending recursive"),
        times};
    if (times)
        calls_walk(capture, &measured,
                   &(struct calls_visitor){&rows, .call = add_call, .stacks = times->stacks});
    json_object_set_new(page->summary, "measured",
                        !times                      ? json_array()
                        : times->basis == BASIS_CPU ? json_pack("[ss]", "cpu", "elapsed")
                                                    : json_pack("[s]", "elapsed"));
    json_object_set_new(
        page->summary, "hooks",
        json_pack("{sf sf}", "inside", capture->hook_inside_ns, "pair", capture->hook_pair_ns));
}

static int64_t in_ns(double seconds)
{
    return page_amount(seconds * NS_PER_SECOND);
}

static void add_costs(struct page *page, struct profile *profile)
{
    struct page_table *costs = page_table(page, "costs", "function self total calls");
    for (guint i = 0; i < profile->costs->len; i++) {
        const struct function_cost *cost = profile_cost(profile, i);
        if (cost->total_seconds > 0 || cost->calls || cost->recursive_calls)
            PAGE_ROW(costs, page_function(page, i), in_ns(cost->self_seconds),
                     in_ns(cost->total_seconds), page_amount((double)cost->calls));
    }
    struct page_table *arcs = page_table(page, "arcs", "caller callee calls time");
    for (guint i = 0; i < profile->arcs->len; i++) {
        const struct call_arc *arc = arc_at(profile->arcs, i);
        int64_t caller = page_function(page, arc->caller);
        PAGE_ROW(arcs, caller, page_function(page, arc->callee), page_amount((double)arc->calls),
                 in_ns(arc->self_seconds + arc->child_seconds));
    }
}

static void add_sampled(struct page *page)
{
    struct capture *capture = page->capture;
    struct selection sampled = page->shown;
    sampled.basis = BASIS_SAMPLED;
    g_autoptr(Profile) profile = profile_gather(capture, &sampled, WHOLE_STACKS, NULL);
    g_autoptr(Times) stacks =
        profile->has_calls ? estimate_stacks(profile) : times_ref(profile->times);
    call_graph_share_time(profile);
    diagnose_samples(profile, &sampled);
    if (profile->times->unit)
        doubts_add(sampled.doubts, "the samples count %s, not time; each is shown as one second",
                   profile->times->unit);
    add_costs(page, profile);
    add_stacks(page, "sample_stacks", stacks);
    add_stacks(page, "thread_stacks", profile->times);
    bool whole_run = !selection_has_window(&sampled) && (capture->gmon || capture->bins->len);
    json_object_set_new(
        page->summary, "sampled",
        profile->seconds > 0 || profile->has_calls
            ? json_pack("{sb sb}", "calls", profile->has_calls, "whole_run", whole_run)
            : json_null());
}

void page_add_profiles(struct page *page)
{
    add_measured(page);
    add_sampled(page);
}
