#include "analyse/profile/call_sites.h"

#include <elf.h>

#include "analyse/profile/arcs.h"
#include "analyse/profile/profiler_code.h"
#include "support/cursor.h"
#include "support/error.h"

#define LONGEST_THUMB_PROLOGUE 32

/* Every possible start of an instruction is tried. Other bytes can look like a call, but hardly
 * ever like one to the first byte of a function. */
struct call_form {
    unsigned machine;
    unsigned bytes, alignment;
    bool (*decode)(struct cursor code, uint64_t address, uint64_t *target);
};

static uint64_t field(uint64_t word, unsigned lowest, unsigned width)
{
    return word >> lowest & ((UINT64_C(1) << width) - 1);
}

static uint64_t sign_extended(uint64_t value, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (value ^ sign) - sign;
}

static bool x86_call(struct cursor code, uint64_t address, uint64_t *target)
{
    uint64_t opcode = cursor_number(&code, 1);
    *target = address + 5 + sign_extended(cursor_number(&code, 4), 32);
    return opcode == 0xe8;
}

/* BL, or BLX to ARM code. */
static bool thumb_call(struct cursor code, uint64_t address, uint64_t *target)
{
    uint64_t high = cursor_number(&code, 2), low = cursor_number(&code, 2);
    uint64_t sign = field(high, 10, 1);
    uint64_t offset = sign << 24 | (uint64_t)(field(low, 13, 1) == sign) << 23 |
                      (uint64_t)(field(low, 11, 1) == sign) << 22 | field(high, 0, 10) << 12 |
                      field(low, 0, 11) << 1;
    *target =
        (field(low, 12, 1) ? address : address & ~UINT64_C(3)) + 4 + sign_extended(offset, 25);
    return field(high, 11, 5) == 0x1e && field(low, 14, 2) == 3;
}

/* BL, or BLX to Thumb code. */
static bool arm_call(struct cursor code, uint64_t address, uint64_t *target)
{
    uint64_t word = cursor_number(&code, 4);
    bool exchanges = field(word, 25, 7) == 0x7d;
    *target = address + 8 + sign_extended(field(word, 0, 24) << 2, 26) +
              (exchanges ? field(word, 24, 1) << 1 : 0);
    return exchanges || field(word, 24, 4) == 0xb;
}

static bool aarch64_call(struct cursor code, uint64_t address, uint64_t *target)
{
    code.big_endian = false;
    uint64_t word = cursor_number(&code, 4);
    *target = address + sign_extended(field(word, 0, 26) << 2, 28);
    return field(word, 26, 6) == 0x25;
}

/* JAL with the link register. */
static bool riscv_call(struct cursor code, uint64_t address, uint64_t *target)
{
    uint64_t word = cursor_number(&code, 4);
    *target = address + sign_extended(field(word, 31, 1) << 20 | field(word, 12, 8) << 12 |
                                          field(word, 20, 1) << 11 | field(word, 21, 10) << 1,
                                      21);
    return field(word, 0, 12) == 0x0ef;
}

/* AUIPC and JALR through the link register. */
static bool riscv_far_call(struct cursor code, uint64_t address, uint64_t *target)
{
    uint64_t upper = cursor_number(&code, 4), lower = cursor_number(&code, 4);
    *target = address + sign_extended(field(upper, 12, 20) << 12, 32) +
              sign_extended(field(lower, 20, 12), 12);
    return field(upper, 0, 12) == 0x097 && field(lower, 0, 20) == 0x080e7;
}

/* C.JAL, which only RV32 has. */
static bool riscv_short_call(struct cursor code, uint64_t address, uint64_t *target)
{
    uint64_t half = cursor_number(&code, 2);
    uint64_t offset = field(half, 12, 1) << 11 | field(half, 8, 1) << 10 | field(half, 9, 2) << 8 |
                      field(half, 6, 1) << 7 | field(half, 7, 1) << 6 | field(half, 2, 1) << 5 |
                      field(half, 11, 1) << 4 | field(half, 3, 3) << 1;
    *target = address + sign_extended(offset, 12);
    return (half & 0xe003) == 0x2001;
}

static const struct call_form forms[] = {
    {EM_X86_64, 5, 1, x86_call},      {EM_386, 5, 1, x86_call},
    {EM_ARM, 4, 2, thumb_call},       {EM_ARM, 4, 4, arm_call},
    {EM_AARCH64, 4, 4, aarch64_call}, {EM_RISCV, 4, 2, riscv_call},
    {EM_RISCV, 8, 2, riscv_far_call}, {EM_RISCV, 2, 2, riscv_short_call},
};

static bool suits(const struct call_form *form, const struct symbol_table *table)
{
    return form->machine == table->machine &&
           (form->decode != riscv_short_call || table->pointer_bytes == 4);
}

