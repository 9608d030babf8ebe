#include "analyse/late/history.h"

#include "analyse/names.h"
#include "analyse/profile/profile.h"
#include "analyse/profile/profiler_code.h"
#include "analyse/schedule/calls.h"
#include "model/symbols.h"

struct history {
    const struct capture *capture;
    GPtrArray *tracks[TRACK_COUNT]; /* by owner, each a GArray of struct mark or NULL */
    GArray *waits;                  /* struct past_wait */
    GArray *gaps;                   /* struct window */
    bool *scheduled, *resting;
};

static GArray *track_of(const struct history *history, enum track track, uint32_t owner)
{
    const GPtrArray *all = history->tracks[track];
    return owner < all->len ? all->pdata[owner] : NULL;
}

static struct mark *last_mark(const struct history *history, enum track track, uint32_t owner)
{
    GArray *marks = track_of(history, track, owner);
    return marks ? &g_array_index(marks, struct mark, marks->len - 1) : NULL;
}

static void add_mark(struct history *history, enum track track, uint32_t owner, struct mark mark)
{
    GPtrArray *all = history->tracks[track];
    if (owner >= all->len)
        g_ptr_array_set_size(all, (gint)owner + 1);
    if (!all->pdata[owner])
        all->pdata[owner] = g_array_new(FALSE, FALSE, sizeof mark);
    g_array_append_val(all->pdata[owner], mark);
}

static void add_state(void *context, const struct thread_interval *interval)
{
    struct history *history = context;
    struct mark mark = {interval->begin, NO_INDEX, .cpu = interval->cpu, .state = interval->state};
    history->scheduled[interval->thread] |= interval->state == STATE_RUNNING;
    if (capture_thread_at(history->capture, interval->thread)->kind != THREAD_ORDINARY)
        return;
    if (mark.state == STATE_BLOCKED) {
        struct past_wait wait = {interval->wait, interval->waker};
        mark.value = history->waits->len;
        g_array_append_val(history->waits, wait);
    } else if (mark.state == STATE_RUNNING || mark.state == STATE_INTERRUPTED ||
               mark.state == STATE_PREEMPTED) {
        const struct mark *last = last_mark(history, TRACK_STATE, interval->thread);
        if (last && last->cpu == mark.cpu &&
            (last->state == STATE_RUNNING || last->state == STATE_READY))
            return;
        mark.state = STATE_RUNNING;
    }
    add_mark(history, TRACK_STATE, interval->thread, mark);
}

/* A wake-up that took no time leaves no interval. */
static void add_wakeup(void *history, uint32_t thread, int64_t ready, int64_t running)
{
    if (ready == running)
        add_mark(history, TRACK_STATE, thread,
                 (struct mark){ready, NO_INDEX, .cpu = NO_CPU, .state = STATE_READY});
}

static void note_final_states(void *context, const struct schedule *schedule)
{
    struct history *history = context;
    for (uint32_t i = 0; i < history->capture->threads->len; i++) {
        enum thread_state state = schedule_state(schedule, i);
        history->resting[i] =
            state == STATE_ABSENT ||
            (state == STATE_BLOCKED && schedule_wait(schedule, i).reason != WAIT_MUTEX);
    }
}

static void add_occupant(void *history, const struct cpu_interval *interval)
{
    add_mark(history, TRACK_OCCUPANT, interval->cpu,
             (struct mark){interval->begin, interval->occupant, .depth = interval->depth});
}

static void add_sample(struct history *history, const struct schedule *schedule,
                       const struct event *event)
{
    bool named = samples_have_names(history->capture);
    struct mark mark = {event->time, named ? sampled_function(history->capture, event) : NO_INDEX,
                        .weight = MAX(event->value, 1)};
    if (capture_thread_at(history->capture, event->thread)->kind == THREAD_INTERRUPT &&
        event->cpu != NO_CPU && schedule_occupant(schedule, event->cpu) != event->thread) {
        mark.handler = event->thread;
        add_mark(history, TRACK_UNHOOKED, event->cpu, mark);
    } else {
        add_mark(history, TRACK_SAMPLES, event->thread, mark);
    }
}

static void follow_stream(struct history *history, const struct event *event)
{
    const struct mark *last = last_mark(history, TRACK_STREAM, event->thread);
    uint32_t value = event->kind == EVENT_GAP ? NO_INDEX : event->thread;
    if (!last || last->value != value)
        add_mark(history, TRACK_STREAM, event->thread, (struct mark){event->time, .value = value});
}

static void add_event(void *context, const struct schedule *schedule, const struct event *event)
{
    struct history *history = context;
    if (event->thread == NO_INDEX)
        return;
    if (event->kind == EVENT_SAMPLE)
        add_sample(history, schedule, event);
    else if (event->kind == EVENT_PRIORITY)
        add_mark(history, TRACK_PRIORITY, event->thread,
                 (struct mark){event->time, .value = event->value});
    else if (event->cpu == NO_CPU && event->kind != EVENT_READY)
        follow_stream(history, event);
    if ((event->kind == EVENT_MUTEX_TAKE || event->kind == EVENT_MUTEX_GIVE) &&
        event->object != NO_INDEX)
        add_mark(
            history, TRACK_OWNER, event->object,
            (struct mark){event->time, event->thread, .gave = event->kind == EVENT_MUTEX_GIVE});
}

