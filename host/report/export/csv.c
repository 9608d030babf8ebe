/* The flat profile as RFC 4180 CSV. */
#include <inttypes.h>
#include <string.h>

#include "analyse/names.h"
#include "report/export/figures.h"
#include "support/text.h"

struct row {
    uint32_t thread, function; /* or NO_INDEX */
    struct function_cost cost;
    bool has_calls;
};

static void add_profile(GArray *rows, struct profile *profile, uint32_t thread)
{
    for (guint i = 0; i < profile->costs->len; i++) {
        struct row row = {thread, i, *profile_cost(profile, i), profile->has_calls};
        if (row.cost.total_seconds > 0 || row.cost.calls || row.cost.recursive_calls)
            g_array_append_val(rows, row);
    }
}

/* Where there are no callers, a stack is a thread and at most one function. */
static void add_stacks(GArray *rows, const struct stacks *stacks)
{
    for (guint i = 0; i < stacks->nodes->rows->len; i++) {
        const struct stack_node *node = stacks_at(stacks, i);
        struct row row = {node->thread, node->function,
                          .cost.self_seconds = node->self_ns / NS_PER_SECOND};
        if (node->self_ns > 0)
            g_array_append_val(rows, row);
    }
}

static void add_measured_threads(GArray *rows, const struct export_request *request,
                                 const struct figures *figures)
{
    struct selection one = request->selection;
    one.basis = figures->profile->basis;
    for (guint i = 0; i < figures->stacks->nodes->rows->len; i++) {
        const struct stack_node *root = stacks_at(figures->stacks, i);
        if (root->parent)
            continue;
        if (root->thread == NO_INDEX) {
            capture_warn(request->capture, "calls that belong to no known thread are left out");
            continue;
        }
        one.thread = root->thread;
        g_autoptr(Profile) profile = profile_build(request->capture, &one, NULL);
        if (profile)
            add_profile(rows, profile, root->thread);
    }
}

static gint most_time_first(gconstpointer first, gconstpointer second)
{
    double a = ((const struct row *)first)->cost.self_seconds;
    double b = ((const struct row *)second)->cost.self_seconds;
    return (a < b) - (a > b);
}

/* Spreadsheets run a cell that begins like a formula, quoted or not, unless an apostrophe leads. */
static void put_text(FILE *out, const char *text)
{
    if (text) {
        char first = text[strspn(text, " ")];
        fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
        for (const char *at = text; *at; at++) {
            if (*at == '"')
                putc('"', out);
            putc(*at, out);
        }
        putc('"', out);
    }
    putc(',', out);
}

static void put_row(FILE *out, const struct figures *figures, const struct row *row)
{
    const struct capture *capture = figures->capture;
    struct function_origin origin = figures_origin(figures, row->function);
    put_text(out, function_name(capture, row->function));
    put_text(out, thread_name(capture, row->thread));
    fprintf(out, "%.9f,", row->cost.self_seconds);
    if (row->has_calls)
        fprintf(out, "%.9f", row->cost.total_seconds);
    putc(',', out);
    if (row->cost.calls)
        fprintf(out, "%" PRIu64, row->cost.calls);
    bool estimated = figures->stacks->source == STACKS_ESTIMATED;
    fprintf(out, ",%s,%s,", figures_basis(figures),
            !row->has_calls ? ""
            : estimated     ? "estimated"
                            : "measured");
    put_text(out, origin.module);
    put_text(out, origin.file);
    if (origin.line)
        fprintf(out, "%u", origin.line);
    fputs("\r\n", out);
}

bool export_csv(const struct export_request *request, GError **error)
{
    g_autoptr(Figures) figures = figures_gather(request, !request->by_thread, error);
    if (!figures)
        return false;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    enum stack_source source = figures->stacks->source;
    if (!request->by_thread && source != STACKS_SCHEDULED)
        add_profile(rows, figures->profile, NO_INDEX);
    else if (source == STACKS_MEASURED)
        add_measured_threads(rows, request, figures);
    else
        add_stacks(rows, figures->stacks);
    g_array_sort(rows, most_time_first);

    fputs("function,thread,self_seconds,total_seconds,calls,basis,total_basis,module,file,line\r\n",
          request->out);
    for (guint i = 0; i < rows->len; i++)
        put_row(request->out, figures, &g_array_index(rows, struct row, i));
    return true;
}
