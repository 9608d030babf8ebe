/* Runs the user's GDB, with the commands of gdb/rtgprof.gdb, in a folder of its own. */
#include <glib/gstdio.h>

#include "fetch/transport.h"
#include "support/error.h"
#include "support/text.h"

#define SCRIPT_FILE "rtgprof.gdb"
#define SNAPSHOT_FILE "rtgprof.snapshot"
#define SCRIPT_SAYS "rtgprof: "
#define RESET_DONE SCRIPT_SAYS "the profile is cleared"
#define CONNECTED "rtgprof is connected"

static const char script[] = {
#include "rtgprof_gdb.inc"
};

struct gdb {
    const struct target_options *options;
    char *program;
    char *elf;
    char *connect;
    char *folder;
};

/* Runs GDB to its end. Returns what it printed, or NULL. */
static char *run_gdb(const char *folder, char **words, char **complaints, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C.UTF-8", TRUE);
    environment = g_environ_unsetenv(environment, "DEBUGINFOD_URLS");
    g_autofree char *said = NULL;
    g_spawn_sync(folder, words, environment, complaints ? 0 : G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                 NULL, &said, complaints, NULL, error);
    return g_strdup(said); /* GCC 12 at -O3 takes the original for a dangling pointer */
}

/* A GDB for another CPU would halt the target, fail to read its registers, and leave it so. */
static bool knows_the_cpu(char *program, char *elf)
{
    char *words[] = {program, "-batch", "-nx", "--exec", elf, "-ex", "info files", NULL};
    g_autofree char *said = run_gdb(NULL, words, NULL, NULL);
    return said && g_regex_match_simple("file type (?!elf\\d\\d-(little|big)\\.)", said, 0, 0);
}

static char *find_program(const char *chosen, char *elf, GError **error)
{
    static const char *const usual[] = {"gdb-multiarch",      "arm-none-eabi-gdb",       "gdb",
                                        "riscv-none-elf-gdb", "riscv64-unknown-elf-gdb", NULL};
    const char *const only[] = {chosen ? chosen : g_getenv("GDB"), NULL};
    for (const char *const *name = only[0] ? only : usual; *name; name++) {
        g_autofree char *path = g_find_program_in_path(*name);
        if (path && knows_the_cpu(path, elf))
            return g_steal_pointer(&path);
    }
    error_set(error,
              "%s is no GDB for the ELF's CPU; install gdb-multiarch, or name yours with --gdb",
              only[0] ? only[0] : "there");
    return NULL;
}

static void gdb_close(void *state)
{
    struct gdb *gdb = state;
    const char *const files[] = {SCRIPT_FILE, SNAPSHOT_FILE, ""};
    for (size_t i = 0; gdb->folder && i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(gdb->folder, files[i], NULL);
        g_remove(path);
    }
    g_free(gdb->program);
    g_free(gdb->elf);
    g_free(gdb->connect);
    g_free(gdb->folder);
    g_free(gdb);
}

static bool prepare(struct gdb *gdb, GError **error)
{
    const char *elf = gdb->options->elf;
    if (!elf)
        return fail(error, "GDB needs the program's ELF; name it after the target");
    gdb->elf = g_canonicalize_filename(elf, NULL);
    if (!(gdb->program = find_program(gdb->options->gdb, gdb->elf, error)) ||
        !(gdb->folder = g_dir_make_tmp("rtgprof-XXXXXX", error)))
        return false;
    g_autofree char *path = g_build_filename(gdb->folder, SCRIPT_FILE, NULL);
    return g_file_set_contents(path, script, sizeof script, error);
}

static void *gdb_open(char *connect, const struct target_options *options, GError **error)
{
    struct gdb *gdb = g_new0(struct gdb, 1);
    gdb->options = options;
    gdb->connect = connect;
    if (prepare(gdb, error))
        return gdb;
    gdb_close(gdb);
    return NULL;
}

/* Both check `place` strictly, since GDB would run one such as "| command". */

static void *open_network(const char *place, const struct target_options *options, GError **error)
{
    if (g_regex_match_simple("^([\\w.-]+|\\[[0-9a-fA-F:.]+\\]):[0-9]{1,5}\\z", place, 0, 0))
        return gdb_open(g_strconcat("target remote tcp:", place, NULL), options, error);
    error_set(error, "write gdb://HOST:PORT");
    return NULL;
}

static void *open_device(const char *place, const struct target_options *options, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(place, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !strpbrk(path, "\r\n"))
        return gdb_open(g_strconcat("target extended-remote ", path, NULL), options, error);
    error_set(error, "no such device; a GDB server is written gdb://HOST:PORT");
    return NULL;
}

static void add_command(GStrvBuilder *words, const char *command)
{
    g_strv_builder_add_many(words, "-ex", command, NULL);
}