static bool decode(const struct call_form *form, const struct symbol_table *table,
                   const struct code_section *section, uint64_t address, uint64_t *target)
{
    uint64_t offset = address - section->address;
    if (!section->bytes || offset > section->size || section->size - offset < form->bytes ||
        address % form->alignment)
        return false;
    struct cursor code = {
        .data = section->bytes + offset, .size = form->bytes, .big_endian = table->big_endian_code};
    bool is_call = form->decode(code, address, target);
    *target &= table->address_mask;
    return is_call;
}

bool call_returns_to(const struct symbol_table *table, uint64_t address, uint64_t callee)
{
    const struct code_section *section = table_section(table, address - 1);
    for (size_t i = 0; section && i < G_N_ELEMENTS(forms); i++) {
        uint64_t target;
        if (suits(&forms[i], table) &&
            decode(&forms[i], table, section, address - forms[i].bytes, &target) &&
            target == callee)
            return true;
    }
    return false;
}

bool call_is_of_inlined(const struct symbol_table *table, const struct function *function,
                        uint64_t address)
{
    address &= ~(uint64_t)table->thumb;
    const struct code_section *section =
        table->by_clang && address - function->address <= function->size
            ? table_section(table, function->address)
            : NULL;
    for (const struct call_form *form = forms; section && form < forms + G_N_ELEMENTS(forms);
         form++) {
        uint64_t hook, target;
        if (!suits(form, table) || !decode(form, table, section, address - form->bytes, &hook))
            continue;
        for (uint64_t at = function->address; at + 2 * (uint64_t)form->bytes <= address; at++) {
            if (decode(form, table, section, at, &target) && target == hook)
                return true;
        }
    }
    return false;
}

/* 0 outside the code. */
static uint64_t halfword_at(const struct symbol_table *table, uint64_t address)
{
    const struct code_section *section = table_section(table, address);
    if (!section || !section->bytes)
        return 0;
    struct cursor code = {
        .data = section->bytes, .size = section->size, .big_endian = table->big_endian_code};
    cursor_take(&code, address - section->address);
    return cursor_number(&code, 2);
}

static bool is_thumb_bl(const struct symbol_table *table, uint64_t address)
{
    return halfword_at(table, address) >> 11 == 0x1e && halfword_at(table, address + 2) >> 14 == 3;
}

/* Armv6-M saves r8 to r11 by way of lr, before the `push {lr}; bl mcount` that -pg adds. Unless
 * those registers are left unused, mcount is given one of them for a return address. */
bool call_could_be_counted(const struct symbol_table *table, uint64_t callee, uint64_t returns_to)
{
    const uint64_t push_lr = 0xb500, mov_lr_high = 0x46c6, blx_register = 0x4780;
    if (!table || table->machine != EM_ARM)
        return true;
    bool overwritten = false;
    uint64_t at = callee;
    for (; at < callee + LONGEST_THUMB_PROLOGUE && !is_thumb_bl(table, at); at += 2) {
        uint64_t half = halfword_at(table, at);
        overwritten |= (half & 0xffe7) == mov_lr_high;
        at += half >> 11 >= 0x1d ? 2 : 0; /* a 32-bit instruction */
    }
    if (halfword_at(table, at - 2) != push_lr || !is_thumb_bl(table, at))
        return true;
    /* A Thumb address, which is odd, must follow a call. A thread's first lr does not. */
    return !overwritten && (returns_to % 2 == 0 || is_thumb_bl(table, returns_to - 5) ||
                            (halfword_at(table, returns_to - 3) & 0xff87) == blx_register);
}

static void scan_span(struct profile *profile, const struct symbols *symbols,
                      const struct call_form *form, const struct span *span)
{
    const struct symbol_table *table = symbols_table(symbols, PROGRAM_MODULE);
    const struct code_section *section = table_section(table, span->start);
    uint64_t end = section ? MIN(span->end, section->address + section->size) : 0;
    for (uint64_t address = span->start, target; address < end; address++) {
        uint32_t callee =
            decode(form, table, section, address, &target) ? table_find(table, target) : NO_INDEX;
        const struct function *called =
            callee == NO_INDEX ? NULL : symbols_function(symbols, callee);
        if (!called || called->address != target || called->entry != callee ||
            is_compiler_hook(called->symbol) || g_str_has_suffix(called->symbol, "@plt"))
            continue;
        struct call_arc arc = {.caller = span->function, .callee = callee};
        g_array_append_val(profile->arcs, arc);
    }
}

bool call_sites_add_arcs(struct profile *profile, const struct capture *capture, GError **error)
{
    const struct symbol_table *table = symbols_table(capture->symbols, PROGRAM_MODULE);
    bool known = false;
    for (size_t i = 0; table && i < G_N_ELEMENTS(forms); i++) {
        if (!suits(&forms[i], table))
            continue;
        known = true;
        for (guint j = 0; j < table->spans->len; j++)
            scan_span(profile, capture->symbols, &forms[i], table_span(table, j));
    }
    if (!known)
        return fail(error, "-c needs an ELF for x86, Arm, AArch64 or RISC-V");
    arcs_merge(profile->arcs, symbols_count(capture->symbols));
    return true;
}
