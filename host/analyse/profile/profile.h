/* The table of times folded by function, with the calls: the flat profile and the call graph. */
#ifndef HOST_ANALYSE_PROFILE_PROFILE_H
#define HOST_ANALYSE_PROFILE_PROFILE_H

#include "analyse/profile/times.h"

struct function_cost {
    double self_seconds;
    double total_seconds;     /* with its callees; when sampled, see call_graph_share_time() */
    double samples;           /* behind self_seconds; 0 when measured */
    double variance;          /* of self_seconds */
    uint64_t calls;           /* from other functions */
    uint64_t recursive_calls; /* from itself */
    bool lost_calls;          /* see profile_calls_exact() */
};

struct call_arc {
    uint32_t caller; /* NO_INDEX for an interrupt's entry or an unknown caller */
    uint32_t callee;
    uint64_t calls;
    double self_seconds;  /* of the callee, on behalf of this caller */
    double child_seconds; /* of the callee's callees, likewise */
};

struct profile {
    struct times *times;
    bool has_calls; /* false when nothing counted calls for this selection */
    double seconds; /* all self time */
    double samples; /* all of them */
    GArray *costs;  /* struct function_cost, by function; may be shorter than the list */
    GArray *arcs;   /* struct call_arc, one for each pair */
};

/* Of the table that the selection gives. NULL, with the reason, if there is none. */
struct profile *profile_gather(const struct capture *capture, const struct selection *selection,
                               enum stack_depth depth, GError **error);

/* Of one thread's rows. Calls counted by -pg carry no thread, so they are left out. */
struct profile *profile_of_thread(struct times *times, uint32_t thread);

void profile_free(struct profile *profile);

typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

static inline bool profile_is_sampled(const struct profile *profile)
{
    return profile->times->basis == BASIS_SAMPLED;
}

/* Zeros for a function that `costs` does not reach. */
static inline const struct function_cost *profile_at(const struct profile *profile,
                                                     uint32_t function)
{
    static const struct function_cost none;
    return function < profile->costs->len
               ? &g_array_index(profile->costs, struct function_cost, function)
               : &none;
}

/* To change it. Grows `costs` to hold it. */
static inline struct function_cost *profile_cost(struct profile *profile, uint32_t function)
{
    if (function >= profile->costs->len)
        g_array_set_size(profile->costs, function + 1);
    return &g_array_index(profile->costs, struct function_cost, function);
}

/* False if the function's counts of calls are only lower bounds. */
bool profile_calls_exact(const struct profile *profile, uint32_t function);

/* One standard error, in seconds. Seeing no sample is as uncertain as seeing one. */
double profile_error(const struct profile *profile, double variance);

/* The variance that a share of all self time would have if it were `share`. The other three are
 * its function_cost's, which show what the target's table added to the chance of sampling. */
double profile_share_variance(const struct profile *profile, double share, double seconds,
                              double samples, double variance);

/* A sampled figure that is off by more standard errors than this is not put down to chance. Two
 * would flag one unchanged function in twenty. */
#define NOISE_ERRORS 3

/* The time of a row such as UNPLACED_ROW. */
double profile_row_seconds(const struct profile *profile, const char *row);

#endif
