/* A capture boiled down to named figures, which can be compared with a budget or another build's.
 */
#ifndef HOST_ANALYSE_COMPARE_SUMMARY_H
#define HOST_ANALYSE_COMPARE_SUMMARY_H

#include "analyse/selection.h"

/* Everything of one name counts together. Names belong to the capture. */
struct summary_row {
    const char *name;
    double seconds;
    double share;   /* a function's of all self time; a thread's of one CPU. Negative if unknown */
    double samples; /* behind `seconds`; 0 when measured */
    int64_t count;  /* calls or switches, or UNKNOWN_COUNT */
};

struct summary {
    const struct capture *capture;
    enum time_basis basis;
    double seconds, samples; /* of all functions */
    GArray *functions;       /* struct summary_row, largest first, as the next */
    GArray *threads;
};

struct summary *summary_new(const struct capture *capture, const struct selection *selection,
                            GError **error);
void summary_free(struct summary *summary);

typedef struct summary Summary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

static inline const struct summary_row *summary_row_at(const GArray *rows, guint index)
{
    return &g_array_index(rows, struct summary_row, index);
}

/* A sampled figure that is off by more standard errors than this is not put down to chance. Two
 * would flag one unchanged function in twenty. */
#define NOISE_ERRORS 3

/* The variance that sampling leaves in a function's share. */
double summary_share_variance(const struct summary *summary, double share);

#endif
