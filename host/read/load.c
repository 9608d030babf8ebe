#include "read/load.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "support/error.h"

static const struct reader *const readers[] = {
    &snapshot_reader,    &gmon_reader,   &kev_reader,          &tracex_reader, &systemview_reader,
    &console_log_reader, &ptrace_reader, &traceprinter_reader, &ftrace_reader, &bsd_gmon_reader,
};

bool load_is_elf(const char *path)
{
    char magic[4] = {0};
    /* Peeking into a pipe would take its first bytes away. */
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rb") : NULL;
    if (!file)
        return false;
    size_t size = fread(magic, 1, sizeof magic, file);
    fclose(file);
    return size == sizeof magic && memcmp(magic, "\177ELF", sizeof magic) == 0;
}

#pragma weak elf_start
#pragma weak elf_load
struct capture *load_begin(const struct load_request *request, GError **error)
{
    g_autoptr(Capture) capture = capture_new();
    if (elf_start)
        elf_start(capture, request->symbols);
    if (request->elf && !elf_load(capture, PROGRAM_MODULE, request->elf, error))
        return NULL;
    capture_module_at(capture, PROGRAM_MODULE)->load_offset = request->load_offset;
    return g_steal_pointer(&capture);
}

bool load_input(struct capture *capture, const struct load_request *request,
                const struct input *input, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (!readers[i] || !readers[i]->recognises(input, capture))
            continue;
        if (readers[i]->read(input, &request->read, capture, error))
            return true;
        g_prefix_error(error, "%s: ", input->name);
        return false;
    }
    return fail(error, "%s: unknown format", input->name);
}

bool load_end(struct capture *capture, const struct load_request *request, GError **error)
{
    (void)request;
    if (capture->exceeded)
        return fail(error, "the input has %s", capture->exceeded);
    capture_finish(capture);
    return true;
}

struct capture *load_inputs(const struct load_request *request, GError **error)
{
    g_autoptr(Capture) capture = load_begin(request, error);
    for (unsigned i = 0; capture && request->files[i]; i++) {
        g_autofree char *data = NULL;
        struct input input = {.name = request->files[i], .number = i};
        if (!g_file_get_contents(input.name, &data, &input.size, error))
            return NULL;
        input.data = (const uint8_t *)data;
        if (!load_input(capture, request, &input, error))
            return NULL;
    }
    return capture && load_end(capture, request, error) ? g_steal_pointer(&capture) : NULL;
}