static void add_function(void *history, uint32_t thread, int64_t time, uint32_t function,
                         uint32_t depth)
{
    (void)depth;
    struct mark *last = last_mark(history, TRACK_FUNCTION, thread);
    if (last && last->time == time)
        last->value = function;
    else
        add_mark(history, TRACK_FUNCTION, thread, (struct mark){time, .value = function});
}

/* Nothing is known after the last event. */
static void close_tracks(struct history *history, enum track track)
{
    struct mark unknown = {history->capture->end, NO_INDEX, .state = STATE_UNKNOWN};
    for (uint32_t owner = 0; owner < history->tracks[track]->len; owner++) {
        if (track_of(history, track, owner))
            add_mark(history, track, owner, unknown);
    }
}

static void free_track(gpointer marks)
{
    if (marks)
        g_array_unref(marks);
}

struct history *history_new(const struct capture *capture, bool use_calls)
{
    struct history *history = g_new(struct history, 1);
    *history = (struct history){
        .capture = capture,
        .waits = g_array_new(FALSE, FALSE, sizeof(struct past_wait)),
        .gaps = schedule_gaps(capture),
        .scheduled = g_new0(bool, capture->threads->len),
        .resting = g_new0(bool, capture->threads->len),
    };
    for (size_t track = 0; track < TRACK_COUNT; track++)
        history->tracks[track] = g_ptr_array_new_with_free_func(free_track);
    struct schedule_visitor visitor = {history,
                                       add_state,
                                       add_occupant,
                                       .woke = add_wakeup,
                                       .hidden_wait = add_state,
                                       .event = add_event,
                                       .finish = note_final_states};
    schedule_walk(capture, &SELECT_ALL, &visitor);
    if (use_calls)
        calls_walk(capture, &SELECT_ALL,
                   &(struct calls_visitor){history, .innermost = add_function});
    close_tracks(history, TRACK_STATE);
    close_tracks(history, TRACK_OCCUPANT);
    close_tracks(history, TRACK_STREAM);
    return history;
}

void history_free(struct history *history)
{
    for (size_t track = 0; track < TRACK_COUNT; track++)
        g_ptr_array_unref(history->tracks[track]);
    g_array_unref(history->waits);
    g_array_unref(history->gaps);
    g_free(history->scheduled);
    g_free(history->resting);
    g_free(history);
}

/* How many items begin at `time` or before. Each starts with its time. */
static guint count_until(GArray *items, int64_t time)
{
    size_t size = g_array_get_element_size(items);
    guint low = 0;
    for (guint high = items->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (G_STRUCT_MEMBER(int64_t, items->data, middle * size) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct moment history_at(const struct history *history, enum track track, uint32_t owner,
                         int64_t time)
{
    GArray *marks = track_of(history, track, owner);
    if (!marks)
        return (struct moment){NULL, NULL};
    guint count = count_until(marks, time);
    const struct mark *next = &g_array_index(marks, struct mark, count);
    return (struct moment){count ? next - 1 : NULL, count < marks->len ? next : NULL};
}

struct marks history_within(const struct history *history, enum track track, uint32_t owner,
                            struct window window)
{
    GArray *marks = track_of(history, track, owner);
    if (!marks)
        return (struct marks){NULL, NULL};
    return (struct marks){&g_array_index(marks, struct mark, count_until(marks, window.begin - 1)),
                          &g_array_index(marks, struct mark, count_until(marks, window.end - 1))};
}

const struct past_wait *history_wait(const struct history *history, const struct mark *state)
{
    return &g_array_index(history->waits, struct past_wait, state->value);
}

int32_t history_priority(const struct history *history, uint32_t thread, int64_t time)
{
    struct moment moment = history_at(history, TRACK_PRIORITY, thread, time);
    return moment.current ? (int32_t)moment.current->value
                          : capture_thread_at(history->capture, thread)->priority;
}

uint32_t history_threads(const struct history *history)
{
    return history->capture->threads->len;
}

bool history_is_profiler(const struct history *history, uint32_t function)
{
    return function != NO_INDEX &&
           is_profiler_code(symbols_function(history->capture->symbols, function)->symbol);
}

bool history_is_scheduled(const struct history *history, uint32_t thread)
{
    return history->scheduled[thread];
}

bool history_ends_resting(const struct history *history, uint32_t thread)
{
    return history->resting[thread];
}

bool history_has_gap(const struct history *history, uint32_t thread, struct window window)
{
    const struct capture *capture = history->capture;
    if (!capture->events->len || window.begin < capture->begin || window.end > capture->end)
        return true;
    guint begun = count_until(history->gaps, window.end - 1);
    if (begun && g_array_index(history->gaps, struct window, begun - 1).end > window.begin)
        return true;
    struct moment stream = history_at(history, TRACK_STREAM, thread, window.begin);
    return stream.current &&
           (stream.current->value == NO_INDEX || moment_cut(stream, window).end < window.end);
}
