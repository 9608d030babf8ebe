#include "report/export/figures.h"

#include <math.h>

#include "analyse/names.h"
#include "analyse/profile/diagnose.h"
#include "model/symbols.h"
#include "support/error.h"

struct figures *figures_gather(const struct export_request *request, bool calls_suffice,
                               GError **error)
{
    struct capture *capture = request->capture;
    struct profile *profile = profile_build(capture, &request->selection, error);
    if (!profile)
        return NULL;
    g_autoptr(Figures) figures = g_new(struct figures, 1);
    *figures = (struct figures){
        capture, profile, stacks_build(capture, &request->selection, profile, request->by_thread)};
    diagnose_samples(capture, profile, &request->selection);
    bool scheduled = figures->stacks->source == STACKS_SCHEDULED;
    if (scheduled ? !figures->stacks->nodes->rows->len
                  : profile->seconds <= 0 && !(calls_suffice && profile->has_calls)) {
        error_set(error, "there is no time to export: nothing was sampled, timed or scheduled%s",
                  profile->has_calls ? "; csv and callgrind can hold the call counts alone" : "");
        return NULL;
    }
    if (scheduled)
        capture_warn(capture, "no function was sampled or timed here, so the export holds the "
                              "running time of threads");
    if (profile->unit)
        capture_warn(capture, "the samples count %s, not time; each is exported as one second",
                     profile->unit);
    return g_steal_pointer(&figures);
}

void figures_free(struct figures *figures)
{
    stacks_free(figures->stacks);
    profile_free(figures->profile);
    g_free(figures);
}

const char *figures_basis(const struct figures *figures)
{
    if (figures->stacks->source == STACKS_SCHEDULED)
        return "scheduled";
    enum time_basis basis = figures->profile->basis;
    return basis == BASIS_SAMPLED ? "sampled" : basis == BASIS_CPU ? "cpu" : "elapsed";
}

static void trace_back(const struct figures *figures, const struct stack_node *node,
                       struct export_stack *stack)
{
    struct capture *capture = figures->capture;
    stack->thread = node->thread;
    stack->depth = 0;
    for (; node && node->function != NO_INDEX; node = node->parent) {
        if (stack->depth == MAX_EXPORTED_DEPTH) {
            capture_warn(capture, "stacks deeper than %d frames keep only their innermost",
                         MAX_EXPORTED_DEPTH);
            break;
        }
        stack->frames[stack->depth++] =
            (struct export_frame){function_name(capture, node->function), node->function};
    }
    const char *root = figures->stacks->source == STACKS_ESTIMATED
                           ? ESTIMATED_FRAME
                           : thread_name(capture, stack->thread);
    if (root)
        stack->frames[stack->depth++] = (struct export_frame){root, NO_INDEX};
}

void figures_visit_stacks(const struct figures *figures,
                          void (*visit)(void *context, const struct export_stack *stack),
                          void *context)
{
    g_autofree struct export_stack *stack = g_new(struct export_stack, 1);
    double owed = 0;
    for (guint i = 0; i < figures->stacks->nodes->rows->len; i++) {
        const struct stack_node *node = stacks_at(figures->stacks, i);
        if (node->self_ns <= 0)
            continue;
        stack->ns = round(node->self_ns + owed);
        owed += node->self_ns - stack->ns;
        if (stack->ns <= 0)
            continue;
        trace_back(figures, node, stack);
        visit(context, stack);
    }
}

struct function_origin figures_origin(const struct figures *figures, uint32_t function)
{
    struct function_origin origin = {0};
    if (function == NO_INDEX)
        return origin;
    struct symbols *symbols = figures->capture->symbols;
    const struct function *known = symbols_function(symbols, function);
    if (!symbols_source(symbols, function, &origin.file, &origin.line))
        origin = (struct function_origin){0};
    if (known->kind != FUNCTION_ROW || known->module != PROGRAM_MODULE)
        origin.module = capture_module_at(figures->capture, known->module)->name;
    return origin;
}
