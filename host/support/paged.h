/* A growing array that holds a fixed number of its pages in memory, and the rest in a temporary
 * file. It is quick when successive uses are near each other. */
#ifndef HOST_SUPPORT_PAGED_H
#define HOST_SUPPORT_PAGED_H

#include <stddef.h>
#include <stdint.h>

struct paged {
    uint32_t len;
    struct pages *pages;
};

struct paged *paged_new(size_t item_bytes, size_t memory_bytes);
void paged_free(struct paged *array);

/* Returns the new item's index. Each of these ends the program if the file cannot be used. */
uint32_t paged_append(struct paged *array, const void *item);

/* The pointers last until the array is next used. */
const void *paged_read(const struct paged *array, uint32_t index);
void *paged_change(struct paged *array, uint32_t index);

#endif
