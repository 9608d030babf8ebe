#include "analyse/compare/interval.h"

/* For each of the earlier capture's modules and threads, the later one's index or NO_INDEX. */
struct pairing {
    uint32_t *modules, *threads;
};

static uint32_t *pair_modules(const struct capture *earlier, const struct capture *later)
{
    uint32_t *paired = g_new(uint32_t, earlier->modules->len);
    for (guint i = 0; i < earlier->modules->len; i++) {
        paired[i] = i == PROGRAM_MODULE ? PROGRAM_MODULE : NO_INDEX;
        for (guint j = PROGRAM_MODULE + 1; paired[i] == NO_INDEX && j < later->modules->len; j++) {
            if (g_str_equal(capture_module_at(earlier, i)->path, capture_module_at(later, j)->path))
                paired[i] = j;
        }
    }
    return paired;
}

/* By id, and in order where the kernel reused one. */
static uint32_t *pair_threads(const struct capture *earlier, const struct capture *later)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal); /* index + 1 */
    g_autofree guint *next = g_new(guint, later->threads->len);
    for (guint i = later->threads->len; i--;) {
        gpointer id = (gpointer)capture_thread_at(later, i)->id;
        next[i] = GPOINTER_TO_UINT(g_hash_table_lookup(first, id));
        g_hash_table_insert(first, id, GUINT_TO_POINTER(i + 1));
    }
    uint32_t *paired = g_new(uint32_t, earlier->threads->len);
    for (guint i = 0; i < earlier->threads->len; i++) {
        gpointer id = (gpointer)capture_thread_at(earlier, i)->id;
        paired[i] = GPOINTER_TO_UINT(g_hash_table_lookup(first, id)) - 1;
        if (paired[i] != NO_INDEX)
            g_hash_table_insert(first, id, GUINT_TO_POINTER(next[paired[i]]));
    }
    return paired;
}

static uint64_t all_counts(const struct capture *capture)
{
    uint64_t count = 0;
    for (guint i = 0; i < capture->bins->len; i++)
        count += g_array_index(capture->bins, struct sample_bin, i).count;
    for (guint i = 0; i < capture->arcs->len; i++)
        count += g_array_index(capture->arcs, struct raw_arc, i).count;
    return count;
}

bool interval_is_one_run(const struct capture *earlier, const struct capture *later)
{
    const struct run *a = &earlier->run, *b = &later->run;
    /* Firmware can start alike after every boot; a total that has shrunk gives that away. */
    return a->snapshots && b->snapshots && a->boot == b->boot && a->number == b->number &&
           a->started == b->started && a->ended <= b->ended &&
           a->events_written <= b->events_written &&
           (a->counts_cleared < b->counts_cleared || all_counts(earlier) <= all_counts(later));
}

/* Puts the bins that contain an address just before it, narrowest last. */
static gint compare_bins(gconstpointer first, gconstpointer second)
{
    const struct sample_bin *a = first, *b = second;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    if (a->start.module != b->start.module)
        return COMPARE(a->start.module, b->start.module);
    if (a->start.address != b->start.address)
        return COMPARE(a->start.address, b->start.address);
    return COMPARE(b->size, a->size);
}

static gint narrowest_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct sample_bin *)a)->size, ((const struct sample_bin *)b)->size);
}

static void take(struct sample_bin *from, uint64_t *count)
{
    uint64_t taken = MIN(from->count, *count);
    if (taken)
        from->seconds *= (double)(from->count - taken) / (double)from->count;
    from->count -= taken;
    *count -= taken;
}

