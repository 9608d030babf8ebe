#include "report/columns.h"

#include <math.h>
#include <stdlib.h>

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

void put_count(GString *text, uint64_t count, int width)
{
    int digits = count_digits(count), room = MAX(digits, abs(width));
    write_digits(put_blank(text, (size_t)room) + (width < 0 ? digits : room), count, digits);
}

static inline void put_scaled(GString *text, uint64_t number, int width, int decimals)
{
    int leading = MAX(count_digits(number) - decimals, 1);
    int room = MAX(leading + 1 + decimals, width);
    char *end = put_blank(text, (size_t)room + 1) + room;
    write_digits(end - decimals - 1, write_digits(end, number, decimals), leading);
    end[-decimals - 1] = '.';
}

void put_fixed(GString *text, double value, int width, int decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    double scaled = value * powers[decimals];
    if (decimals == 2 && scaled >= 0 && scaled < 0.49 && width >= 4) { /* most of a large graph */
        memcpy(put_blank(text, (size_t)width + 1) + width - 4, "0.00 ", sizeof "0.00 ");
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
