#include "fetch/event_tally.h"

#include "read/snapshot/parse.h"

static int by_first_event(gconstpointer a, gconstpointer b)
{
    const struct snapshot_block *left = a, *right = b;
    return (left->first_event > right->first_event) - (left->first_event < right->first_event);
}

static void skip_the_past(struct event_tally *tally, const struct snapshot *snapshot)
{
    FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_STREAMS) {
        uint64_t *next = &tally->next_event[(uint16_t)each.slot];
        *next = MAX(*next, snapshot_stream(snapshot, each.record).events);
    }
}

void event_tally_add(struct event_tally *tally, GBytes *bytes)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    struct snapshot snapshot;
    if (!snapshot_parse(data, size, 0, &snapshot, NULL))
        return;
    G_GNUC_UNUSED g_autoptr(GBytes) sections = snapshot.owner;
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct snapshot_block));
    FOR_EACH_RECORD (each, &snapshot, RTGPROF_SECTION_BLOCKS) {
        struct snapshot_block block;
        if (snapshot_block(&snapshot, each.record, &block))
            g_array_append_val(blocks, block);
    }
    g_array_sort(blocks, by_first_event);

    bool gap = false;
    for (guint i = 0; i < blocks->len; i++) {
        const struct snapshot_block *block = &g_array_index(blocks, struct snapshot_block, i);
        uint64_t *next = &tally->next_event[block->stream];
        if (block->first_event > *next && tally->begun) {
            tally->lost_events += block->first_event - *next;
            gap = true;
        }
        uint64_t first = MAX(*next, block->first_event);
        *next = MAX(*next, block->first_event + block->events);
        tally->events += *next - first;
    }
    tally->gaps += gap;
    if (!tally->begun)
        skip_the_past(tally, &snapshot);
    tally->begun = true;
}
