/* SEGGER SystemView recordings: .SVDat files, and the raw stream of an RTT logger. */
#include <inttypes.h>

#include "read/foreign/foreign.h"
#include "read/foreign/systemview_packet.h"
#include "support/error.h"

#define MAX_CORES 16
#define MAX_HEADER_BYTES 65536
#define OFFSET_LINE "; Offset Core"
/* Espressif's tools write a file for each core of one chip. */
#define ESPRESSIF_SYSTEM G_MAXUINT

enum extended_id {
    EXTENDED_MARK,
    EXTENDED_NAME_MARKER
};

enum task_state {
    TASK_UNSEEN,
    TASK_RUNNING,
    TASK_LEFT,
    TASK_BLOCKED,
    TASK_READY
};

struct task {
    enum task_state state;
    int64_t left; /* when it became TASK_LEFT: off the CPU, for a reason not given */
    uint16_t cpu;
    int64_t priority;
};

struct core {
    struct cursor stream;
    struct packet packet; /* the next one, if `more` */
    bool more, stopped;
    uint64_t ticks; /* of `packet` */
    int64_t time;   /* of the one before */
    uint32_t thread;
    unsigned interrupts;
};

struct systemview {
    struct foreign *trace;
    struct core cores[MAX_CORES];
    unsigned core_count;
    uint32_t ram_base, id_shift;
    bool small_is_urgent;
    bool logs_blocking;
    GHashTable *markers, *interrupts; /* number -> name */
};

static const uint8_t *find_text(const uint8_t *data, size_t size, const char *text)
{
    return memmem(data, size, text, strlen(text));
}

static bool has_header(const struct input *input)
{
    return input->size && input->data[0] == ';' &&
           find_text(input->data, MIN(input->size, 256), "SystemView");
}

static bool recognises(const struct input *input, G_GNUC_UNUSED const struct capture *capture)
{
    struct cursor stream = {.data = input->data, .size = input->size};
    return has_header(input) || packet_find_start(&stream);
}

/* Leaves `file` after the header, and returns how many cores' offsets it gave. */
static unsigned read_header(struct cursor *file, uint64_t offsets[MAX_CORES + 1])
{
    unsigned cores = 0;
    for (unsigned bare_lines = 0;
         bare_lines < 2 && cursor_left(file) && file->data[file->at] == ';';) {
        const uint8_t *start = file->data + file->at;
        const uint8_t *end = memchr(start, '\n', MIN(cursor_left(file), MAX_HEADER_BYTES));
        size_t size = end ? (size_t)(end - start) + 1 : cursor_left(file);
        g_autofree char *line = g_strchomp(g_strndup((const char *)start, MIN(size, 80)));
        bare_lines += g_str_equal(line, ";");
        if (g_str_has_prefix(line, OFFSET_LINE) && cores <= MAX_CORES)
            offsets[cores++] = g_ascii_strtoull(strrchr(line, ' '), NULL, 10);
        file->at += size;
    }
    return cores;
}

static bool find_streams(struct systemview *reader, GError **error)
{
    const struct input *input = reader->trace->input;
    struct cursor file = {.data = input->data, .size = input->size};
    uint64_t offsets[MAX_CORES + 1] = {0};
    unsigned cores = has_header(input) ? read_header(&file, offsets) : 0;
    if (!has_header(input) && packet_find_start(&file) && file.at)
        capture_warn(reader->trace->capture,
                     "%s: offset %zu: the recording starts here, and what is before it is left "
                     "out. A dump of a ring buffer must begin at its write offset, or times "
                     "across that point are wrong",
                     input->name, file.at);
    if (cores > MAX_CORES)
        return fail(error, "offset %zu: the header lists more than %d cores", file.at, MAX_CORES);
    if (!cores && find_text(file.data, file.at, "Espressif"))
        reader->trace->system = ESPRESSIF_SYSTEM;
    reader->core_count = MAX(cores, 1);
    size_t size = cursor_left(&file);
    for (unsigned i = 0; i < reader->core_count; i++) {
        uint64_t end = i + 1 < cores ? offsets[i + 1] : UINT64_MAX;
        if (end < offsets[i])
            return fail(error, "offset %zu: the header's cores are out of order", file.at);
        if (offsets[i] >= size && i)
            capture_warn(reader->trace->capture,
                         "%s: offset %zu: the file is cut off before core %u", input->name,
                         input->size, i);
        reader->cores[i] = (struct core){
            .stream = {file.data, file.at + MIN(end, size), .at = file.at + MIN(offsets[i], size)},
            .thread = NO_INDEX};
    }
    return true;
}

