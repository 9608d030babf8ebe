#include "ring.h"

/* One try makes room and the next writes, unless other writers or a long pre-emption intervene. */
#define ATTEMPTS 4

RTGPROF_INLINE bool of_this_run(uint16_t run)
{
    return run == (uint16_t)RTGPROF_LOAD(rtgprof.run.number);
}

RTGPROF_INLINE void release(struct rtgprof_block *block)
{
    uint32_t next = RTGPROF_LOAD(rtgprof.run.next_sequence);
    RTGPROF_STORE(block->closed, next == RTGPROF_BLOCK_OPEN ? 0 : next);
}

RTGPROF_UNPROFILED void rtgprof_stream_close(struct rtgprof_stream *stream)
{
    struct rtgprof_block *block = stream->owned;
    if (block) {
        if (!RTGPROF_LOAD(stream->block))
            RTGPROF_STORE(stream->next_block_flags, RTGPROF_BLOCK_RESUMED);
        RTGPROF_STORE(stream->events, stream->events + (uint16_t)block->fill);
        RTGPROF_STORE(stream->block, NULL);
        RTGPROF_STORE(stream->owned, NULL);
        release(block);
    }
}

/* A reset cannot safely touch another's stream, so each notices the new run by itself. */
RTGPROF_INLINE void join_run(struct rtgprof_stream *stream)
{
    if (!stream->owned && !of_this_run(stream->run)) {
        RTGPROF_STORE(stream->events, 0);
        RTGPROF_STORE(stream->next_block_flags, 0);
        RTGPROF_STORE(stream->run, (uint16_t)RTGPROF_LOAD(rtgprof.run.number));
    }
}

RTGPROF_INLINE bool is_kept(const struct rtgprof_block *block)
{
    bool (*keep)(const struct rtgprof_block *) = RTGPROF_LOAD(rtgprof_live.keep_block);
    return keep && keep(block);
}

RTGPROF_UNPROFILED static struct rtgprof_block *claim_block(uint32_t *sequence)
{
    for (unsigned tries = 0; tries <= RTGPROF_BLOCKS; tries++) {
        *sequence = rtgprof_add(&rtgprof.run.next_sequence, 1) - 1;
        struct rtgprof_block *block = RTGPROF_NEAR(&rtgprof.blocks[*sequence % RTGPROF_BLOCKS]);
        uint32_t closed = RTGPROF_LOAD(block->closed);
        if (is_kept(block) || *sequence == 0 || closed == RTGPROF_BLOCK_OPEN)
            continue;
        rtgprof_guard guard = rtgprof_mask();
        bool ours = RTGPROF_REPLACE(block->closed, closed, RTGPROF_BLOCK_OPEN);
        if (ours)
            RTGPROF_STORE(block->sequence, 0);
        rtgprof_unmask(guard);
        if (ours)
            return block;
    }
    return NULL;
}

RTGPROF_INLINE bool may_record(const struct rtgprof_stream *stream)
{
    /* A reset begins a block on its own stream, so only another stream can be left behind. */
    return rtgprof_gate_open(RTGPROF_GATE_TRACE) &&
           (RTGPROF_STREAMS == 1 || of_this_run(stream->run));
}

RTGPROF_INLINE void begin_block(struct rtgprof_stream *stream, struct rtgprof_block *block,
                                uint32_t sequence)
{
    uintptr_t now = rtgprof_clock();
    RTGPROF_STORE(block->start, rtgprof_extend(stream, now));
    RTGPROF_STORE(block->last, now);
    RTGPROF_STORE(block->first_event, stream->events);
    RTGPROF_STORE(block->stream, (uint16_t)(stream - rtgprof.streams));
    RTGPROF_STORE(block->run, stream->run);
    RTGPROF_STORE(block->thread, stream->thread);
    RTGPROF_STORE(block->depth, stream->depth);
    RTGPROF_STORE(block->flags, stream->next_block_flags);
    RTGPROF_STORE(stream->next_block_flags, 0);
    RTGPROF_STORE(block->sequence, sequence);
    RTGPROF_STORE(stream->owned, block);
}

