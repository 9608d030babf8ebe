#include "hold.h"

RTGPROF_UNPROFILED bool rtgprof_held_by_transfer(const struct rtgprof_block_header *block)
{
    uint32_t from = RTGPROF_LOAD(rtgprof_live.hold_from), to = RTGPROF_LOAD(rtgprof_live.hold_to);
    return from != to && RTGPROF_LOAD(block->sent) != RTGPROF_LOAD(rtgprof_live.hold) &&
           rtgprof_block_is_between(block, from, to);
}

/* Transfers that overlap hold all that any of them wants, until only one is left. */
RTGPROF_UNPROFILED void rtgprof_hold_begin(uint32_t from, uint32_t to)
{
    bool alone = rtgprof_add(&rtgprof_live.exports, 1) == 1;
    if (alone || from != to) {
        RTGPROF_STORE(rtgprof_live.hold_from, alone ? from : 0);
        RTGPROF_STORE(rtgprof_live.hold_to, to);
        rtgprof_add(&rtgprof_live.hold, 1);
    }
}

RTGPROF_UNPROFILED void rtgprof_hold_release(struct rtgprof_block_header *block)
{
    if (RTGPROF_LOAD(rtgprof_live.exports) == 1)
        RTGPROF_STORE(block->sent, RTGPROF_LOAD(rtgprof_live.hold));
}

RTGPROF_UNPROFILED void rtgprof_hold_end(void)
{
    rtgprof_add(&rtgprof_live.exports, -1U);
}
