/* Call stacks, each kept once, so that a pointer stands for a whole stack. */
#ifndef HOST_MODEL_STACKS_H
#define HOST_MODEL_STACKS_H

#include "model/index.h"
#include "support/tally.h"

/* An innermost frame. Functions are numbered as in symbols.h. */
struct stack {
    struct tally_key key;
    const struct stack *parent; /* the stack of its caller, or NULL where that is not known */
    uint32_t function;
    uint32_t caller; /* the parent's function; without a parent, it may be NO_INDEX */
    uint32_t index;  /* in order of first use, so above the parent's */
};

static inline struct tally *stacks_new(void)
{
    return tally_new(sizeof(struct stack));
}

/* Finds or adds the stack. `caller` counts only without a parent. */
static inline const struct stack *stacks_intern(struct tally *stacks, const struct stack *parent,
                                                uint32_t function, uint32_t caller)
{
    guint count = stacks->rows->len;
    caller = parent ? parent->function : caller;
    struct stack *stack =
        tally_row(stacks, TALLY_KEY(parent ? parent->index : NO_INDEX, function, caller));
    if (stacks->rows->len > count)
        *stack = (struct stack){stack->key, parent, function, caller, count};
    return stack;
}

#endif
