#include "cli/destination.h"

#include "cli/inputs.h"
#include "support/error.h"
#include "support/system.h"

const struct flag destination_flags[] = {
    {"output", 'o', "FILE", "write FILE, not standard output"},
    {0},
};

static bool spares_inputs(const struct arguments *arguments, const char *path, GError **error)
{
    struct load_request request;
    if (!inputs_request(arguments, &request, error))
        return false;
    bool is_input = system_same_file(path, request.elf);
    for (const char *const *file = request.files; *file; file++)
        is_input |= system_same_file(path, *file);
    return !is_input || fail(error, "%s: is an input too; give -o another name", path);
}

struct output *destination_open(const struct arguments *arguments, bool readable, GError **error)
{
    const char *path = argument_value(arguments, "output");
    g_autoptr(Output) output =
        spares_inputs(arguments, path, error) ? output_open(path, error) : NULL;
    if (output && !readable && system_is_terminal(output->stream)) {
        error_set(error, "this is not text for a terminal; name a file with -o");
        return NULL;
    }
    return g_steal_pointer(&output);
}
