#include "report/gprof.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/gmon_data.h"
#include "model/symbols_table.h"
#include "report/columns.h"

#define FLUSH_BYTES 60000

void pages_turn(struct pages *pages)
{
    if (pages->started)
        fputs("\f\n", pages->out);
    pages->started = true;
}

/* gprof's two decimals would show a firmware profile of a few milliseconds as zeros. */
static int decimals_for(const struct capture *capture, const struct profile *profile)
{
    int leading_zeros = profile->seconds > 0 ? (int)ceil(-log10(profile->seconds)) : 0;
    if (profile->basis != BASIS_SAMPLED)
        return CLAMP(leading_zeros + 5, 6, 9);
    bool only_gmon = capture->gmon && capture->gmon->histograms->len && !capture->bins->len;
    return only_gmon || leading_zeros <= 0 ? 2 : MIN(leading_zeros + 3, 6);
}

struct gprof_report *gprof_report_new(struct pages *pages, struct capture *capture,
                                      const struct profile *profile, const struct filters *filters,
                                      const struct gprof_style *style)
{
    struct gprof_report *report = g_new(struct gprof_report, 1);
    *report = (struct gprof_report){
        .pages = pages,
        .text = g_string_new(NULL),
        .capture = capture,
        .profile = profile,
        .filters = filters,
        .style = style,
        .graph = call_graph_new(profile, capture->symbols, filters),
        .decimals = decimals_for(capture, profile),
    };
    return report;
}

void gprof_report_free(struct gprof_report *report)
{
    g_string_free(report->text, TRUE);
    call_graph_free(report->graph);
    g_clear_pointer(&report->entries, g_array_unref);
    g_clear_pointer(&report->label_texts, g_string_chunk_free);
    g_free(report->numbers);
    g_free(report->labels);
    g_free(report);
}

void gprof_flush(struct gprof_report *report)
{
    fwrite(report->text->str, 1, report->text->len, report->pages->out);
    g_string_truncate(report->text, 0);
}

void gprof_end_line(struct gprof_report *report)
{
    g_string_append_c(report->text, '\n');
    if (report->text->len > FLUSH_BYTES)
        gprof_flush(report);
}

const char *gprof_file_name(const struct gprof_report *report, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && !report->style->full_paths ? slash + 1 : path;
}

void gprof_put_name(const struct gprof_report *report, GString *text, uint32_t function)
{
    struct symbols *symbols = report->capture->symbols;
    put_padded(text, symbols_name(symbols, function), 0);
    bool by_line = symbols_options(symbols)->by_line;
    const char *file;
    unsigned line;
    if ((!by_line && !report->style->inline_files) ||
        !symbols_source(symbols, function, &file, &line))
        return;
    g_string_append_printf(text, " (%s:%u", gprof_file_name(report, file), line);
    if (by_line)
        g_string_append_printf(text, " @ %" PRIx64, symbols_function(symbols, function)->address);
    g_string_append_c(text, ')');
}

static gint compare_totals(gconstpointer first, gconstpointer second, gpointer context)
{
    const struct call_graph *graph = context;
    uint32_t i = *(const uint32_t *)first, j = *(const uint32_t *)second;
    const struct node *a = &graph->nodes[i], *b = &graph->nodes[j];
    int order = LARGER_FIRST(a->shown_self + a->shown_children, b->shown_self + b->shown_children);
    if (order || i >= graph->functions || j >= graph->functions)
        return order ? order : LARGER_FIRST(i >= graph->functions, j >= graph->functions);
    const char *a_name = graph_symbol(graph, i), *b_name = graph_symbol(graph, j);
    if ((*a_name == '_') != (*b_name == '_'))
        return *a_name == '_' ? 1 : -1;
    return a->calls != b->calls ? LARGER_FIRST(a->calls, b->calls) : strcmp(a_name, b_name);
}

static void make_labels(struct gprof_report *report)
{
    const struct call_graph *graph = report->graph;
    g_autoptr(GString) label = g_string_new(NULL);
    report->labels = g_new0(const char *, graph->functions);
    report->label_texts = g_string_chunk_new(65536);
    for (guint i = 0; i < graph->listed->len; i++) {
        uint32_t function = g_array_index(graph->listed, uint32_t, i);
        const struct node *node = &graph->nodes[function];
        gprof_put_name(report, g_string_truncate(label, 0), function);
        if (node->cycle)
            g_string_append_printf(label, " <cycle %u>", node->cycle);
        g_string_append(label, node->printed ? " [" : " (");
        put_count(label, report->numbers[function], 0);
        g_string_append_c(label, node->printed ? ']' : ')');
        report->labels[function] = g_string_chunk_insert(report->label_texts, label->str);
    }
}

void gprof_number_entries(struct gprof_report *report)
{
    const struct call_graph *graph = report->graph;
    if (report->entries)
        return;
    uint32_t nodes = graph->functions + graph->cycles->len;
    report->entries = g_array_copy(graph->listed);
    for (uint32_t cycle = graph->functions; cycle < nodes; cycle++)
        g_array_append_val(report->entries, cycle);
    g_array_sort_with_data(report->entries, compare_totals, report->graph);
    report->numbers = g_new0(uint32_t, nodes);
    for (guint i = 0; i < report->entries->len; i++)
        report->numbers[g_array_index(report->entries, uint32_t, i)] = i + 1;
    make_labels(report);
}

void gprof_put_granularity(struct gprof_report *report, double total, const char *unit,
                           const char *if_none)
{
    const struct profile *profile = report->profile;
    double seconds = total / report->graph->ticks_per_second;
    if (profile->basis != BASIS_SAMPLED) {
        g_string_append_printf(
            report->text, "\ngranularity: measured calls, for %.*f seconds of %s time\n\n",
            report->decimals, seconds, profile->basis == BASIS_CPU ? "CPU" : "elapsed");
        return;
    }
    g_string_append_printf(report->text, "\ngranularity: each sample hit covers %u byte(s)",
                           profile->bin_bytes);
    double samples = profile->rate > 0 ? total : total * profile->samples / profile->seconds;
    if (total > 0)
        g_string_append_printf(report->text, " for %.2f%% of %.*f %s\n\n", 100 / samples,
                               report->decimals, seconds, unit);
    else
        g_string_append(report->text, if_none);
}

void gprof_print_file_info(FILE *out, const struct capture *capture)
{
    static const char *const kinds[] = {"histogram", "call-graph", "basic-block count"};
    for (guint i = 0; i < capture->gmon->files->len; i++) {
        const struct gmon_file *file = &g_array_index(capture->gmon->files, struct gmon_file, i);
        fprintf(out, "File `%s' (version %u) contains:\n", file->name, file->version);
        for (size_t tag = 0; tag < GMON_TAGS; tag++)
            fprintf(out, "\t%u %s record%s\n", file->records[tag], kinds[tag],
                    file->records[tag] == 1 ? "" : "s");
    }
}
