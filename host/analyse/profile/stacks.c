#include "analyse/profile/stacks.h"

#include "analyse/profile/stacks_estimate.h"
#include "analyse/schedule/calls.h"
#include "model/symbols.h"
#include "support/text.h"

static struct stack_node *find_or_add(struct stacks *stacks, const struct stack_node *parent,
                                      uint32_t thread, uint32_t function)
{
    guint count = stacks->nodes->rows->len;
    struct stack_node *node =
        tally_row(stacks->nodes, TALLY_KEY(parent ? parent->index : NO_INDEX, thread, function));
    if (stacks->nodes->rows->len > count)
        *node = (struct stack_node){node->key, parent, count, thread, function, 0};
    return node;
}

struct stack_node *stacks_node(struct stacks *stacks, const struct stack_node *parent,
                               uint32_t thread, uint32_t function)
{
    if (!parent && thread != NO_INDEX && function != NO_INDEX)
        parent = find_or_add(stacks, NULL, thread, NO_INDEX);
    return find_or_add(stacks, parent, thread, function);
}

struct ended_call {
    double self_ns;
    uint32_t stack, depth;
    uint32_t thread, function;
};

struct ended_calls {
    GArray *list;
    bool elapsed;
};

static void keep_call(void *context, const struct traced_call *call)
{
    struct ended_calls *ended = context;
    struct ended_call kept = {ended->elapsed ? call->elapsed.self : call->cpu.self, call->stack,
                              call->depth, call->thread, call->function};
    g_array_append_val(ended->list, kept);
}

/* Taking out the hooks' mean cost can leave a path below zero. Its function's other paths pay. */
static void settle_debts(const struct stacks *stacks, const struct profile *profile)
{
    g_autofree double *credit = g_new0(double, profile->costs->len);
    for (guint i = 0; i < stacks->nodes->rows->len; i++) {
        struct stack_node *node = stacks_at(stacks, i);
        node->self_ns = MAX(node->self_ns, 0);
        if (node->self_ns > 0)
            credit[node->function] += node->self_ns;
    }
    for (guint i = 0; i < stacks->nodes->rows->len; i++) {
        struct stack_node *node = stacks_at(stacks, i);
        if (node->self_ns > 0)
            node->self_ns *=
                g_array_index(profile->costs, struct function_cost, node->function).self_seconds *
                NS_PER_SECOND / credit[node->function];
    }
}

/* Calls come when they end, so going backwards meets each caller before its callees. */
static void add_calls(struct stacks *stacks, const struct capture *capture,
                      const struct selection *selection, const struct profile *profile)
{
    struct open_frame {
        struct tally_key key; /* stack, depth */
        const struct stack_node *node;
    };
    g_autoptr(Tally) open = tally_new(sizeof(struct open_frame));
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct ended_call));
    struct ended_calls ended = {list, profile->basis == BASIS_ELAPSED};
    calls_walk(capture, selection, &(struct calls_visitor){&ended, .call = keep_call});

    g_array_set_size(stacks->of_calls, list->len);
    for (guint i = list->len; i-- > 0;) {
        const struct ended_call *call = &g_array_index(list, struct ended_call, i);
        const struct open_frame *below = tally_find(open, TALLY_KEY(call->stack, call->depth - 1));
        struct stack_node *node =
            stacks_node(stacks, below ? below->node : NULL, call->thread, call->function);
        node->self_ns += call->self_ns;
        g_array_index(stacks->of_calls, uint32_t, i) = node->index;
        struct open_frame *frame = tally_row(open, TALLY_KEY(call->stack, call->depth));
        frame->node = node;
    }
    settle_debts(stacks, profile);
}

static bool *find_sampled_threads(const struct capture *capture)
{
    bool *sampled = g_new0(bool, capture->threads->len + 1);
    for (guint i = 0; i < capture->bins->len; i++) {
        uint32_t thread = g_array_index(capture->bins, struct sample_bin, i).thread;
        sampled[MIN(thread, capture->threads->len)] = true;
    }
    FOR_EVENTS_OF (event, capture->events, EVENT_BIT(EVENT_SAMPLE))
        sampled[MIN(event->thread, capture->threads->len)] = true;
    return sampled;
}

static void add_samples(struct stacks *stacks, struct capture *capture,
                        const struct selection *selection, const struct profile *profile)
{
    const struct function_cost *all = (void *)profile->costs->data;
    g_autofree double *claimed = g_new0(double, profile->costs->len);
    g_autofree bool *sampled = find_sampled_threads(capture);
    struct selection one = *selection;
    one.basis = BASIS_SAMPLED;
    for (one.thread = 0; one.thread < capture->threads->len; one.thread++) {
        if (!sampled[one.thread] || !selection_has_thread(selection, capture, one.thread))
            continue;
        g_autoptr(Profile) part = profile_gather(capture, &one, NULL);
        for (guint i = 0; i < MIN(part->costs->len, profile->costs->len); i++) {
            double seconds =
                MIN(profile_cost(part, i)->self_seconds, all[i].self_seconds - claimed[i]);
            if (seconds <= 0)
                continue;
            claimed[i] += seconds;
            stacks_node(stacks, NULL, one.thread, i)->self_ns = seconds * NS_PER_SECOND;
        }
    }
    for (guint i = 0; i < profile->costs->len; i++) {
        double unclaimed_ns = (all[i].self_seconds - claimed[i]) * NS_PER_SECOND;
        if (unclaimed_ns >= 1)
            stacks_node(stacks, NULL, NO_INDEX, i)->self_ns = unclaimed_ns;
    }
}

static void add_running_times(struct stacks *stacks, const struct capture *capture,
                              const struct selection *selection)
{
    g_autoptr(ScheduleTotals) totals = schedule_totals(capture, selection);
    for (uint32_t i = 0; i < capture->threads->len; i++) {
        int64_t ns = totals->threads[i].ns[STATE_RUNNING];
        if (ns > 0 && selection_has_thread(selection, capture, i))
            stacks_node(stacks, NULL, i, NO_INDEX)->self_ns = (double)ns;
    }
}

struct stacks *stacks_build(struct capture *capture, const struct selection *selection,
                            const struct profile *profile, bool by_thread)
{
    struct stacks *stacks = g_new(struct stacks, 1);
    stacks->nodes = tally_new(sizeof(struct stack_node));
    stacks->of_calls = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (profile->basis != BASIS_SAMPLED) {
        stacks->source = STACKS_MEASURED;
        add_calls(stacks, capture, selection, profile);
    } else if (profile->has_calls && !by_thread) {
        stacks->source = STACKS_ESTIMATED;
        stacks_estimate(stacks, profile, capture->symbols);
    } else if (profile->seconds > 0 || profile->has_calls || !capture->events->len) {
        stacks->source = STACKS_SAMPLED;
        add_samples(stacks, capture, selection, profile);
    } else {
        stacks->source = STACKS_SCHEDULED;
        add_running_times(stacks, capture, selection);
    }
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    tally_free(stacks->nodes);
    g_array_unref(stacks->of_calls);
    g_free(stacks);
}
