/* A file of one snapshot, or of many in a row as `rtgprof record` writes. */
#include "read/reader.h"
#include "read/snapshot.h"
#include "read/snapshot/parse.h"
#include "support/error.h"

#define MAX_SNAPSHOTS 1000000

static bool recognises(const struct input *input, const struct capture *capture)
{
    (void)capture;
    return memcmp(input->data, RTGPROF_MAGIC, MIN(input->size, RTGPROF_MAGIC_BYTES)) == 0;
}

static void free_snapshot(gpointer pointer)
{
    struct snapshot *snapshot = pointer;
    g_bytes_unref(snapshot->owner);
    g_free(snapshot);
}

static bool queue_snapshots(const struct input *input, const struct read_options *options,
                            struct capture *capture, GError **error)
{
    (void)options;
    g_autoptr(GBytes) owner =
        input->owner ? g_bytes_ref(input->owner) : g_bytes_new(input->data, input->size);
    const uint8_t *data = g_bytes_get_data(owner, NULL);
    struct snapshot snapshot;
    for (size_t offset = 0; offset < input->size; offset += snapshot.size) {
        g_autoptr(GError) damage = NULL;
        if (!snapshot_parse(data, input->size, offset, &snapshot, offset ? &damage : error)) {
            if (offset)
                capture_warn(capture, "%s: %s. The first %zu bytes are used", input->name,
                             damage->message, offset);
            return offset;
        }
        if (!capture->queued)
            capture->queued = g_ptr_array_new_with_free_func(free_snapshot);
        if (capture->queued->len == MAX_SNAPSHOTS)
            return fail(error, "past a limit: more than %d snapshots", MAX_SNAPSHOTS);
        snapshot.file = capture_text(capture, input->name, -1);
        snapshot.owner = g_bytes_ref(owner);
        g_ptr_array_add(capture->queued, g_memdup2(&snapshot, sizeof snapshot));
    }
    return true;
}

const struct reader snapshot_reader = {"rtgprof snapshot", recognises, queue_snapshots};

bool snapshot_inspect(const uint8_t *data, size_t size, struct snapshot_summary *summary,
                      GError **error)
{
    struct snapshot snapshot;
    if (!snapshot_parse(data, size, 0, &snapshot, error))
        return false;
    *summary = (struct snapshot_summary){
        .size = snapshot.size,
        .form = snapshot.form,
        .state = snapshot.state,
        .tracing = snapshot.tracing,
        .trace_started = snapshot.flags & RTGPROF_RUN_TRACE_STARTED,
        .boot = snapshot.boot,
        .run = snapshot.number,
        .started = snapshot_ns(&snapshot, snapshot.started),
        .now = snapshot_ns(&snapshot, snapshot.now),
        .next_sequence = snapshot.next_sequence,
    };
    g_autofree uint64_t *written = g_new0(uint64_t, UINT16_MAX + 1);
    uint32_t streams = 0;
    FOR_EACH_RECORD (each, &snapshot, RTGPROF_SECTION_STREAMS) {
        streams = (uint16_t)each.slot + 1;
        written[streams - 1] = snapshot_stream(&snapshot, each.record).events;
    }
    struct snapshot_block block;
    FOR_EACH_RECORD (each, &snapshot, RTGPROF_SECTION_BLOCKS) {
        if (!snapshot_block(&snapshot, each.record, &block))
            continue;
        written[block.stream] = MAX(written[block.stream], block.first_event + block.events);
        summary->events_held += block.events;
    }
    for (uint32_t i = 0; i < streams; i++)
        summary->events_written += written[i];
    return true;
}

bool snapshot_same_run(const struct snapshot_summary *a, const struct snapshot_summary *b)
{
    return a->boot == b->boot && a->run == b->run && a->started == b->started;
}
