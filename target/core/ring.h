/*
 * The event ring: a pool of self-contained blocks, reused in turn. Each stream fills a block of its
 * own, so that cores never write to the same one.
 */
#ifndef RTGPROF_CORE_RING_H
#define RTGPROF_CORE_RING_H

#include "state.h"

#define RTGPROF_ARGUMENT_MASK ((1U << RTGPROF_ARGUMENT_BITS) - 1)
#define RTGPROF_DELTA_SHIFT (RTGPROF_TYPE_BITS + RTGPROF_ARGUMENT_BITS)
#define RTGPROF_DELTA_LIMIT ((uintptr_t)1 << (32 - RTGPROF_DELTA_SHIFT))
#define RTGPROF_POINTER_WORDS (sizeof(uintptr_t) / 4)
/* Below this a block has room for the largest event. */
#define RTGPROF_FILL_LIMIT ((RTGPROF_BLOCK_WORDS - 2 * RTGPROF_POINTER_WORDS) << 16)

RTGPROF_INLINE uint32_t rtgprof_event(enum rtgprof_event_type type, unsigned argument)
{
    return type | argument << RTGPROF_TYPE_BITS;
}

/* The full time of a reading taken less than one wrap after stream->time. */
RTGPROF_INLINE uint64_t rtgprof_extend(const struct rtgprof_stream *stream, uintptr_t now)
{
    uint64_t base = RTGPROF_LOAD(stream->time);
    return base + (uintptr_t)(now - (uintptr_t)base);
}

/* The stream's block if an event fits, else NULL. Call it between stream_enter and stream_leave. */
RTGPROF_INLINE struct rtgprof_block *rtgprof_open_block(const struct rtgprof_stream *stream)
{
    struct rtgprof_block *block = RTGPROF_LOAD(stream->block);
    return block && block->fill < RTGPROF_FILL_LIMIT ? block : NULL;
}

RTGPROF_INLINE void rtgprof_put_pointer(uint32_t *words, uintptr_t value)
{
    for (unsigned i = 0; i < RTGPROF_POINTER_WORDS; i++)
        RTGPROF_STORE(words[i], (uint32_t)((uint64_t)value >> (32 * i)));
}

/* Writes an event with `pointers` of `first` and `second`. False if too much time has passed. */
RTGPROF_INLINE bool rtgprof_append(struct rtgprof_block *block, uintptr_t now, uint32_t event,
                                   unsigned pointers, uintptr_t first, uintptr_t second)
{
    uint32_t fill = block->fill;
    uintptr_t delta = now - block->last;
    if (__builtin_expect(delta >= RTGPROF_DELTA_LIMIT, 0))
        return false;
    uint32_t *words = block->words + (fill >> 16);
    RTGPROF_STORE(words[0], event | (uint32_t)delta << RTGPROF_DELTA_SHIFT);
    if (!__builtin_constant_p(pointers) || pointers > 0)
        rtgprof_put_pointer(words + 1, first);
    if (!__builtin_constant_p(pointers) || pointers > 1)
        rtgprof_put_pointer(words + 1 + RTGPROF_POINTER_WORDS, second);
    RTGPROF_STORE(block->fill, fill + 0x10001 + (uint32_t)(pointers * RTGPROF_POINTER_WORDS << 16));
    RTGPROF_STORE(block->last, now);
    return true;
}

/* Records an event on the caller's stream if `gate` is open, or counts it as lost. */
void rtgprof_record(uint32_t event, uintptr_t first, uintptr_t second, uint32_t gate);

/* Makes room on the caller's stream, and keeps it able to tell the time after a long silence. */
void rtgprof_ring_catch_up(void);

/* Makes every stream start a new block with its next event. */
void rtgprof_ring_break(void);

/* Gives the stream's block back to the ring. Call it between stream_enter and stream_leave. */
void rtgprof_stream_close(struct rtgprof_stream *stream);

#endif
