#include "read/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <zlib.h>

#include "gmon/snapshot_format.h"
#include "support/error.h"
#include "support/scratch.h"
#include "support/system.h"

#define MAX_FILE_BYTES ((size_t)MAX_FILE_MIB << 20)
#define FIRST_BYTES ((size_t)1 << 16)
#define LONG_BYTES ((size_t)1 << 20)

struct buffer {
    char *data;
    size_t size;
};

static bool too_large(GError **error)
{
    return fail(error, "more than the limit of %d MiB, uncompressed; record a shorter trace",
                MAX_FILE_MIB);
}

/* Reads on until the buffer holds `most` bytes or the file ends. */
static bool read_up_to(gzFile file, struct buffer *buffer, size_t most, GError **error)
{
    for (size_t room = buffer->size; buffer->size == room && room < most;) {
        room = CLAMP(2 * room, FIRST_BYTES, most);
        char *grown = g_try_realloc(buffer->data, room);
        if (!grown)
            return fail(error, "offset %zu: out of memory", buffer->size);
        buffer->data = grown;
        int count = gzread(file, grown + buffer->size, (unsigned)(room - buffer->size));
        buffer->size += (size_t)MAX(count, 0);
    }
    return true;
}

static bool copy_to_scratch(gzFile file, const struct buffer *start, struct long_file *whole,
                            GError **error)
{
    whole->stream = scratch_open(error);
    if (!whole->stream || !scratch_write(whole->stream, 0, start->data, start->size, error))
        return false;
    whole->size = start->size;
    g_autofree char *piece = g_malloc(LONG_BYTES);
    for (int count; (count = gzread(file, piece, LONG_BYTES)) > 0; whole->size += (size_t)count) {
        if (!scratch_write(whole->stream, whole->size, piece, (size_t)count, error))
            return false;
    }
    return true;
}

static bool open_in_place(const char *path, uint64_t size, struct long_file *whole, GError **error)
{
    *whole = (struct long_file){g_fopen(path, "rb"), size};
    return whole->stream || fail(error, "%s", g_strerror(errno));
}

/* `size` is that of a regular file, else 0. */
static bool read_all(gzFile file, const char *path, uint64_t size, struct buffer *buffer,
                     struct long_file **whole, GError **error)
{
    if (!read_up_to(file, buffer, LONG_BYTES, error))
        return false;
    if (buffer->size < LONG_BYTES)
        return true;
    if (whole && memcmp(buffer->data, RTGPROF_MAGIC, RTGPROF_MAGIC_BYTES) == 0) {
        system_allow_many_files();
        *whole = g_rc_box_new0(struct long_file);
        return size && gzdirect(file) ? open_in_place(path, size, *whole, error)
                                      : copy_to_scratch(file, buffer, *whole, error);
    }
    if (size > MAX_FILE_BYTES)
        return too_large(error);
    return read_up_to(file, buffer, MAX_FILE_BYTES + 1, error) &&
           (buffer->size <= MAX_FILE_BYTES || too_large(error));
}

static bool check_stream(gzFile file, bool *cut_off, GError **error)
{
    int status;
    const char *message = gzerror(file, &status);
    *cut_off = status == Z_BUF_ERROR;
    if (status == Z_OK || *cut_off)
        return true;
    const char *after_name = strrchr(message, ':');
    const char *cause = after_name ? after_name + 2 : message;
    if (status == Z_DATA_ERROR)
        return fail(error, "offset %ld: the gzip data is corrupt (%s)", (long)gzoffset(file),
                    cause);
    return fail(error, "cannot read: %s", cause);
}

static bool read_path(const char *path, struct buffer *buffer, bool *cut_off,
                      struct long_file **whole, GError **error)
{
    uint64_t size = 0;
    bool standard = strcmp(path, "-") == 0;
    GStatBuf status;
    if (!standard && g_stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return fail(error, "is a directory; name the files in it");
        size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    }
    gzFile file = standard ? gzdopen(fileno(stdin), "rb") : gzopen(path, "rb");
    if (!file)
        return fail(error, "%s", g_strerror(errno));
    bool done =
        read_all(file, path, size, buffer, whole, error) && check_stream(file, cut_off, error);
    gzclose(file);
    return done;
}

GBytes *file_read(const char *path, bool *cut_off, struct long_file **whole, GError **error)
{
    struct buffer buffer = {0};
    if (read_path(path, &buffer, cut_off, whole, error))
        return g_bytes_new_take(g_realloc(buffer.data, buffer.size), buffer.size);
    g_free(buffer.data);
    return NULL;
}

void long_file_read(const struct long_file *file, uint64_t offset, void *data, size_t size)
{
    scratch_read(file->stream, offset, data, size);
}

struct long_file *long_file_ref(struct long_file *file)
{
    return g_rc_box_acquire(file);
}

static void close_stream(gpointer file)
{
    g_clear_pointer(&((struct long_file *)file)->stream, fclose);
}

void long_file_unref(struct long_file *file)
{
    g_rc_box_release_full(file, close_stream);
}
