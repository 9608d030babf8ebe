#include "cli/destination.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/inputs.h"
#include "support/error.h"

const struct flag destination_flags[] = {
    {"output", 'o', "FILE", "write FILE, not standard output"},
    {0},
};

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return first && second && stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool spares_inputs(const struct arguments *arguments, const char *path, GError **error)
{
    struct load_request request;
    if (!inputs_request(arguments, &request, error))
        return false;
    bool is_input = is_same_file(path, request.elf);
    for (const char *const *file = request.files; *file; file++)
        is_input |= is_same_file(path, *file);
    return !is_input || fail(error, "%s: is an input too; give -o another name", path);
}

struct output *destination_open(const struct arguments *arguments, bool readable, GError **error)
{
    const char *path = argument_value(arguments, "output");
    g_autoptr(Output) output =
        spares_inputs(arguments, path, error) ? output_open(path, error) : NULL;
    if (output && !readable && isatty(fileno(output->stream))) {
        error_set(error, "this is not text for a terminal; name a file with -o");
        return NULL;
    }
    return g_steal_pointer(&output);
}
