#include "model/log_texts.h"

#include <string.h>

#include "model/index.h"
#include "support/text.h"

#define MEMORY_BYTES (16 << 20)

/* A text is a chain of these. */
struct piece {
    char bytes[28]; /* padded with NULs */
    uint32_t next;  /* or NO_INDEX */
};

struct paged *log_texts_new(void)
{
    return paged_new(sizeof(struct piece), MEMORY_BYTES);
}

uint32_t log_texts_add(struct paged *texts, const char *text)
{
    uint32_t number = paged_append(texts, &(struct piece){.next = NO_INDEX});
    if (*text)
        log_texts_replace(texts, number, text);
    return number;
}

void log_texts_replace(struct paged *texts, uint32_t number, const char *text)
{
    g_autofree char *printable = text_printable(text, -1);
    for (const char *rest = printable; number != NO_INDEX;) {
        struct piece piece = {.next = NO_INDEX};
        size_t size = strnlen(rest, sizeof piece.bytes);
        memcpy(piece.bytes, rest, size);
        rest += size;
        if (*rest)
            piece.next = paged_append(texts, &piece);
        *(struct piece *)paged_change(texts, number) = piece;
        number = piece.next;
    }
}

char *log_texts_copy(const struct paged *texts, uint32_t number)
{
    GString *text = g_string_new(NULL);
    while (number != NO_INDEX) {
        const struct piece *piece = paged_read(texts, number);
        g_string_append_len(text, piece->bytes, (gssize)strnlen(piece->bytes, sizeof piece->bytes));
        number = piece->next;
    }
    return g_string_free(text, FALSE);
}