/* A description is a list such as "N=App,O=FreeRTOS,I#15=SysTick". */
static void read_description(struct systemview *reader, struct cursor *payload)
{
    g_autofree char *text = packet_text(payload);
    reader->small_is_urgent |= strstr(text, "O=Zephyr") || strstr(text, "O=uC") ||
                               strstr(text, "O=ThreadX") || strstr(text, "O=RT-Thread");
    for (char *at = text; (at = strstr(at, "I#"));) {
        uint32_t number = (uint32_t)g_ascii_strtoull(at + strlen("I#"), &at, 10);
        size_t size = strcspn(at, ",");
        if (*at == '=' && g_hash_table_size(reader->interrupts) < MAX_THREADS)
            g_hash_table_insert(reader->interrupts, GUINT_TO_POINTER(number),
                                g_strndup(at + 1, size - 1));
        at += size;
    }
}

/* A recording of a ring buffer may describe the system only part of the way in. */
static uint32_t survey(struct systemview *reader)
{
    uint32_t hz = 0;
    for (unsigned i = 0; i < reader->core_count; i++) {
        struct cursor stream = reader->cores[i].stream;
        for (struct packet packet; packet_next(&stream, &packet);) {
            reader->logs_blocking |= packet.id == PACKET_TASK_BLOCK;
            if (packet.id == PACKET_INIT && !hz) {
                hz = packet_number(&packet.payload);
                packet_number(&packet.payload); /* the CPU's rate */
                reader->ram_base = packet_number(&packet.payload);
                reader->id_shift = packet_number(&packet.payload) % 32;
            } else if (packet.id == PACKET_DESCRIPTION) {
                read_description(reader, &packet.payload);
            }
        }
    }
    return hz;
}

static uint32_t read_task(struct systemview *reader, struct cursor *payload)
{
    uint32_t address = (packet_number(payload) << reader->id_shift) + reader->ram_base;
    return foreign_thread(reader->trace, "0x%" PRIx32, address);
}

static void leave_interrupt(struct systemview *reader, uint16_t cpu, int64_t time)
{
    if (reader->cores[cpu].interrupts) {
        reader->cores[cpu].interrupts--;
        foreign_add(reader->trace, EVENT_IRQ_EXIT, time, cpu, CURRENT_THREAD);
    }
}

static void block(struct systemview *reader, uint16_t cpu, uint32_t thread, int64_t time)
{
    ((struct task *)foreign_state(reader->trace, thread))->state = TASK_BLOCKED;
    foreign_block(reader->trace, time, cpu, thread, WAIT_UNKNOWN);
}

/* Some ports never log that a task blocks. It did if idle follows it, or if it is woken later. */
static void switch_to(struct systemview *reader, uint16_t cpu, uint32_t thread, int64_t time)
{
    struct core *core = &reader->cores[cpu];
    if (thread == core->thread)
        return;
    const struct capture *capture = reader->trace->capture;
    if (core->thread != NO_INDEX && capture_thread_at(capture, core->thread)->kind != THREAD_IDLE) {
        struct task *task = foreign_state(reader->trace, core->thread);
        if (task->state == TASK_RUNNING && task->cpu == cpu) {
            task->state = TASK_LEFT;
            task->left = time;
            if (!reader->logs_blocking && capture_thread_at(capture, thread)->kind == THREAD_IDLE)
                block(reader, cpu, core->thread, time);
        }
    }
    struct task *task = foreign_state(reader->trace, thread);
    task->state = TASK_RUNNING;
    task->cpu = cpu;
    core->thread = thread;
    foreign_add(reader->trace, EVENT_SWITCH, time, cpu, thread);
}

