/* Lists of struct call_arc, looked at from either end. */
#ifndef HOST_ANALYSE_PROFILE_ARCS_H
#define HOST_ANALYSE_PROFILE_ARCS_H

#include "analyse/profile/costs.h"

struct link {
    uint32_t position; /* of the arc */
    uint32_t other;    /* the function at its far end */
};

/* The arcs of function f are links[first[f]] up to links[first[f + 1]], oldest first. */
struct arc_groups {
    uint32_t *first;
    struct link *links;
};

enum arc_end {
    BY_CALLER, /* arcs from no known caller are grouped after the last function */
    BY_CALLEE,
};

struct arc_groups arcs_group(const GArray *arcs, uint32_t functions, enum arc_end end);
void arc_groups_clear(struct arc_groups *groups);

/* Adds each repeat of a pair to its first appearance. */
void arcs_merge(GArray *arcs, uint32_t functions);

/* Sets every function's calls from the arcs. */
void arcs_count_calls(struct profile *profile);

static inline struct call_arc *arc_at(const GArray *arcs, uint32_t position)
{
    return &g_array_index(arcs, struct call_arc, position);
}

#endif
