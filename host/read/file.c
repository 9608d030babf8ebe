#include "read/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <zlib.h>

#include "support/error.h"

#define MAX_FILE_BYTES ((size_t)MAX_FILE_MIB << 20)
#define FIRST_BYTES ((size_t)1 << 16)

struct buffer {
    char *data;
    size_t size;
};

static bool too_large(GError **error)
{
    return fail(error, "more than the limit of %d MiB, uncompressed; record a shorter trace",
                MAX_FILE_MIB);
}

static bool read_all(gzFile file, struct buffer *buffer, GError **error)
{
    for (size_t room = FIRST_BYTES;; room = MIN(2 * room, MAX_FILE_BYTES + 1)) {
        char *grown = g_try_realloc(buffer->data, room);
        if (!grown)
            return fail(error, "offset %zu: out of memory", buffer->size);
        buffer->data = grown;
        int count = gzread(file, grown + buffer->size, (unsigned)(room - buffer->size));
        buffer->size += (size_t)MAX(count, 0);
        if (buffer->size > MAX_FILE_BYTES)
            return too_large(error);
        if (buffer->size < room)
            return true;
    }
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

static bool read_path(const char *path, struct buffer *buffer, bool *cut_off, GError **error)
{
    bool standard = strcmp(path, "-") == 0;
    GStatBuf status;
    if (!standard && g_stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return fail(error, "is a directory; name the files in it");
        if ((guint64)status.st_size > MAX_FILE_BYTES)
            return too_large(error);
    }
    gzFile file = standard ? gzdopen(fileno(stdin), "rb") : gzopen(path, "rb");
    if (!file)
        return fail(error, "%s", g_strerror(errno));
    bool done = read_all(file, buffer, error) && check_stream(file, cut_off, error);
    gzclose(file);
    return done;
}

/* Windows PowerShell's `>` writes UTF-16. */
static bool decode_utf16(struct buffer *buffer, GError **error)
{
    if (buffer->size < 2 ||
        (memcmp(buffer->data, "\xff\xfe", 2) != 0 && memcmp(buffer->data, "\xfe\xff", 2) != 0))
        return true;
    size_t used;
    g_autofree char *wide = buffer->data;
    buffer->data =
        g_convert(wide, (gssize)buffer->size, "UTF-8", "UTF-16", &used, &buffer->size, NULL);
    return buffer->data || fail(error, "offset %zu: begins as UTF-16 text, and is not", used);
}

GBytes *file_read(const char *path, bool *cut_off, GError **error)
{
    struct buffer buffer = {0};
    if (read_path(path, &buffer, cut_off, error) && decode_utf16(&buffer, error))
        return g_bytes_new_take(g_realloc(buffer.data, buffer.size), buffer.size);
    g_free(buffer.data);
    return NULL;
}