static void wake(struct systemview *reader, uint16_t cpu, uint32_t thread, int64_t time)
{
    struct task *task = foreign_state(reader->trace, thread);
    if (task->state == TASK_READY || task->state == TASK_RUNNING)
        return;
    if (task->state == TASK_LEFT && !reader->logs_blocking)
        foreign_block(reader->trace, task->left, task->cpu, thread, WAIT_UNKNOWN);
    task->state = TASK_READY;
    foreign_wake(reader->trace, time, cpu, thread, CURRENT_THREAD);
}

static void describe_task(struct systemview *reader, uint16_t cpu, struct cursor *payload,
                          int64_t time)
{
    uint32_t thread = read_task(reader, payload);
    int32_t priority = (int16_t)packet_number(payload);
    g_autofree char *name = packet_text(payload);
    foreign_name(reader->trace, thread, name, -1);
    if (g_ascii_strcasecmp(name, "idle") == 0 ||
        (g_str_has_prefix(name, "IDLE") && g_ascii_isdigit(name[strlen("IDLE")])))
        capture_thread_at(reader->trace->capture, thread)->kind = THREAD_IDLE;
    struct task *task = foreign_state(reader->trace, thread);
    foreign_priority(reader->trace, time, cpu, thread,
                     reader->small_is_urgent ? -priority : priority, &task->priority);
}

static void add_marker(struct systemview *reader, uint16_t cpu, struct cursor *payload,
                       int64_t time, const char *what)
{
    uint32_t id = packet_number(payload);
    const char *name = g_hash_table_lookup(reader->markers, GUINT_TO_POINTER(id));
    g_autofree char *text = name ? g_strdup_printf("%s %s", name, what)
                                 : g_strdup_printf("marker %" PRIu32 " %s", id, what);
    capture_add_text(reader->trace->capture, time, cpu, CURRENT_THREAD, text);
}

static void add_extended(struct systemview *reader, uint16_t cpu, struct cursor *payload,
                         int64_t time)
{
    uint32_t id = packet_number(payload);
    if (id == EXTENDED_MARK) {
        add_marker(reader, cpu, payload, time, "passed");
    } else if (id == EXTENDED_NAME_MARKER && g_hash_table_size(reader->markers) < MAX_OBJECTS) {
        uint32_t marker = packet_number(payload);
        g_hash_table_insert(reader->markers, GUINT_TO_POINTER(marker), packet_text(payload));
    }
}

static void add_gap(struct systemview *reader, uint16_t cpu, enum gap_cause cause, uint32_t lost)
{
    struct core *core = &reader->cores[cpu];
    struct event event = event_make(EVENT_GAP, core->time, cpu, NO_INDEX);
    event.detail = (uint8_t)cause;
    event.value = lost;
    capture_add_event(reader->trace->capture, event);
    if (core->thread != NO_INDEX)
        ((struct task *)foreign_state(reader->trace, core->thread))->state = TASK_UNSEEN;
    core->thread = NO_INDEX;
    core->interrupts = 0;
}

static void add_overflow(struct systemview *reader, uint16_t cpu, uint32_t lost)
{
    add_gap(reader, cpu, GAP_LOST, lost);
    capture_count_loss(&reader->trace->capture->lost.events, lost);
    capture_warn(reader->trace->capture,
                 "%s: the target lost events; raise SEGGER_SYSVIEW_RTT_BUFFER_SIZE",
                 reader->trace->input->name);
}

static void enter_interrupt(struct systemview *reader, uint16_t cpu, uint32_t number, int64_t time)
{
    uint32_t thread = foreign_interrupt(reader->trace, "irq %" PRIu32, number);
    const char *name = g_hash_table_lookup(reader->interrupts, GUINT_TO_POINTER(number));
    foreign_name(reader->trace, thread, name ? name : "", -1);
    reader->cores[cpu].interrupts++;
    foreign_add(reader->trace, EVENT_IRQ_ENTER, time, cpu, thread);
}

static void add_message(struct systemview *reader, uint16_t cpu, struct cursor *payload,
                        int64_t time)
{
    g_autofree char *text = packet_message(payload);
    capture_add_text(reader->trace->capture, time, cpu, CURRENT_THREAD, text);
}

