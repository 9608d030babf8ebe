#include "report/threads/events.h"

#include <inttypes.h>

#include "analyse/names.h"
#include "analyse/schedule/schedule.h"
#include "model/symbols.h"
#include "report/json_values.h"

#define MAX_NAME_WIDTH 24

/* What an event refers to; NULL where it has no such thing. */
struct details {
    const char *peer, *object, *reason, *function, *site, *job, *text;
};

struct listing {
    FILE *out;
    const struct capture *capture;
    const struct selection *selection;
    uint32_t kinds;
    void (*write)(struct listing *listing, const struct event *event);
    uint32_t running[MAX_CPUS]; /* plus one */
    GString *text;
    int name_width;
    uint64_t written;
};

const char *event_kind_name(enum event_kind kind)
{
    static const char *const names[] = {
        [EVENT_SWITCH] = "switch",
        [EVENT_READY] = "ready",
        [EVENT_BLOCK] = "block",
        [EVENT_IRQ_ENTER] = "irq-enter",
        [EVENT_IRQ_EXIT] = "irq-exit",
        [EVENT_THREAD_CREATE] = "create",
        [EVENT_THREAD_EXIT] = "exit",
        [EVENT_PRIORITY] = "priority",
        [EVENT_MUTEX_TAKE] = "take",
        [EVENT_MUTEX_GIVE] = "give",
        [EVENT_SEND] = "send",
        [EVENT_RECEIVE] = "receive",
        [EVENT_REPLY] = "reply",
        [EVENT_SAMPLE] = "sample",
        [EVENT_FUNCTION_ENTER] = "call",
        [EVENT_FUNCTION_EXIT] = "return",
        [EVENT_JOB_BEGIN] = "job-begin",
        [EVENT_JOB_END] = "job-end",
        [EVENT_USER] = "log",
        [EVENT_GAP] = "gap",
        [EVENT_RESUME] = "resume",
    };
    return kind < G_N_ELEMENTS(names) ? names[kind] : NULL;
}

static const struct job_run *run_of(const struct capture *capture, const struct event *event)
{
    bool of_job = event->kind == EVENT_JOB_BEGIN || event->kind == EVENT_JOB_END;
    if (!of_job || event->object >= capture->job_runs->len)
        return NULL;
    return &g_array_index(capture->job_runs, struct job_run, event->object);
}

static const char *function_at(const struct capture *capture, const struct event *event)
{
    if (event->place == NO_INDEX)
        return NULL;
    struct location location = capture_place_at(capture, event->place);
    return function_name(capture, event->kind == EVENT_SAMPLE
                                      ? symbols_find_sampled(capture, location)
                                      : symbols_find_traced(capture, location));
}

static struct details details_of(const struct capture *capture, const struct event *event)
{
    struct details details = {.peer = thread_name(capture, event->peer),
                              .site = site_name(capture, event->site)};
    const struct job_run *run = run_of(capture, event);
    if (run && run->job < capture->jobs->len)
        details.job = g_array_index(capture->jobs, struct job, run->job).name;
    switch (event->kind) {
    case EVENT_BLOCK:
        details.reason = event->detail == WAIT_UNKNOWN ? NULL : schedule_reason_name(event->detail);
        details.object = object_name(capture, event->object);
        break;
    case EVENT_MUTEX_TAKE:
    case EVENT_MUTEX_GIVE:
    case EVENT_SEND:
    case EVENT_RECEIVE:
    case EVENT_REPLY:
        details.object = object_name(capture, event->object);
        break;
    case EVENT_SAMPLE:
    case EVENT_FUNCTION_ENTER:
    case EVENT_FUNCTION_EXIT:
        details.function = function_at(capture, event);
        break;
    case EVENT_USER:
        if (event->object < capture->texts->len)
            details.text = capture->texts->pdata[event->object];
        break;
    case EVENT_GAP:
        details.reason = event->detail == GAP_STOPPED ? "stopped" : "lost";
        break;
    default:
        break;
    }
    return details;
}

static const char *peer_role(const struct event *event)
{
    switch (event->kind) {
    case EVENT_READY:
        return "woken by ";
    case EVENT_BLOCK:
        return event->detail == WAIT_MUTEX ? "held by " : "waiting for ";
    case EVENT_SEND:
    case EVENT_REPLY:
        return "to ";
    default:
        return "from ";
    }
}

static void append_phrase(GString *text, size_t start, const char *lead, const char *name)
{
    if (name)
        g_string_append_printf(text, "%s%s%s", text->len > start ? " " : "", lead, name);
}

static void describe_run(GString *text, const struct event *event, const struct job_run *run)
{
    if (!run || run->release == UNKNOWN_TIME)
        return;
    bool ended = event->kind == EVENT_JOB_END && run->end != UNKNOWN_TIME;
    int64_t response = (ended ? run->end : event->time) - run->release;
    g_string_append_printf(text, ", %s after its release", text_duration(response).text);
    if (event->kind == EVENT_JOB_END && run->deadline_ns > 0 && response > run->deadline_ns)
        g_string_append_printf(text, ": MISSED its deadline of %s",
                               text_duration(run->deadline_ns).text);
}

