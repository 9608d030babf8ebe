#include "arcs.h"

__attribute__((used)) struct rtgprof_arc_gate rtgprof_arc_gate = {
    .multiplier = RTGPROF_HASH_MULTIPLIER,
    .homes = RTGPROF_ARC_HOMES,
};

RTGPROF_INLINE bool claim(uintptr_t *key, uintptr_t value)
{
    if (RTGPROF_LOAD(*key) == 0)
        (void)RTGPROF_REPLACE(*key, 0, value);
    return RTGPROF_LOAD(*key) == value;
}

/* The count is loaded before the keys are compared, so a reset in between fails the swap. */
__attribute__((used)) RTGPROF_UNPROFILED bool rtgprof_call_at(uintptr_t caller, uintptr_t callee,
                                                              struct rtgprof_arc *slot)
{
    rtgprof_guard guard = rtgprof_mask();
    uintptr_t count;
    bool ours;
    do {
        count = RTGPROF_LOAD(slot->count);
        ours = claim(&slot->caller, caller) && claim(&slot->callee, callee);
    } while (ours && (uint32_t)count != UINT32_MAX &&
             !RTGPROF_REPLACE(slot->count, count, count + 1));
    rtgprof_unmask(guard);
    return ours;
}

__attribute__((used)) RTGPROF_UNPROFILED void rtgprof_call(uintptr_t caller, uintptr_t callee)
{
    struct rtgprof_arc *slot = RTGPROF_LOAD(rtgprof_arc_gate.table);
    if (!slot)
        return;
    /* A thread's first function has no return address, and 0 marks a free slot. */
    if (caller == 0)
        caller = UINTPTR_MAX;
    slot += rtgprof_home(rtgprof_arc_key(caller, callee), RTGPROF_ARC_HOMES);
    for (struct rtgprof_arc *end = slot + RTGPROF_ARC_PROBES; slot < end; slot++) {
        uintptr_t holder = RTGPROF_LOAD(slot->caller);
        if ((holder == caller || holder == 0) && rtgprof_call_at(caller, callee, slot))
            return;
    }
    rtgprof_count_loss(&rtgprof.losses.calls, 1);
}

RTGPROF_UNPROFILED void rtgprof_arcs_clear(void)
{
    for (struct rtgprof_arc *slot = rtgprof.arcs; slot < rtgprof.arcs + RTGPROF_ARC_SLOTS; slot++) {
        rtgprof_guard guard = rtgprof_mask();
        if (RTGPROF_OWNS_CORES || RTGPROF_LOAD(slot->caller) | RTGPROF_LOAD(slot->callee)) {
            RTGPROF_STORE(slot->caller, 0);
            RTGPROF_STORE(slot->callee, 0);
            /* Carries into the upper half of a 64-bit word, so that no stale swap can match. */
            RTGPROF_STORE(slot->count, (RTGPROF_LOAD(slot->count) | UINT32_MAX) + 1);
        }
        rtgprof_unmask(guard);
    }
}