/* In three short steps, so that interrupts are never masked for the whole of it. */
RTGPROF_UNPROFILED static void next_block(void)
{
    rtgprof_guard guard;
    struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
    if (!stream)
        return;
    join_run(stream);
    rtgprof_stream_leave(guard);

    uint32_t sequence;
    struct rtgprof_block *block = claim_block(&sequence);
    if (!block)
        return;
    RTGPROF_STORE(block->fill, 0);

    stream = rtgprof_stream_enter(&guard);
    bool needed = stream && !stream->owned && may_record(stream);
    if (needed) {
        begin_block(stream, block, sequence);
        RTGPROF_STORE(stream->block, block);
        /* Another core may have stopped or reset the ring before it could see this block. */
        if (RTGPROF_STREAMS > 1 &&
            (!RTGPROF_REPLACE(stream->block, block, block) || !may_record(stream)))
            RTGPROF_STORE(stream->block, NULL);
    }
    if (stream)
        rtgprof_stream_leave(guard);
    if (!needed)
        release(block);
}

/* Brings block->last to within an event's reach of now. */
RTGPROF_INLINE bool skip_time(struct rtgprof_block *block)
{
    uintptr_t steps = (rtgprof_clock() - block->last) / RTGPROF_DELTA_LIMIT;
    if (steps >> (32 - RTGPROF_TYPE_BITS))
        return false;
    if (steps) {
        RTGPROF_STORE(block->words[block->fill >> 16], rtgprof_event(RTGPROF_EVENT_SKIP, steps));
        RTGPROF_STORE(block->fill, block->fill + 0x10000);
        RTGPROF_STORE(block->last, block->last + steps * RTGPROF_DELTA_LIMIT);
    }
    return true;
}

RTGPROF_UNPROFILED void rtgprof_ring_catch_up(void)
{
    rtgprof_guard guard;
    struct rtgprof_stream *stream;
    if (!rtgprof_gate_open(RTGPROF_GATE_TRACE) || !(stream = rtgprof_stream_enter(&guard)))
        return;
    struct rtgprof_block *block = rtgprof_open_block(stream);
    bool usable = block && skip_time(block);
    if (!usable)
        rtgprof_stream_close(stream);
    rtgprof_stream_leave(guard);
    if (!usable)
        next_block();
}

RTGPROF_UNPROFILED void rtgprof_record(uint32_t event, uintptr_t first, uintptr_t second,
                                       uint32_t gate)
{
    unsigned pointers = RTGPROF_EVENT_POINTERS(event % (1U << RTGPROF_TYPE_BITS));
    for (unsigned attempt = 1; rtgprof_gate_open(gate); attempt++) {
        rtgprof_guard guard;
        struct rtgprof_stream *stream = rtgprof_stream_enter(&guard);
        if (!stream) {
            rtgprof_count_loss(&rtgprof.losses.events, 1);
            return;
        }
        struct rtgprof_block *block = rtgprof_open_block(stream);
        bool done = block && rtgprof_append(block, rtgprof_clock(), event, pointers, first, second);
        if (!done && attempt == ATTEMPTS) {
            /* The next block's first event number then shows the gap. */
            RTGPROF_STORE(stream->events, stream->events + 1);
            done = true;
        }
        rtgprof_stream_leave(guard);
        if (done)
            return;
        rtgprof_ring_catch_up();
    }
}

RTGPROF_UNPROFILED void rtgprof_ring_break(void)
{
    for (size_t i = 0; i < RTGPROF_STREAMS; i++) {
        if (RTGPROF_LOAD(rtgprof.streams[i].block))
            RTGPROF_STORE(rtgprof.streams[i].block, NULL);
    }
}
