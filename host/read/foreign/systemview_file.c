#include "read/foreign/systemview_file.h"

#include "read/foreign/systemview_ring.h"
#include "support/error.h"

#define MAX_HEADER_BYTES 65536
#define SIGNATURE_BYTES 256
#define OFFSET_LINE "; Offset Core"

static bool mentions(const struct input *input, size_t size, const char *text)
{
    return memmem(input->data, MIN(input->size, size), text, strlen(text));
}

/* pyOCD's header does not name SystemView. */
static bool has_header(const struct input *input)
{
    return input->size && input->data[0] == ';' &&
           (mentions(input, SIGNATURE_BYTES, "SystemView") ||
            mentions(input, SIGNATURE_BYTES, OFFSET_LINE));
}

bool systemview_recognises(const struct input *input, G_GNUC_UNUSED const struct capture *capture)
{
    return has_header(input) || ring_recognises(input);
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

bool systemview_open(const struct input *input, struct capture *capture,
                     struct systemview_file *file, GError **error)
{
    *file = (struct systemview_file){.cores = 1};
    if (!has_header(input)) {
        file->unwrapped = ring_unwrap(input, capture);
        file->streams[0].data = g_bytes_get_data(file->unwrapped, &file->streams[0].size);
        return true;
    }
    struct cursor rest = {.data = input->data, .size = input->size};
    uint64_t offsets[MAX_CORES + 1] = {0};
    unsigned listed = read_header(&rest, offsets);
    if (listed > MAX_CORES)
        return fail(error, "offset %zu: the header lists more than %d cores", rest.at, MAX_CORES);
    file->one_of_several = !listed && mentions(input, rest.at, "Espressif");
    file->separate_programs = mentions(input, rest.at, "pyOCD");
    file->cores = MAX(listed, 1);
    size_t size = cursor_left(&rest);
    for (unsigned i = 0; i < file->cores; i++) {
        uint64_t end = i + 1 < listed ? offsets[i + 1] : UINT64_MAX;
        if (end < offsets[i])
            return fail(error, "offset %zu: the header's cores are out of order", rest.at);
        if (offsets[i] >= size && i)
            capture_warn(capture, "%s: offset %zu: the file is cut off before core %u", input->name,
                         input->size, i);
        file->streams[i] = (struct cursor){rest.data, rest.at + MIN(end, size),
                                           .at = rest.at + MIN(offsets[i], size)};
    }
    return true;
}
