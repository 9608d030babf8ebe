/*
 * gmon.out from the sparse table: one histogram record for each small page of code that has
 * samples. gprof adds records of equal range, which is how counts above 65535 travel.
 */
#include "export.h"
#include "gmon_format.h"

enum stage {
    HEADER,
    FIRST_PAGE,
    PAGES,
    ARCS
};

#define PAGE_BINS (RTGPROF_BLOCK_BYTES >= 4096 ? 512 : 32)
#define NO_PAGE UINTPTR_MAX

struct __attribute__((packed, may_alias)) histogram_record {
    uint8_t tag;
    uintptr_t low, high;
    uint32_t bin_count;
    uint32_t rate;
    char unit[GMON_UNIT_BYTES + 1];
    uint16_t bins[PAGE_BINS];
};

struct __attribute__((packed, may_alias)) arc_record {
    uint8_t tag;
    uintptr_t caller, callee;
    uint32_t count;
};

typedef uint32_t __attribute__((may_alias)) bin_total;

_Static_assert(sizeof(struct histogram_record) + PAGE_BINS * sizeof(bin_total) <=
                   RTGPROF_BLOCK_BYTES,
               "a page's totals and its record share the piece buffer");

RTGPROF_INLINE bool in_program(uintptr_t address)
{
    /* A size of 0, as in firmware, takes in everything. */
    return address - rtgprof_live.program_start <= rtgprof_live.program_size - 1;
}

/* Adds the record's part of the page to `totals`, and returns its first bucket after that page. */
RTGPROF_INLINE uintptr_t spread(const volatile struct rtgprof_sample_record *record, uintptr_t page,
                                bin_total *totals)
{
    uint32_t count = RTGPROF_LOAD(record->count);
    uintptr_t address = count ? RTGPROF_LOAD(record->address) : RTGPROF_SAMPLE_OUTSIDE;
    if (address % 2)
        return NO_PAGE;
    unsigned shift = RTGPROF_LOAD(rtgprof.run.bucket_shift);
    uintptr_t start = RTGPROF_LOAD(rtgprof.run.range_start);
    uintptr_t end = start + RTGPROF_LOAD(rtgprof.run.range_size) - 1;
    uintptr_t last = address + ((uintptr_t)1 << (shift + RTGPROF_LOAD(record->coarseness))) - 1;
    /* A coarse bin is shared evenly among its buckets inside the profiled range. */
    address = address > start ? address : start;
    last = last < end ? last : end;
    if (address > last || !(in_program(address) || in_program(last)))
        return NO_PAGE;
    uintptr_t first = address >> shift;
    uint32_t buckets = (uint32_t)((last >> shift) - first) + 1;
    if (page == NO_PAGE || first >= page + PAGE_BINS)
        return first;

    uint32_t rest = count % buckets;
    for (uint32_t bin = 0; bin < PAGE_BINS && page + PAGE_BINS - first < buckets + PAGE_BINS;
         bin++) {
        uintptr_t at = page + bin - first;
        if (at < buckets)
            totals[bin] +=
                count / buckets + (uint32_t)((at + 1) * rest / buckets - at * rest / buckets);
    }
    return first + buckets > page + PAGE_BINS ? page + PAGE_BINS : NO_PAGE;
}

/* Sums `page` into `totals`, and returns the next page that has samples. */
RTGPROF_UNPROFILED static uintptr_t sum_page(uintptr_t page, bin_total *totals)
{
    uintptr_t next = NO_PAGE;
    __builtin_memset(totals, 0, PAGE_BINS * sizeof *totals);
    for (size_t i = 0; i < sizeof rtgprof.samples / sizeof *rtgprof.samples; i++) {
        uintptr_t bucket = spread(&rtgprof.samples[i], page, totals);
        next = bucket < next ? bucket : next;
    }
    return next == NO_PAGE ? NO_PAGE : next & ~(uintptr_t)(PAGE_BINS - 1);
}

RTGPROF_UNPROFILED static size_t histogram_piece(struct rtgprof_export *file)
{
    bin_total *totals = (bin_total *)(file->piece + sizeof file->piece) - PAGE_BINS;
    unsigned shift = RTGPROF_LOAD(rtgprof.run.bucket_shift);
    if (file->stage == FIRST_PAGE) {
        /* gprof wants a histogram even with no samples. */
        file->gmon.page = sum_page(NO_PAGE, totals);
        if (file->gmon.page == NO_PAGE)
            file->gmon.page = rtgprof_live.program_start >> shift;
        file->gmon.sent = 0;
        file->stage = PAGES;
    }
    uintptr_t next = sum_page(file->gmon.page, totals);

    struct histogram_record *record = (struct histogram_record *)file->piece;
    uint32_t interval_ns = RTGPROF_LOAD(rtgprof.run.interval_ns);
    record->tag = GMON_TAG_HISTOGRAM;
    record->low = (file->gmon.page << shift) - rtgprof_live.program_bias;
    record->high = record->low + ((uintptr_t)PAGE_BINS << shift);
    record->bin_count = PAGE_BINS;
    record->rate = (1000000000U + interval_ns / 2) / interval_ns;
    __builtin_memcpy(record->unit, "seconds\0\0\0\0\0\0\0\0s", sizeof record->unit);
    bool more = false;
    for (size_t bin = 0; bin < PAGE_BINS; bin++) {
        uint32_t left = totals[bin] > file->gmon.sent ? totals[bin] - file->gmon.sent : 0;
        more |= left > GMON_BIN_MAX;
        record->bins[bin] = (uint16_t)(left > GMON_BIN_MAX ? GMON_BIN_MAX : left);
    }
    file->gmon.sent = more ? file->gmon.sent + GMON_BIN_MAX : 0;
    if (!more)
        file->gmon.page = next;
    if (file->gmon.page == NO_PAGE)
        file->stage = ARCS;
    return sizeof *record;
}

RTGPROF_UNPROFILED static size_t arc_piece(struct rtgprof_export *file)
{
    struct arc_record *record = (struct arc_record *)file->piece;
    while (file->index < RTGPROF_ARC_SLOTS) {
        const volatile struct rtgprof_arc *arc = &rtgprof.arcs[file->index++];
        record->count = (uint32_t)RTGPROF_LOAD(arc->count);
        uintptr_t callee = RTGPROF_LOAD(arc->callee);
        if (record->count && in_program(callee)) {
            record->tag = GMON_TAG_ARC;
            record->caller = RTGPROF_LOAD(arc->caller) - rtgprof_live.program_bias;
            record->callee = callee - rtgprof_live.program_bias;
            return sizeof *record;
        }
    }
    return 0;
}

RTGPROF_UNPROFILED size_t rtgprof_gmon_piece(struct rtgprof_export *file)
{
    static const struct {
        char magic[4];
        uint32_t version;
    } header = {GMON_MAGIC, GMON_VERSION};

    if (file->stage != HEADER)
        return file->stage == ARCS ? arc_piece(file) : histogram_piece(file);
    __builtin_memset(file->piece, 0, GMON_HEADER_BYTES);
    __builtin_memcpy(file->piece, &header, sizeof header);
    file->stage = FIRST_PAGE;
    return GMON_HEADER_BYTES;
}
