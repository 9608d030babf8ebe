#include "report/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Most fields are at most this wide, and a fill of constant size is a single store. */
#define SLACK 16

/* Makes room at the end of the text, and SLACK bytes beyond it. */
static inline char *extend(GString *text, size_t size)
{
    size_t length = text->len;
    if (G_UNLIKELY(length + size + SLACK >= text->allocated_len))
        g_string_set_size(text, length + size + SLACK);
    text->len = length + size;
    return text->str + length;
}

static inline char *extend_blank(GString *text, size_t size)
{
    char *field = extend(text, size);
    memset(field, ' ', SLACK);
    if (G_UNLIKELY(size > SLACK))
        memset(field, ' ', size);
    field[size] = 0;
    return field;
}

void put_spaces(GString *text, int count)
{
    extend_blank(text, (size_t)MAX(count, 0));
}

void put_bytes(GString *text, const char *bytes, size_t size)
{
    *(char *)mempcpy(extend(text, size), bytes, size) = 0;
}

void put_padded(GString *text, const char *word, int width)
{
    size_t size = strlen(word);
    put_spaces(text, width - (int)size);
    put_bytes(text, word, size);
    put_spaces(text, -width - (int)size);
}

static inline int count_digits(uint64_t number)
{
    int digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

/* Writes the last `count` digits before `end`, and returns the rest of the number. */
static inline uint64_t write_digits(char *end, uint64_t number, int count)
{
    for (; count > 0; count--, number /= 10)
        *--end = (char)('0' + number % 10);
    return number;
}

/* The eight digits of `number`, one to a byte, the first in the lowest. There is no loop whose end
 * the CPU would have to guess: each step halves every group of digits at once. */
static inline uint64_t eight_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static inline void put_short_count(GString *text, uint64_t count, int width)
{
    uint64_t digits = eight_digits(count);
    int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8, room = MAX(8 - zeros, abs(width));
    uint64_t characters = (digits | 0x1010101010101010) >> 8 * zeros | 0x2020202020202020;
    char *field = extend_blank(text, (size_t)room);
    characters = GUINT64_TO_LE(characters);
    memcpy(field + (width < 0 ? 0 : room - 8 + zeros), &characters, sizeof characters);
    field[room] = 0;
}

void put_count(GString *text, uint64_t count, int width)
{
    if (G_LIKELY(count < 100000000)) {
        put_short_count(text, count, width);
        return;
    }
    int digits = count_digits(count), room = MAX(digits, abs(width));
    write_digits(extend_blank(text, (size_t)room) + (width < 0 ? digits : room), count, digits);
}

static inline void put_scaled(GString *text, uint64_t number, int width, int decimals)
{
    int leading = MAX(count_digits(number) - decimals, 1);
    int room = MAX(leading + 1 + decimals, width);
    char *end = extend_blank(text, (size_t)room + 1) + room;
    write_digits(end - decimals - 1, write_digits(end, number, decimals), leading);
    end[-decimals - 1] = '.';
}

void put_fixed(GString *text, double value, int width, int decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    double scaled = value * powers[decimals];
    if (decimals == 2 && scaled >= 0 && scaled < 0.49 && width >= 4) { /* most of a large graph */
        memcpy(extend_blank(text, (size_t)width + 1) + width - 4, "0.00 ", sizeof "0.00 ");
    } else if (scaled >= 0 && scaled < 1e15) {
        int64_t whole = (int64_t)scaled;
        double excess = scaled - (double)whole - 0.5;
        if (excess == 0) /* the product was rounded onto the tie, or else it is one */
            excess = fma(value, powers[decimals], -scaled);
        put_scaled(text, whole + (excess > 0 || (excess == 0 && whole % 2)), width, decimals);
    } else {
        g_string_append_printf(text, "%*.*f ", width, decimals, value);
    }
}
