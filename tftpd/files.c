#include "files.h"

#include "../target/core/control.h"
#include "words.h"

/* In the order of NAMES. */
enum kind {
    SNAPSHOT = RTGPROF_CONTENT_SNAPSHOT,
    EVENTS = RTGPROF_CONTENT_EVENTS,
    GMON = RTGPROF_CONTENT_GMON,
    STATUS,
    RESET,
};

#define NAMES "snapshot\0events/\0gmon.out\0status\0reset\0"

RTGPROF_UNPROFILED static char *put_status(char *to)
{
    static const char states[][8] = {"off", "paused", "running"};
    to = rtgprof_put_text(to, "state ");
    to = rtgprof_put_text(to, states[RTGPROF_LOAD(rtgprof.run.state)]);
    to = rtgprof_put_text(to, "\nrun ");
    to = rtgprof_put_number(to, RTGPROF_LOAD(rtgprof.run.number));
    to = rtgprof_put_text(to, "\ntracing ");
    to = rtgprof_put_number(to, RTGPROF_LOAD(rtgprof.run.tracing));
    to = rtgprof_put_text(to, "\nsequence ");
    to = rtgprof_put_number(to, RTGPROF_LOAD(rtgprof.run.next_sequence));
    to = rtgprof_put_text(to, "\nblocks ");
    return rtgprof_put_number(to, RTGPROF_BLOCKS);
}

RTGPROF_UNPROFILED enum rtgprof_file_result rtgprof_file_open(struct rtgprof_file *file,
                                                              const char *name)
{
    name += *name == '/';
    unsigned kind = rtgprof_word_index(name, NAMES);
    uint32_t sequence = 0;
    if (kind > (RTGPROF_REMOTE_RESET ? RESET : STATUS) ||
        (kind == EVENTS && !rtgprof_parse_number(name + sizeof "events/" - 1, &sequence)))
        return RTGPROF_FILE_UNKNOWN;
    file->kind = (uint8_t)kind;
    file->text_bytes = file->text_sent = 0;
    if (kind < STATUS)
        return rtgprof_export_open(&file->export, kind, sequence) ? RTGPROF_FILE_OPEN
                                                                  : RTGPROF_FILE_UNAVAILABLE;
    char *text = (char *)file->export.piece;
    char *end = kind == STATUS ? put_status(text) : rtgprof_put_text(text, "reset");
    *end++ = '\n';
    file->text_bytes = (uint8_t)(end - text);
    return RTGPROF_FILE_OPEN;
}

RTGPROF_UNPROFILED int rtgprof_file_read(struct rtgprof_file *file, uint8_t *buffer, int size)
{
    if (!file->text_bytes)
        return rtgprof_export_read(&file->export, buffer, size);
    int written = 0;
    while (written < size && file->text_sent < file->text_bytes)
        buffer[written++] = file->export.piece[file->text_sent++];
    return written;
}

RTGPROF_UNPROFILED void rtgprof_file_close(struct rtgprof_file *file, bool delivered)
{
    /* Counts that began after a reset are not the ones that the host has. */
    bool clears = RTGPROF_GMON_CLEARS && delivered && file->kind == GMON &&
                  rtgprof_export_read(&file->export, NULL, 0) == 0;
    rtgprof_export_close(&file->export);
    if (clears)
        rtgprof_clear_counts();
    if (RTGPROF_REMOTE_RESET && delivered && file->kind == RESET)
        profile_reset();
}
