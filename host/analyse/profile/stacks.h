/* Time by call stack: the tree behind flame graphs. */
#ifndef HOST_ANALYSE_PROFILE_STACKS_H
#define HOST_ANALYSE_PROFILE_STACKS_H

#include "analyse/profile/profile.h"
#include "analyse/tally.h"

enum stack_source {
    STACKS_MEASURED,  /* from timed calls */
    STACKS_ESTIMATED, /* samples, shared among callers by call count; they have no threads */
    STACKS_SAMPLED,   /* a thread, and the function that it was sampled in */
    STACKS_SCHEDULED, /* only threads, with their running time */
};

/* A function reached by one path. A root without a function stands for its thread. */
struct stack_node {
    struct tally_key key;
    const struct stack_node *parent; /* or NULL */
    uint32_t index;
    uint32_t thread, function; /* or NO_INDEX */
    double self_ns;
};

struct stacks {
    enum stack_source source;
    struct tally *nodes; /* parents first */
    GArray *of_calls;    /* if measured: the node's index for each call, in calls_walk()'s order */
};

/* Each function's nodes add up to its self time in `profile`, which is that of `selection`.
 * With `by_thread`, samples keep their threads and get no estimated callers. */
struct stacks *stacks_build(struct capture *capture, const struct selection *selection,
                            const struct profile *profile, bool by_thread);
void stacks_free(struct stacks *stacks);

/* Finds or adds the node. Without a parent it goes under its thread's root, if it has a thread. */
struct stack_node *stacks_node(struct stacks *stacks, const struct stack_node *parent,
                               uint32_t thread, uint32_t function);

static inline struct stack_node *stacks_at(const struct stacks *stacks, uint32_t index)
{
    return stacks->nodes->rows->pdata[index];
}

typedef struct stacks Stacks;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stacks, stacks_free)

#endif
