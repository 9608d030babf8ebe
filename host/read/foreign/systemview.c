/* SEGGER SystemView recordings: what each packet means for the tasks and interrupts. */
#include <inttypes.h>

#include "read/foreign/foreign.h"
#include "read/foreign/systemview_file.h"
#include "read/foreign/systemview_tasks.h"

#define ESPRESSIF_SYSTEM G_MAXUINT
#define CORE_SYSTEM_SHIFT 24

enum extended_id {
    EXTENDED_MARK,
    EXTENDED_NAME_MARKER
};

static void add_marker(struct core *core, const char *what)
{
    uint32_t id = packet_number(&core->packet.payload);
    const char *name = g_hash_table_lookup(core->markers, GUINT_TO_POINTER(id));
    g_autofree char *text = name ? g_strdup_printf("%s %s", name, what)
                                 : g_strdup_printf("marker %" PRIu32 " %s", id, what);
    capture_add_text(core->trace->capture, core->time, core->cpu, CURRENT_THREAD, text);
}

static void add_extended(struct core *core)
{
    struct cursor *payload = &core->packet.payload;
    uint32_t id = packet_number(payload);
    if (id == EXTENDED_MARK) {
        add_marker(core, "passed");
    } else if (id == EXTENDED_NAME_MARKER && g_hash_table_size(core->markers) < MAX_OBJECTS) {
        uint32_t marker = packet_number(payload);
        g_hash_table_insert(core->markers, GUINT_TO_POINTER(marker), packet_text(payload));
    }
}

static void add_message(struct core *core)
{
    g_autofree char *text = packet_message(&core->packet.payload);
    capture_add_text(core->trace->capture, core->time, core->cpu, CURRENT_THREAD, text);
}

static void add_gap(struct core *core, int64_t since, enum gap_cause cause, uint32_t lost)
{
    struct event event = event_make(EVENT_GAP, since, core->cpu, NO_INDEX);
    event.detail = (uint8_t)cause;
    event.value = lost;
    capture_add_event(core->trace->capture, event);
    tasks_forget(core);
    core->interrupts = 0;
}

static void add_overflow(struct core *core, int64_t since)
{
    uint32_t lost = packet_number(&core->packet.payload);
    add_gap(core, since, GAP_LOST, lost);
    capture_count_loss(&core->trace->capture->lost.events, lost);
    capture_warn(core->trace->capture,
                 "%s: the target lost events; raise SEGGER_SYSVIEW_RTT_BUFFER_SIZE",
                 core->trace->input->name);
}

static void enter_interrupt(struct core *core)
{
    uint32_t number = packet_number(&core->packet.payload);
    uint32_t thread = foreign_interrupt(core->trace, "irq %" PRIu32, number);
    const char *name = g_hash_table_lookup(core->target.interrupts, GUINT_TO_POINTER(number));
    foreign_name(core->trace, thread, name ? name : "", -1);
    core->interrupts++;
    foreign_add(core->trace, EVENT_IRQ_ENTER, core->time, core->cpu, thread);
}

static void leave_interrupt(struct core *core)
{
    bool all = core->packet.id == PACKET_EXIT_TO_SCHEDULER && core->target.port->scheduler_is_last;
    for (unsigned left = all ? 0 : MAX(core->interrupts, 1) - 1; core->interrupts > left;
         core->interrupts--)
        foreign_add(core->trace, EVENT_IRQ_EXIT, core->time, core->cpu, CURRENT_THREAD);
}

static void add_packet(struct core *core, int64_t previous_time)
{
    switch (core->packet.id) {
    case PACKET_OVERFLOW:
        add_overflow(core, previous_time);
        break;
    case PACKET_INTERRUPT_ENTER:
        enter_interrupt(core);
        break;
    case PACKET_INTERRUPT_EXIT:
    case PACKET_EXIT_TO_SCHEDULER:
        leave_interrupt(core);
        break;
    case PACKET_MARKER_START:
    case PACKET_MARKER_STOP:
        add_marker(core, core->packet.id == PACKET_MARKER_START ? "start" : "stop");
        break;
    case PACKET_PRINT:
        add_message(core);
        break;
    case PACKET_EXTENDED:
        add_extended(core);
        break;
    default:
        tasks_add_packet(core);
    }
}

