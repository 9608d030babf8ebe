/* Time and calls by function: the numbers behind the flat profile, call graph and exports. */
#ifndef HOST_ANALYSE_PROFILE_PROFILE_H
#define HOST_ANALYSE_PROFILE_PROFILE_H

#include "analyse/selection.h"

struct function_cost {
    double self_seconds;
    double total_seconds;     /* with its callees */
    double samples;           /* behind self_seconds; 0 when measured */
    uint64_t calls;           /* from other functions */
    uint64_t recursive_calls; /* from itself */
};

struct call_arc {
    uint32_t caller; /* NO_INDEX for an interrupt's entry or an unknown caller */
    uint32_t callee;
    uint64_t calls;
    double self_seconds;  /* of the callee, on behalf of this caller */
    double child_seconds; /* of the callee's callees, likewise */
};

struct profile {
    enum time_basis basis; /* never BASIS_BEST. When sampled, arcs share time by call count */
    bool has_calls;        /* false when nothing counted calls for this selection */
    double seconds;        /* all self time */
    GArray *costs;         /* struct function_cost, by function; may be shorter than the list */
    GArray *arcs;          /* struct call_arc, one for each pair */

    /* The rest is set only when sampled. */
    bool has_samples;   /* something was sampling for this selection, even if it took none */
    double samples;     /* all of them */
    double rate;        /* samples a second, if the input is gmon files of one rate; else 0 */
    const char *unit;   /* what the "seconds" really are, if a gmon file says otherwise; or NULL */
    unsigned bin_bytes; /* the widest ordinary bin */
    double split_seconds;  /* that bins lying across functions may have given to the wrong one */
    double coarse_seconds; /* in SAMPLE_COARSE bins */
};

/* NULL, with the reason, if the capture cannot answer the selection. */
struct profile *profile_build(struct capture *capture, const struct selection *selection,
                              GError **error);

/* The first half of profile_build(): sampled time is not yet passed up to callers. */
struct profile *profile_gather(struct capture *capture, const struct selection *selection,
                               GError **error);

static inline bool sample_is_selected(const struct capture *capture,
                                      const struct selection *selection, const struct event *event)
{
    return event->kind == EVENT_SAMPLE && event->time >= selection->from &&
           event->time <= selection->to && selection_has_thread(selection, capture, event->thread);
}

/* The function or row that an EVENT_SAMPLE counts for. */
uint32_t sampled_function(const struct capture *capture, const struct event *event);

/* Grows `costs` to hold it. */
struct function_cost *profile_cost(struct profile *profile, uint32_t function);

/* Empty, with `costs` zero-filled as it grows. */
struct profile *profile_new(enum time_basis basis);
void profile_free(struct profile *profile);

typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

#endif
