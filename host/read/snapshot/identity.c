/* What a snapshot says of its run, for model/run_identity.h. */
#include "read/snapshot/records.h"

/* Each job is counted in one of a few groups, so that another's misses cannot hide its own. */
#define JOB_GROUPS 14
enum total {
    EVENTS,
    RUNNING,
    SWITCHES,
    INTERRUPTS,
    JOB_RUNS,
    JOB_MISSES = JOB_RUNS + JOB_GROUPS,
    JOB_WORST = JOB_MISSES + JOB_GROUPS,
};
G_STATIC_ASSERT(JOB_WORST + JOB_GROUPS <= GROWING_TOTALS);
G_STATIC_ASSERT(TRAIL_MARKS == RTGPROF_TRAIL_MARKS);

static void add_totals(const struct snapshot *snapshot, uint64_t *totals)
{
    FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_STREAMS) {
        struct snapshot_stream stream = snapshot_stream(snapshot, each.record);
        totals[EVENTS] += stream.events;
        totals[INTERRUPTS] += snapshot->reset_requested ? 0 : stream.interrupt_ticks;
    }
    FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_THREADS) {
        struct snapshot_thread thread = snapshot_thread(snapshot, each.record);
        totals[RUNNING] += thread.running;
        totals[SWITCHES] += thread.switches;
    }
    struct snapshot_job job;
    FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_JOBS) {
        if (!snapshot_job(snapshot, &each, &job))
            continue;
        totals[JOB_RUNS + job.number % JOB_GROUPS] += job.runs;
        totals[JOB_MISSES + job.number % JOB_GROUPS] += job.missed;
        totals[JOB_WORST + job.number % JOB_GROUPS] += job.worst;
    }
}

static uint64_t all_counts(const struct snapshot *snapshot)
{
    struct snapshot_losses lost = snapshot_losses(snapshot);
    uint64_t counts = (uint64_t)lost.unplaced + lost.outside + lost.calls;
    FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_SAMPLES)
        counts += cursor_number(&each.record, 4);
    FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_ARCS)
        counts += (uint32_t)cursor_number(&each.record, snapshot->pointer_bytes);
    return counts;
}

static void note_blocks(const struct snapshot *snapshot, struct run_identity *identity)
{
    struct snapshot_block block;
    FOR_EACH_RECORD (each, snapshot, RTGPROF_SECTION_BLOCKS) {
        if (!snapshot_block(snapshot, each.record, &block))
            continue;
        identity->read_until = MAX(identity->read_until, block.last);
        for (int newest = 0; newest <= 1 && block.stream == 0; newest++) {
            __auto_type noted = &identity->blocks[newest];
            if (!noted->sequence || ((int32_t)(block.sequence - noted->sequence) > 0) == newest)
                *noted = (__typeof__(*noted)){block.sequence, block.start};
        }
    }
}

void snapshot_identify(struct snapshot *snapshot)
{
    struct run_identity *identity = &snapshot->identity;
    uint64_t parts[] = {snapshot->version,       snapshot->clock_hz,
                        snapshot->pointer_bytes, snapshot->argument_bits,
                        snapshot->state_address, g_str_hash(snapshot->build_id)};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        identity->program = (identity->program + parts[i]) * 0x9e3779b97f4a7c15U;
    identity->known = true;
    identity->boot = snapshot->boot;
    identity->started = snapshot->started;
    identity->number = snapshot->number;
    identity->reset_requested = snapshot->reset_requested;
    /* A process has its ID, and the nanosecond at which it began. */
    identity->unique = snapshot->flags & RTGPROF_RUN_SHARED_CLOCK;
    identity->now = identity->read_until = snapshot->now;
    identity->next_sequence = snapshot->next_sequence;
    identity->counts_cleared = snapshot->counts_cleared;
    if (identity->unique)
        return;
    add_totals(snapshot, identity->totals);
    note_blocks(snapshot, identity);
    if (snapshot->form != RTGPROF_FORM_EVENTS)
        identity->counts = all_counts(snapshot);
}
