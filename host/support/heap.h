/* A binary heap of pointers, for merging sequences that are each in order. GLib has none. */
#ifndef HOST_SUPPORT_HEAP_H
#define HOST_SUPPORT_HEAP_H

#include <stdbool.h>
#include <stddef.h>

typedef bool heap_order(const void *earlier, const void *later);

/* Call after the item at `at` has changed to a later one. */
static inline void heap_settle(void **heap, size_t count, size_t at, heap_order *before)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && before(heap[child + 1], heap[child]);
        if (!before(heap[child], heap[at]))
            return;
        void *parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/* Afterwards heap[0] is the earliest. */
static inline void heap_make(void **heap, size_t count, heap_order *before)
{
    for (size_t at = count / 2; at--;)
        heap_settle(heap, count, at, before);
}

#endif