/* Appends what the event says beyond its time, CPU, thread and kind: "on mutex bus, held by log" */
static void event_describe(GString *text, const struct capture *capture, const struct event *event)
{
    if (event->kind == EVENT_PRIORITY) {
        g_string_append_printf(text, "now %" PRId32, (int32_t)event->value);
        return;
    }
    if (event->kind == EVENT_GAP) {
        if (event->value)
            g_string_append_printf(text, "%" PRIu32 " ", event->value);
        g_string_append(text, event->detail == GAP_STOPPED ? "recording stopped" : "events lost");
        return;
    }
    struct details details = details_of(capture, event);
    size_t start = text->len;
    append_phrase(text, start, "", details.reason);
    append_phrase(text, start, "", details.object);
    append_phrase(text, start, "", details.function);
    append_phrase(text, start, "", details.job);
    append_phrase(text, start, "", details.text);
    append_phrase(text, start, peer_role(event), details.peer);
    append_phrase(text, start, details.function ? "from " : "at ", details.site);
    describe_run(text, event, run_of(capture, event));
}

static void write_line(struct listing *listing, const struct event *event)
{
    GString *text = listing->text;
    int64_t ns = event->time - listing->capture->begin;
    const char *thread = thread_name(listing->capture, event->thread);
    g_string_printf(text, "%4" PRId64 ".%09" PRId64 "  ", ns / NS_PER_SECOND, ns % NS_PER_SECOND);
    if (event->cpu == NO_CPU)
        g_string_append(text, "  -");
    else
        g_string_append_printf(text, "%3u", event->cpu);
    g_string_append_printf(text, "  %-*s  %-9s  ", listing->name_width, thread ? thread : "-",
                           event_kind_name(event->kind));
    event_describe(text, listing->capture, event);
    fprintf(listing->out, "%s\n", g_strchomp(text->str));
}

static json_t *value_json(const struct event *event, enum event_kind kind, json_int_t value)
{
    return event->kind == kind ? json_integer(value) : NULL;
}

static void write_object(struct listing *listing, const struct event *event)
{
    const struct capture *capture = listing->capture;
    struct details details = details_of(capture, event);
    const char *id =
        event->thread == NO_INDEX ? NULL : capture_thread_at(capture, event->thread)->id;
    json_t *object = json_pack(
        "{so so ss? ss? ss ss* ss* ss* ss* ss* ss* ss* so* so*}", "seconds",
        json_known_time(capture, event->time), "cpu",
        json_known_count(event->cpu == NO_CPU ? UNKNOWN_COUNT : event->cpu), "thread",
        thread_name(capture, event->thread), "thread_id", id, "kind", event_kind_name(event->kind),
        "peer", details.peer, "reason", details.reason, "object", details.object, "function",
        details.function, "site", details.site, "job", details.job, "text", details.text,
        "priority", value_json(event, EVENT_PRIORITY, (int32_t)event->value), "lost",
        event->value ? value_json(event, EVENT_GAP, event->value) : NULL);
    fputs(listing->written ? ",\n  " : "\n  ", listing->out);
    json_dumpf(object, listing->out, 0);
    json_decref(object);
}

static bool is_selected(const struct listing *listing, const struct event *event)
{
    if (event->kind == EVENT_GAP && event->cpu != NO_CPU)
        return true;
    return (listing->kinds >> event->kind & 1 || event->kind == EVENT_GAP) &&
           (selection_has_thread(listing->selection, listing->capture, event->thread) ||
            selection_has_thread(listing->selection, listing->capture, event->peer));
}

static void list_events(struct listing *listing)
{
    const struct capture *capture = listing->capture;
    FOR_EVENTS_IN (each, capture->events, ALL_EVENTS, INT64_MIN, listing->selection->to) {
        struct event event = *each;
        if (event.cpu != NO_CPU &&
            (event.kind == EVENT_SWITCH || event.kind == EVENT_RESUME || event.kind == EVENT_GAP)) {
            uint32_t before = listing->running[event.cpu] - 1;
            listing->running[event.cpu] = event.kind == EVENT_GAP ? 0 : event.thread + 1;
            if (event.kind == EVENT_SWITCH && before != event.thread)
                event.peer = before;
        }
        if (event.time >= listing->selection->from && is_selected(listing, &event)) {
            listing->write(listing, &event);
            listing->written++;
            if (ferror(listing->out))
                break;
        }
    }
}

void events_print(FILE *out, const struct capture *capture, const struct selection *selection,
                  uint32_t kinds)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct listing listing = {out,
                              capture,
                              selection,
                              kinds,
                              write_line,
                              .text = text,
                              .name_width = (int)strlen("thread")};
    for (uint32_t i = 0; i < capture->threads->len; i++) {
        size_t width = strlen(thread_name(capture, i));
        listing.name_width = MAX(listing.name_width, (int)MIN(width, MAX_NAME_WIDTH));
    }
    fprintf(out, "%14s  cpu  %-*s  event\n", "seconds", listing.name_width, "thread");
    list_events(&listing);
}

void events_print_json(FILE *out, const struct capture *capture, const struct selection *selection,
                       uint32_t kinds)
{
    struct listing listing = {out, capture, selection, kinds, .write = write_object};
    fputc('[', out);
    list_events(&listing);
    fputs("\n ]", out);
}
