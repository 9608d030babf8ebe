/* Rows of sums, found by up to four indexes. */
#ifndef HOST_SUPPORT_TALLY_H
#define HOST_SUPPORT_TALLY_H

#include <glib.h>
#include <stdint.h>

/* The first member of every row. Unused indexes stay 0. */
struct tally_key {
    uint32_t index[4];
};
#define TALLY_KEY(...) ((struct tally_key){{__VA_ARGS__}})

#define TALLY_RECENT 256

struct tally {
    GPtrArray *rows; /* in order of first use; may be sorted */
    GHashTable *lookup;
    size_t row_size;
    struct tally_key *recent[TALLY_RECENT]; /* by hash; spares most look-ups */
};

struct tally *tally_new(size_t row_size);
void tally_free(struct tally *tally);

/* Finds the row, or adds one of zeros. Rows never move. */
void *tally_row(struct tally *tally, struct tally_key key);

/* The row, or NULL. */
void *tally_find(const struct tally *tally, struct tally_key key);

/* Orders the rows by the int64_t at `offset`, largest first. Ties keep their order. */
void tally_sort(struct tally *tally, size_t offset);

typedef struct tally Tally;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

#endif
