#include "support/paged.h"

#include <string.h>

#include "support/scratch.h"

#define PAGE_ITEMS 512

struct slot {
    char *items; /* NULL until first used */
    uint32_t page;
    bool changed;
};

/* Page N can only be in slot N % slot_count. */
struct pages {
    size_t item_bytes;
    uint32_t slot_count;
    struct slot *slots;
    FILE *file;
};

struct paged *paged_new(size_t item_bytes, size_t memory_bytes)
{
    struct pages pages = {item_bytes, .slot_count = MAX(memory_bytes / item_bytes / PAGE_ITEMS, 1)};
    pages.slots = g_new0(struct slot, pages.slot_count);
    struct paged array = {.pages = g_memdup2(&pages, sizeof pages)};
    return g_memdup2(&array, sizeof array);
}

void paged_free(struct paged *array)
{
    struct pages *pages = array->pages;
    for (uint32_t i = 0; i < pages->slot_count; i++)
        g_free(pages->slots[i].items);
    g_clear_pointer(&pages->file, fclose);
    g_free(pages->slots);
    g_free(pages);
    g_free(array);
}

static void write_back(struct pages *pages, struct slot *slot)
{
    size_t bytes = PAGE_ITEMS * pages->item_bytes;
    GError *error = NULL;
    pages->file = pages->file ? pages->file : scratch_open(&error);
    if (!pages->file ||
        !scratch_write(pages->file, (uint64_t)slot->page * bytes, slot->items, bytes, &error))
        g_error("%s", error->message);
    slot->changed = false;
}

static char *item_at(const struct paged *array, uint32_t index, bool changes)
{
    struct pages *pages = array->pages;
    size_t bytes = PAGE_ITEMS * pages->item_bytes;
    uint32_t page = index / PAGE_ITEMS;
    struct slot *slot = &pages->slots[page % pages->slot_count];
    if (!slot->items) {
        slot->items = g_malloc0(bytes);
    } else if (slot->page != page) {
        if (slot->changed)
            write_back(pages, slot);
        if (page * PAGE_ITEMS < array->len)
            scratch_read(pages->file, (uint64_t)page * bytes, slot->items, bytes);
    }
    slot->page = page;
    slot->changed |= changes;
    return slot->items + index % PAGE_ITEMS * pages->item_bytes;
}

uint32_t paged_append(struct paged *array, const void *item)
{
    memcpy(item_at(array, array->len, true), item, array->pages->item_bytes);
    return array->len++;
}

const void *paged_read(const struct paged *array, uint32_t index)
{
    return item_at(array, index, false);
}

void *paged_change(struct paged *array, uint32_t index)
{
    return item_at(array, index, true);
}
