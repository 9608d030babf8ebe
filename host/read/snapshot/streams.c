#include "read/snapshot/streams.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* By stream and time; of several copies of one block, the fullest and latest comes first. */
static gint compare_blocks(gconstpointer first, gconstpointer second)
{
    const struct snapshot_block *a = first, *b = second;
    if (a->stream != b->stream)
        return COMPARE(a->stream, b->stream);
    if (a->first_event != b->first_event)
        return COMPARE(a->first_event, b->first_event);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->words.size != b->words.size)
        return COMPARE(b->words.size, a->words.size);
    return COMPARE(b->snapshot->now, a->snapshot->now);
}

static GArray *distinct_blocks(const struct run_reader *run)
{
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(struct snapshot_block));
    struct snapshot_block block;
    for (guint i = 0; i < run->snapshots->len && run->latest->clock_hz; i++) {
        const struct snapshot *snapshot = run->snapshots->pdata[i];
        FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_BLOCKS) {
            if (snapshot_block(snapshot, each.record, &block))
                g_array_append_val(blocks, block);
        }
    }
    g_array_sort(blocks, compare_blocks);
    struct snapshot_block *all = (struct snapshot_block *)blocks->data;
    guint kept = 0;
    for (guint i = 0; i < blocks->len; i++) {
        if (!kept || all[i].sequence != all[kept - 1].sequence ||
            all[i].stream != all[kept - 1].stream || all[i].start != all[kept - 1].start)
            all[kept++] = all[i];
    }
    return g_array_set_size(blocks, kept);
}

struct ring *ring_gather(struct run_reader *run)
{
    struct ring *ring = g_new0(struct ring, 1);
    ring->run = run;
    ring->blocks = distinct_blocks(run);
    ring->streams = g_array_new(FALSE, FALSE, sizeof(struct stream));
    const struct snapshot_block *blocks = (const struct snapshot_block *)ring->blocks->data;
    guint next = 0;
    FOR_EACH_RECORD (each, run->latest, RTGPROF_SECTION_STREAMS) {
        if (each.slot >= MAX_SLOTS)
            break;
        struct stream stream = {.number = each.slot,
                                .record = snapshot_stream(run->latest, each.record)};
        stream.cpu = stream.record.kind == RTGPROF_STREAM_CORE ? stream.record.cpu : NO_CPU;
        stream.thread_slot = stream.record.thread;
        stream.written = stream.record.events;
        while (next < ring->blocks->len && blocks[next].stream < each.slot)
            next++;
        for (; next < ring->blocks->len && blocks[next].stream == each.slot; next++) {
            stream.block = stream.block ? stream.block : &blocks[next];
            stream.end = &blocks[next + 1];
            stream.written = MAX(stream.written, blocks[next].first_event + blocks[next].events);
            ring->held += blocks[next].events;
        }
        g_array_append_val(ring->streams, stream);
    }
    return ring;
}

void ring_free(struct ring *ring)
{
    g_array_unref(ring->blocks);
    g_array_unref(ring->streams);
    g_queue_clear_full(&ring->unfinished, g_free);
    g_free(ring);
}