static void add_packet(struct systemview *reader, uint16_t cpu, struct packet *packet, int64_t time)
{
    struct cursor *payload = &packet->payload;
    switch (packet->id) {
    case PACKET_OVERFLOW:
        add_overflow(reader, cpu, packet_number(payload));
        break;
    case PACKET_INTERRUPT_ENTER:
        enter_interrupt(reader, cpu, packet_number(payload), time);
        break;
    case PACKET_INTERRUPT_EXIT:
    case PACKET_EXIT_TO_SCHEDULER:
        leave_interrupt(reader, cpu, time);
        break;
    case PACKET_TASK_RUN:
        switch_to(reader, cpu, read_task(reader, payload), time);
        break;
    case PACKET_TASK_STOP:
    case PACKET_IDLE:
        switch_to(reader, cpu, foreign_idle(reader->trace, "idle"), time);
        break;
    case PACKET_TASK_READY:
        wake(reader, cpu, read_task(reader, payload), time);
        break;
    case PACKET_TASK_BLOCK:
        block(reader, cpu, read_task(reader, payload), time);
        break;
    case PACKET_TASK_CREATE:
    case PACKET_TASK_END:
        foreign_add(reader->trace,
                    packet->id == PACKET_TASK_END ? EVENT_THREAD_EXIT : EVENT_THREAD_CREATE, time,
                    cpu, read_task(reader, payload));
        break;
    case PACKET_TASK_INFO:
        describe_task(reader, cpu, payload, time);
        break;
    case PACKET_MARKER_START:
    case PACKET_MARKER_STOP:
        add_marker(reader, cpu, payload, time,
                   packet->id == PACKET_MARKER_START ? "start" : "stop");
        break;
    case PACKET_PRINT:
        add_message(reader, cpu, payload, time);
        break;
    case PACKET_EXTENDED:
        add_extended(reader, cpu, payload, time);
        break;
    default:
        break;
    }
}

/* The core whose next packet is the earliest, or NULL. */
static struct core *earliest(struct systemview *reader)
{
    struct core *found = NULL;
    for (struct core *core = reader->cores; core < reader->cores + reader->core_count; core++) {
        if (core->more && (!found || core->ticks < found->ticks))
            found = core;
    }
    return found;
}

static void read_streams(struct systemview *reader)
{
    struct capture *capture = reader->trace->capture;
    /* A core's first delta counts from nothing in the file, so each starts at zero. */
    for (struct core *core = reader->cores; core < reader->cores + reader->core_count; core++)
        core->more = packet_next(&core->stream, &core->packet);
    for (struct core *core; !capture->exceeded && (core = earliest(reader));) {
        uint16_t cpu = (uint16_t)(core - reader->cores);
        int64_t time = foreign_time(reader->trace, core->ticks);
        if (core->stopped)
            add_gap(reader, cpu, GAP_STOPPED, 0);
        core->stopped = core->packet.id == PACKET_STOP;
        add_packet(reader, cpu, &core->packet, time);
        if (capture->exceeded)
            capture_note_position(capture, "offset", core->packet.offset);
        core->time = time;
        core->more = packet_next(&core->stream, &core->packet);
        core->ticks += core->packet.delta;
    }
    for (struct core *core = reader->cores; core < reader->cores + reader->core_count; core++) {
        if (core->stream.overrun)
            capture_warn(capture,
                         "%s: offset %zu: the file is cut off inside a packet; what came before "
                         "is reported",
                         reader->trace->input->name, core->packet.offset);
        /* A core's stream that ends early says nothing of the time after it. */
        if (core->stream.overrun && core->time < capture->end)
            add_gap(reader, (uint16_t)(core - reader->cores), GAP_LOST, 0);
    }
}

static bool read_systemview(const struct input *input, const struct read_options *options,
                            struct capture *capture, GError **error)
{
    g_auto(Foreign) trace = foreign_begin(input, capture, sizeof(struct task));
    g_autoptr(GHashTable) markers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) interrupts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct systemview reader = {.trace = &trace, .markers = markers, .interrupts = interrupts};
    if (!find_streams(&reader, error))
        return false;
    foreign_set_clock(&trace, survey(&reader), options, 1e6);
    capture_count_loss(&capture->lost.events, 0);
    read_streams(&reader);
    return foreign_end(&trace, "was the recording started?", error);
}

const struct reader systemview_reader = {"SEGGER SystemView .SVDat", recognises, read_systemview};
