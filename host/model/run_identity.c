#include "model/run_identity.h"

#include <stddef.h>

static bool trails_agree(const struct run_identity *a, const struct run_identity *b)
{
    for (size_t i = 0; i < TRAIL_MARKS; i++) {
        if (a->trail[i] && b->trail[i] && a->trail[i] != b->trail[i])
            return false;
    }
    return true;
}

/* A block has one start, and later blocks have later ones. */
static bool blocks_agree(const struct run_identity *a, const struct run_identity *b)
{
    for (size_t pair = 0; pair < 4; pair++) {
        const __typeof__(*a->blocks) *first = &a->blocks[pair / 2], *second = &b->blocks[pair % 2];
        int32_t order = (int32_t)(second->sequence - first->sequence);
        if (first->sequence && second->sequence &&
            ((order >= 0 && second->start < first->start) ||
             (order <= 0 && second->start > first->start)))
            return false;
    }
    return true;
}

static bool only_grew(const struct run_identity *earlier, const struct run_identity *later)
{
    if (later->now < earlier->now || (int32_t)(later->next_sequence - earlier->next_sequence) < 0)
        return false;
    /* Two transfers that overlapped may have read any total in either order. */
    if (later->now < earlier->read_until && later->now > earlier->now)
        return true;
    for (size_t i = 0; i < GROWING_TOTALS; i++) {
        if (later->totals[i] < earlier->totals[i])
            return false;
    }
    return later->counts_cleared > earlier->counts_cleared ||
           (later->counts_cleared == earlier->counts_cleared &&
            (!later->counts || later->counts >= earlier->counts));
}

bool run_goes_on(const struct run_identity *earlier, const struct run_identity *later)
{
    if (!earlier->known || !later->known || earlier->boot != later->boot ||
        earlier->started != later->started || earlier->program != later->program ||
        earlier->number != later->number || earlier->reset_requested != later->reset_requested)
        return false;
    if (later->unique)
        return earlier->now <= later->now;
    return trails_agree(earlier, later) && blocks_agree(earlier, later) &&
           only_grew(earlier, later);
}

bool same_run(const struct run_identity *a, const struct run_identity *b)
{
    return run_goes_on(a, b) || run_goes_on(b, a);
}