/* GDB goes on to the next -ex after an error or Ctrl-C, so the target is always let go. */
static char **command_line(const struct gdb *gdb, const char *elf, const char *work)
{
    const struct target_options *options = gdb->options;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *baud = g_strdup_printf("set serial baud %u", options->baud);
    /* GDB sends each packet three times. */
    g_autofree char *timeout =
        g_strdup_printf("set remotetimeout %d", (int)(options->timeout_ns / NS_PER_SECOND / 3 + 1));
    g_strv_builder_add_many(words, gdb->program, "-batch", "-nx", "-iex", "set auto-load off", "-x",
                            SCRIPT_FILE, elf, NULL);
    add_command(words, "set language c");
    add_command(words, "set auto-solib-add off");
    add_command(words, "set sysroot /");
    add_command(words, "set tcp auto-retry off");
    add_command(words, timeout);
    if (options->baud)
        add_command(words, baud);
    add_command(words, gdb->connect);
    for (guint i = 0; i < options->gdb_commands->len; i++)
        add_command(words, options->gdb_commands->pdata[i]);
    /* This fails unless there is a target with registers. */
    add_command(words, "printf \"%p " CONNECTED "\\n\", $pc");
    add_command(words, work);
    /* OpenOCD alone leaves the target halted at a detach. Other servers ignore this. */
    add_command(words, "monitor resume");
    add_command(words, "detach");
    return g_strv_builder_end(words);
}

static char *line_with(const char *text, const char *part)
{
    const char *start = strstr(text, part);
    return start ? g_strndup(start, strcspn(start, "\r\n")) : NULL;
}

/* GDB drops the connection without a detach when the target's CPU is not the ELF's. */
static bool release_other_cpu(const struct gdb *gdb, GError **error)
{
    g_auto(GStrv) words = command_line(gdb, NULL, "echo");
    g_autofree char *said = run_gdb(gdb->folder, words, NULL, NULL);
    return fail(error, "the target's CPU is not that of %s%s", gdb->options->elf,
                said && strstr(said, CONNECTED) ? "" : "; it may still be halted");
}

static bool explain(const struct gdb *gdb, const char *said, const char *complaints, GError **error)
{
    g_autofree char *verdict = line_with(said, SCRIPT_SAYS);
    bool connected = strstr(said, CONNECTED) != NULL;
    if (!connected && strstr(complaints, "'g' packet"))
        return release_other_cpu(gdb, error);
    if (connected && verdict)
        return fail(error, "%s", verdict + strlen(SCRIPT_SAYS));
    if (connected && strstr(complaints, "No symbol"))
        return fail(error, "%s has no symbol `rtgprof`: it is stripped, or lacks the profiler",
                    gdb->options->elf);
    g_autofree char *refusal = line_with(complaints, connected ? "Cannot" : "tcp:");
    g_autofree char *all = g_strstrip(g_strdelimit(g_strdup(complaints), "\r\n", ' '));
    return fail(error, "%s %s: %.400s", gdb->program, connected ? "failed" : "could not connect",
                refusal ? refusal : all);
}

static bool has_snapshot(const struct gdb *gdb, GBytes **snapshot)
{
    g_autofree char *path = g_build_filename(gdb->folder, SNAPSHOT_FILE, NULL);
    char *data;
    gsize size;
    if (!g_file_get_contents(path, &data, &size, NULL))
        return false;
    g_remove(path);
    *snapshot = g_bytes_new_take(data, size);
    return true;
}

/* Fetches into `snapshot`, or resets if that is NULL. */
static bool run(const struct gdb *gdb, GBytes **snapshot, GError **error)
{
    g_auto(GStrv) words = command_line(gdb, gdb->elf, snapshot ? "gprof_snapshot" : "gprof_reset");
    g_autofree char *complaints = NULL;
    g_autofree char *said = run_gdb(gdb->folder, words, &complaints, error);
    if (!said)
        return false;
    bool done = snapshot ? has_snapshot(gdb, snapshot) : strstr(said, RESET_DONE) != NULL;
    return done || explain(gdb, said, complaints, error);
}

static GBytes *gdb_get(void *state, const char *name, GError **error)
{
    GBytes *snapshot = NULL;
    if (g_str_equal(name, "snapshot"))
        run(state, &snapshot, error);
    else
        error_set(error, "GDB halts the target for each request; use tftp:// or serial: for this");
    return snapshot;
}

static bool gdb_reset(void *state, GError **error)
{
    return run(state, NULL, error);
}

const struct transport gdb_network_transport = {"gdb://", open_network, gdb_get, gdb_close,
                                                gdb_reset};
const struct transport gdb_device_transport = {"gdb:", open_device, gdb_get, gdb_close, gdb_reset};
