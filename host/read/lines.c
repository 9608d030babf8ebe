#include "read/lines.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define EARLY_BYTES ((size_t)4 << 20)

GBytes *lines_decode(const struct input *input)
{
    const char *data = (const char *)input->data;
    if (input->size < 2 || (memcmp(data, "\xff\xfe", 2) != 0 && memcmp(data, "\xfe\xff", 2) != 0))
        return NULL;
    size_t used, size;
    char *text = g_convert(data, (gssize)input->size, "UTF-8", "UTF-16", &used, &size, NULL);
    return text ? g_bytes_new_take(text, size) : NULL;
}

void lines_begin(struct lines *lines, const struct input *input)
{
    *lines = (struct lines){.input = input};
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (input->size >= mark && memcmp(input->data, BYTE_ORDER_MARK, mark) == 0)
        lines->at = mark;
}

static char *take_line(struct lines *lines)
{
    const uint8_t *start = lines->input->data + lines->at;
    size_t left = lines->input->size - lines->at;
    size_t size = 0;
    for (; size < left && start[size] != '\n' && start[size] != '\r'; size++) {
        if (size < MAX_LINE_BYTES)
            lines->text[size] = (char)(start[size] ? start[size] : ' ');
    }
    lines->text[MIN(size, MAX_LINE_BYTES)] = '\0';
    lines->number++;
    lines->overlong = size > MAX_LINE_BYTES;
    lines->unterminated = size == left;
    bool crlf = size + 1 < left && start[size] == '\r' && start[size + 1] == '\n';
    lines->at += MIN(size + 1 + crlf, left);

    char *line = lines->text;
    while (g_ascii_isspace(*line))
        line++;
    return *line ? g_strchomp(line) : line;
}

char *lines_next(struct lines *lines)
{
    while (lines->at < lines->input->size) {
        char *line = take_line(lines);
        if (*line)
            return line;
    }
    return NULL;
}

bool lines_any_early(const struct input *input, bool (*matches)(char *line))
{
    struct lines lines;
    struct input start = {.data = input->data, .size = MIN(input->size, EARLY_BYTES)};
    lines_begin(&lines, &start);
    while (lines.at < start.size) {
        if (matches(take_line(&lines)))
            return true;
    }
    return false;
}

void lines_skip(struct lines *lines)
{
    if (!lines->unterminated && lines->skipped++ == 0)
        lines->first_skipped = lines->number;
}

void lines_end(const struct lines *lines, struct capture *capture)
{
    capture_note_position(capture, "line", lines->number);
    if (lines->skipped)
        capture_warn(capture, "%s: line %u: not understood, and skipped (%u such in all)",
                     lines->input->name, lines->first_skipped, lines->skipped);
    if (lines->unterminated)
        capture_warn(capture,
                     "%s: line %u: no line end, so the file looks cut off; what came before is "
                     "reported",
                     lines->input->name, lines->number);
}
