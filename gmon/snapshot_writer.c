/* Streams the RAM block without its unused records, then the port's own records and a checksum. */
#include "export.h"

enum stage {
    HEADER,
    SECTIONS,
    PORT_RECORDS,
    FINISHED
};

#define COPY_ATTEMPTS 3

typedef uintptr_t __attribute__((may_alias)) any_word;

RTGPROF_UNPROFILED uint32_t rtgprof_crc32(uint32_t crc, const void *bytes, size_t size)
{
    static const uint32_t by_nibble[] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
        0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
        0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    crc = ~crc;
    for (const uint8_t *byte = bytes; size--; byte++) {
        crc ^= *byte;
        crc = crc >> 4 ^ by_nibble[crc & 15];
        crc = crc >> 4 ^ by_nibble[crc & 15];
    }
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
RTGPROF_UNPROFILED static size_t copy_block(const struct rtgprof_export *file, void *to,
                                            const volatile struct rtgprof_block *block)
{
    uint32_t sequence = RTGPROF_LOAD(block->sequence);
    uint32_t closed = RTGPROF_LOAD(block->closed);
    uint32_t first = file->snapshot.first_sequence;
    uint32_t next = file->snapshot.next_sequence;
    bool newer = sequence - next < RTGPROF_LOAD(rtgprof.run.next_sequence) - next;
    bool older = first && closed != RTGPROF_BLOCK_OPEN && (int32_t)(closed - first) < 0;
    if (!sequence || newer || older || RTGPROF_LOAD(block->run) != (uint16_t)file->run)
        return 0;
    uint32_t fill = RTGPROF_LOAD(block->fill);
    size_t size = (RTGPROF_BLOCK_HEADER_BYTES + 4 * (fill >> 16) + 7) & ~(size_t)7;
    copy_record(to, (const void *)block, size);
    struct rtgprof_block *copy = to;
    copy->fill = fill;
    copy->closed = closed;
    return RTGPROF_LOAD(block->sequence) == sequence ? size : 0;
}

/* Gathers the next used records of the current section, and moves on when it has no more. */
RTGPROF_UNPROFILED static void gather(struct rtgprof_export *file, struct rtgprof_section *out)
{
    const struct rtgprof_section *section = file->snapshot.section;
    const uint8_t *records = (const uint8_t *)(section + 1);
    uint8_t *to = (uint8_t *)(out + 1);
    size_t size = section->record_bytes;
    bool counts = section->type == RTGPROF_SECTION_SAMPLES || section->type == RTGPROF_SECTION_ARCS;
    *out = (struct rtgprof_section){section->type, section->record_bytes, 0};
    while (file->index < section->count && !(counts && file->content == RTGPROF_CONTENT_EVENTS)) {
        if (to + size > file->piece + sizeof file->piece)
            return;
        uint32_t index = file->index++;
        if (section->type == RTGPROF_SECTION_BLOCKS) {
            /* Newest first: a slow link then gets an unbroken stretch, however short. */
            uint32_t newest = (file->snapshot.next_sequence - 1) % RTGPROF_BLOCKS;
            out->record_bytes = (uint16_t)copy_block(
                file, to, &rtgprof.blocks[(newest + RTGPROF_BLOCKS - index) % RTGPROF_BLOCKS]);
            out->count = out->record_bytes != 0;
            return;
        }
        bool used = RTGPROF_LOAD(*(const volatile any_word *)(records + index * size));
        if (!used && section->type > RTGPROF_SECTION_JOBS)
            continue;
        /* Events refer to the earlier tables by slot, so unused slots go as records of size 0. */
        if (out->count && used != (out->record_bytes != 0)) {
            file->index = index;
            return;
        }
        out->record_bytes = used ? (uint16_t)size : 0;
        out->count++;
        if (used) {
            copy_record(to, records + index * size, size);
            if (section->type == RTGPROF_SECTION_RUN)
                file->snapshot.next_sequence = ((struct rtgprof_run *)to)->next_sequence;
            to += size;
        }
    }
    file->index = 0;
    file->snapshot.section = (const struct rtgprof_section *)(records + section->count * size);
    if (file->snapshot.section->type == RTGPROF_SECTION_END)
        file->stage = PORT_RECORDS;
}

RTGPROF_UNPROFILED size_t rtgprof_snapshot_piece(struct rtgprof_export *file)
{
    struct rtgprof_section *out = (struct rtgprof_section *)file->piece;
    size_t size = 0;
    if (file->stage == HEADER) {
        struct rtgprof_header *header = (struct rtgprof_header *)file->piece;
        *header = rtgprof.header;
        header->form =
            file->content == RTGPROF_CONTENT_EVENTS ? RTGPROF_FORM_EVENTS : RTGPROF_FORM_SNAPSHOT;
        file->snapshot.section = &rtgprof.run_section;
        file->stage = SECTIONS;
        size = sizeof *header;
    }
    while (!size && file->stage != FINISHED) {
        if (file->stage == SECTIONS) {
            gather(file, out);
        } else if (!rtgprof_live.port_record ||
                   !rtgprof_live.port_record(file->index++, out, out + 1)) {
            *out = (struct rtgprof_section){RTGPROF_SECTION_END, sizeof(uint32_t), 1};
            *(uint32_t *)(out + 1) = rtgprof_crc32(file->snapshot.crc, out, sizeof *out);
            file->stage = FINISHED;
        }
        size = out->count ? sizeof *out + out->count * out->record_bytes : 0;
    }
    file->snapshot.crc = rtgprof_crc32(file->snapshot.crc, file->piece, size);
    return size;
}
