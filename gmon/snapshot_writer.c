/* Streams the RAM block without its unused records, then the port's own records and a checksum. */
#include "export.h"

#define COPY_ATTEMPTS 3

typedef uintptr_t __attribute__((may_alias)) any_word;

#ifdef __OPTIMIZE_SIZE__
RTGPROF_INLINE uint32_t divide_byte(uint32_t crc)
{
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
}
#else
RTGPROF_INLINE uint32_t divide_byte(uint32_t crc)
{
    static const uint32_t by_nibble[] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
        0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
        0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    crc = crc >> 4 ^ by_nibble[crc & 15];
    return crc >> 4 ^ by_nibble[crc & 15];
}
#endif

RTGPROF_UNPROFILED uint32_t rtgprof_crc32(uint32_t crc, const void *bytes, size_t size)
{
    crc = ~crc;
    for (const uint8_t *byte = bytes; size--; byte++)
        crc = divide_byte(crc ^ *byte);
    return ~crc;
}

/* Copies in rising order, and again until nothing changed: a hook may be halfway through a 64-bit
 * number. A record that never holds still is a busy counter, and any reading of that is right. */
RTGPROF_UNPROFILED static void copy_record(void *to, const void *from, size_t size)
{
    bool changed = true;
    for (int attempt = 0; changed && attempt < COPY_ATTEMPTS; attempt++) {
        changed = attempt == 0;
        for (size_t i = 0; i < size / sizeof(any_word); i++) {
            uintptr_t word = RTGPROF_LOAD(((const volatile any_word *)from)[i]);
            changed = changed || ((any_word *)to)[i] != word;
            ((any_word *)to)[i] = word;
        }
    }
}

/* Returns the bytes worth sending of the copy, or 0. */
RTGPROF_INLINE size_t copy_block(const struct rtgprof_export *file, struct rtgprof_block *copy,
                                 const volatile struct rtgprof_block *block)
{
    uint32_t first = file->snapshot.first_sequence;
    uint32_t next = file->snapshot.next_sequence;
    uint32_t sequence = RTGPROF_LOAD(block->sequence);
    uint32_t closed = RTGPROF_LOAD(block->closed);
    bool newer = sequence - next < RTGPROF_LOAD(rtgprof.run.next_sequence) - next;
    bool older = first && closed != RTGPROF_BLOCK_OPEN && (int32_t)(closed - first) < 0;
    if (!sequence || newer || older ||
        RTGPROF_LOAD(block->run) != (uint16_t)RTGPROF_LOAD(rtgprof.run.number))
        return 0;
    uint32_t fill = RTGPROF_LOAD(block->fill);
    size_t size = (RTGPROF_BLOCK_HEADER_BYTES + 4 * (fill >> 16) + 7) & ~(size_t)7;
    copy_record(copy, (const void *)block, size);
    copy->fill = fill;
    copy->closed = closed;
    return RTGPROF_LOAD(block->sequence) == sequence ? size : 0;
}

/* Makes a section of the table's next used record. False when the table has no more. */
RTGPROF_INLINE bool next_record(struct rtgprof_export *file, struct rtgprof_section *out)
{
    const struct rtgprof_section *table = file->snapshot.table;
    unsigned type = out->type = table->type;
    if ((type == RTGPROF_SECTION_SAMPLES || type == RTGPROF_SECTION_ARCS) &&
        file->content == RTGPROF_CONTENT_EVENTS)
        return false;
    for (uint32_t index = file->index; index < table->count; index++) {
        size_t size = table->record_bytes;
        /* Newest block first: a slow link then gets an unbroken stretch, however short. */
        uint32_t slot =
            type != RTGPROF_SECTION_BLOCKS
                ? index
                : (file->snapshot.next_sequence % RTGPROF_BLOCKS + RTGPROF_BLOCKS - 1 - index) %
                      RTGPROF_BLOCKS;
        const void *record = (const char *)(table + 1) + slot * size;
        if (!RTGPROF_LOAD(*(const volatile any_word *)record))
            continue;
        /* Events refer to the earlier tables by slot, so unused slots go as records of size 0. */
        if (type <= RTGPROF_SECTION_JOBS && index != file->index) {
            out->record_bytes = 0;
            out->count = index - file->index;
            file->index = index;
            return true;
        }
        file->index = index + 1;
        if (type == RTGPROF_SECTION_BLOCKS)
            size = copy_block(file, (struct rtgprof_block *)(out + 1), record);
        else
            copy_record(out + 1, record, size);
        if (type == RTGPROF_SECTION_RUN)
            file->snapshot.next_sequence = ((struct rtgprof_run *)(out + 1))->next_sequence;
        out->record_bytes = (uint16_t)size;
        out->count = size != 0;
        return true;
    }
    return false;
}

RTGPROF_UNPROFILED size_t rtgprof_snapshot_piece(struct rtgprof_export *file)
{
    struct rtgprof_section *out = RTGPROF_NEAR((struct rtgprof_section *)file->piece);
    size_t size = 0;
    if (!file->snapshot.table) {
        struct rtgprof_header *header = (struct rtgprof_header *)out;
        *header = rtgprof.header;
        header->form =
            file->content == RTGPROF_CONTENT_SNAPSHOT ? RTGPROF_FORM_SNAPSHOT : RTGPROF_FORM_EVENTS;
        file->snapshot.table = &rtgprof.run_section;
        size = sizeof *header;
    }
    while (!size && !file->finished) {
        if (file->snapshot.table->type != RTGPROF_SECTION_END) {
            if (!next_record(file, out)) {
                file->snapshot.table = rtgprof_next_section(file->snapshot.table);
                file->index = 0;
                continue;
            }
        } else if (!rtgprof_live.port_record ||
                   !rtgprof_live.port_record(file->index++, out, out + 1)) {
            out->type = RTGPROF_SECTION_END;
            out->record_bytes = sizeof(uint32_t);
            out->count = file->finished = true;
            *(uint32_t *)(out + 1) = rtgprof_crc32(file->snapshot.crc, out, sizeof *out);
        }
        size = out->count ? sizeof *out + out->count * out->record_bytes : 0;
    }
    file->snapshot.crc = rtgprof_crc32(file->snapshot.crc, out, size);
    return size;
}