/* A count that gave way has moved to a wider bin of its thread, or lost its place altogether. */
static void subtract_bin(GArray *bins, struct sample_bin old)
{
    struct sample_bin *all = (struct sample_bin *)bins->data;
    guint low = 0, high = bins->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (compare_bins(&all[middle], &old) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (guint i = low; old.count && i-- && all[i].thread == old.thread;) {
        bool holds = old.size ? all[i].start.module == old.start.module &&
                                    all[i].start.address + all[i].size > old.start.address
                              : all[i].kind == old.kind;
        if (holds)
            take(&all[i], &old.count);
    }
    for (guint i = bins->len; old.count && i-- && all[i].thread == NO_INDEX;) {
        if (!all[i].size && (all[i].kind == old.kind || all[i].kind == SAMPLE_UNPLACED))
            take(&all[i], &old.count);
    }
}

static void subtract_samples(struct capture *later, const struct capture *earlier,
                             const struct pairing *pairing)
{
    g_autoptr(GArray) old = g_array_copy(earlier->bins);
    g_array_sort(old, narrowest_first);
    g_array_sort(later->bins, compare_bins);
    for (guint i = 0; i < old->len; i++) {
        struct sample_bin bin = g_array_index(old, struct sample_bin, i);
        bin.start.module = pairing->modules[bin.start.module];
        bin.thread = bin.thread == NO_INDEX ? NO_INDEX : pairing->threads[bin.thread];
        subtract_bin(later->bins, bin);
    }
    later->lost.samples = later->lost.coarsened = 0;
    for (guint i = later->bins->len; i--;) {
        const struct sample_bin *bin = &g_array_index(later->bins, struct sample_bin, i);
        capture_count_bin_loss(later, bin);
        if (!bin->count)
            g_array_remove_index_fast(later->bins, i);
    }
    later->run.sampler_seconds = MAX(later->run.sampler_seconds - earlier->run.sampler_seconds, 0);
}

static gint compare_arcs(gconstpointer first, gconstpointer second)
{
    const struct raw_arc *a = first, *b = second;
    if (a->caller.address != b->caller.address)
        return COMPARE(a->caller.address, b->caller.address);
    if (a->callee.address != b->callee.address)
        return COMPARE(a->callee.address, b->callee.address);
    if (a->caller.module != b->caller.module)
        return COMPARE(a->caller.module, b->caller.module);
    return COMPARE(a->callee.module, b->callee.module);
}

static void subtract_arcs(struct capture *later, const struct capture *earlier,
                          const struct pairing *pairing)
{
    g_array_sort(later->arcs, compare_arcs);
    for (guint i = 0; i < earlier->arcs->len; i++) {
        struct raw_arc old = g_array_index(earlier->arcs, struct raw_arc, i);
        old.caller.module = pairing->modules[old.caller.module];
        old.callee.module = pairing->modules[old.callee.module];
        guint at;
        if (g_array_binary_search(later->arcs, &old, compare_arcs, &at)) {
            uint64_t *count = &g_array_index(later->arcs, struct raw_arc, at).count;
            *count -= MIN(*count, old.count);
        }
    }
    for (guint i = later->arcs->len; i--;) {
        if (!g_array_index(later->arcs, struct raw_arc, i).count)
            g_array_remove_index_fast(later->arcs, i);
    }
}

/* Either may be unknown, which is negative. */
static void subtract(int64_t *total, int64_t old)
{
    if (*total > 0 && old > 0)
        *total -= MIN(*total, old);
}

static void subtract_totals(struct capture *later, const struct capture *earlier,
                            const struct pairing *pairing)
{
    for (guint i = 0; i < earlier->threads->len; i++) {
        if (pairing->threads[i] == NO_INDEX)
            continue;
        const struct thread *old = capture_thread_at(earlier, i);
        struct thread *thread = capture_thread_at(later, pairing->threads[i]);
        subtract(&thread->running_ns, old->running_ns);
        subtract(&thread->preempted_ns, old->preempted_ns);
        subtract(&thread->blocked_ns, old->blocked_ns);
        subtract(&thread->switches, old->switches);
    }
    /* Jobs keep their order, and new ones come last. */
    for (guint i = 0; i < MIN(earlier->jobs->len, later->jobs->len); i++) {
        const struct job *old = &g_array_index(earlier->jobs, struct job, i);
        struct job *job = &g_array_index(later->jobs, struct job, i);
        job->runs -= MIN(job->runs, old->runs);
        job->missed -= MIN(job->missed, old->missed);
        subtract(&job->total_ns, old->total_ns);
    }
    subtract(&later->run.active_ns, earlier->run.active_ns);
    subtract(&later->run.interrupt_ns, earlier->run.interrupt_ns);
}

/* Drops the events before `cut`, leaving word of who had each CPU. Returns how many it dropped. */
static guint trim_events(struct capture *capture, int64_t cut)
{
    g_autoptr(GArray) states = g_array_new(FALSE, FALSE, sizeof(struct event));
    for (uint32_t cpu = 0; cpu < capture->cpus; cpu++) {
        struct event unknown = event_make(EVENT_GAP, cut, (uint16_t)cpu, NO_INDEX);
        g_array_append_val(states, unknown);
    }
    if (capture->events->first >= cut)
        return 0;
    g_autoptr(EventStore) events = capture_take_events(capture);
    guint count = 0;
    FOR_EVENTS_IN (event, events, ALL_EVENTS, INT64_MIN, cut) {
        count++;
        if (event->cpu != NO_CPU && HANDOVER_EVENTS & EVENT_BIT(event->kind))
            g_array_index(states, struct event, event->cpu) =
                event_make(event->kind == EVENT_GAP ? EVENT_GAP : EVENT_RESUME, cut, event->cpu,
                           event->thread);
    }
    for (guint i = 0; cut < capture->end && i < states->len; i++)
        capture_add_event(capture, g_array_index(states, struct event, i));
    FOR_EVENTS_IN (event, events, ALL_EVENTS, cut, INT64_MAX)
        capture_add_event(capture, *event);
    /* What the target can record is still known, though the rest may not show it. */
    capture->events->kinds = events->kinds;
    capture->begin = capture->events->len ? cut : UNKNOWN_TIME;
    capture->end = capture->events->len ? capture->end : UNKNOWN_TIME;
    return count;
}

void interval_subtract(struct capture *later, const struct capture *earlier)
{
    g_autofree uint32_t *modules = pair_modules(earlier, later);
    g_autofree uint32_t *threads = pair_threads(earlier, later);
    struct pairing pairing = {modules, threads};
    if (earlier->run.counts_cleared == later->run.counts_cleared) {
        subtract_samples(later, earlier, &pairing);
        subtract_arcs(later, earlier, &pairing);
        subtract(&later->lost.arcs, earlier->lost.arcs);
    }
    subtract_totals(later, earlier, &pairing);
    capture_count_loss(&later->lost.events, trim_events(later, earlier->run.ended));
    subtract(&later->lost.events, (int64_t)MIN(earlier->run.events_written, INT64_MAX));
    later->run.started = earlier->run.ended;
    later->run.between = true;
}