/* The core whose next packet is the earliest, or NULL. */
static struct core *earliest(struct core *cores, unsigned count)
{
    struct core *found = NULL;
    for (struct core *core = cores; core < cores + count; core++) {
        if (core->more &&
            (!found || (long double)core->ticks * found->hz < (long double)found->ticks * core->hz))
            found = core;
    }
    return found;
}

static void take_packet(struct core *core)
{
    struct foreign *trace = core->trace;
    int64_t previous_time = core->time;
    trace->hz = core->hz;
    trace->system = core->system;
    core->time = foreign_time(trace, core->ticks);
    if (core->stopped)
        add_gap(core, previous_time, GAP_STOPPED, 0);
    core->stopped = core->packet.id == PACKET_STOP;
    add_packet(core, previous_time);
    capture_note_position(trace->capture, "offset", core->packet.offset);
    core->more = packet_next(&core->stream, &core->packet);
    core->ticks += core->packet.delta;
}

static void end_core(struct core *core)
{
    struct capture *capture = core->trace->capture;
    if (core->stream.overrun)
        capture_warn(capture,
                     "%s: offset %zu: the file is cut off inside a packet; what came before is "
                     "reported",
                     core->trace->input->name, core->packet.offset);
    /* A core's stream that ends early says nothing of the time after it. */
    if ((core->stream.overrun || core->stopped) && core->time < capture->end)
        add_gap(core, core->time, core->stopped ? GAP_STOPPED : GAP_LOST, 0);
    target_clear(&core->target);
    g_hash_table_unref(core->markers);
    g_hash_table_unref(core->threads);
}

/* Cores that run one kernel may describe it only once; others have their own tasks and clocks. */
static void begin_core(struct core *cores, uint16_t cpu, const struct systemview_file *file,
                       struct foreign *trace, const struct read_options *options)
{
    struct core *core = &cores[cpu];
    *core = (struct core){.trace = trace,
                          .cpu = cpu,
                          .stream = file->streams[cpu],
                          .thread = NO_INDEX,
                          .system = trace->system};
    struct systemview_target *target = &core->target;
    const struct systemview_target *first = &cores[0].target;
    target_survey(target, core->stream);
    bool shares =
        cpu && !file->separate_programs &&
        (!target->description->len || g_string_equal(target->description, first->description));
    if (shares) {
        target_share(target, &cores[0].target);
        core->threads = g_hash_table_ref(cores[0].threads);
        core->markers = g_hash_table_ref(cores[0].markers);
    } else {
        core->system ^= (unsigned)cpu << CORE_SYSTEM_SHIFT;
        core->threads = g_hash_table_new(NULL, NULL);
        core->markers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    foreign_set_clock(trace, target->hz ? target->hz : first->hz, options, 1e6);
    core->hz = trace->hz;
    core->alone = file->cores == 1 && !file->one_of_several;
    /* A core's first delta counts from nothing in the file, so each starts at zero. */
    core->more = packet_next(&core->stream, &core->packet);
}

static bool read_systemview(const struct input *input, const struct read_options *options,
                            struct capture *capture, GError **error)
{
    struct systemview_file file;
    if (!systemview_open(input, capture, &file, error))
        return false;
    g_auto(Foreign) trace = foreign_begin(input, capture, sizeof(struct task));
    if (file.one_of_several)
        trace.system = ESPRESSIF_SYSTEM;
    struct core cores[MAX_CORES];
    for (unsigned cpu = 0; cpu < file.cores; cpu++)
        begin_core(cores, (uint16_t)cpu, &file, &trace, options);
    capture_count_loss(&capture->lost.events, 0);
    for (struct core *core; !capture->exceeded && (core = earliest(cores, file.cores));)
        take_packet(core);
    for (unsigned cpu = 0; cpu < file.cores; cpu++)
        end_core(&cores[cpu]);
    g_clear_pointer(&file.unwrapped, g_bytes_unref);
    return foreign_end(&trace, "was the recording started?", error);
}

const struct reader systemview_reader = {"SEGGER SystemView .SVDat", systemview_recognises,
                                         read_systemview};
