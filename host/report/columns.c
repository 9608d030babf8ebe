#include "report/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DIGITS 24

/* Makes room at the end of the text. */
static char *extend(GString *text, size_t size)
{
    if (text->len + size >= text->allocated_len) {
        g_string_set_size(text, text->len + size);
    } else {
        text->len += size;
        text->str[text->len] = 0;
    }
    return text->str + text->len - size;
}

void put_spaces(GString *text, int count)
{
    if (count > 0)
        memset(extend(text, (size_t)count), ' ', (size_t)count);
}

static void put_bytes(GString *text, const char *bytes, size_t size, int width)
{
    size_t room = MAX(size, (size_t)abs(width));
    char *field = extend(text, room);
    if (room > size)
        memset(field, ' ', room);
    memcpy(width < 0 ? field : field + room - size, bytes, size);
}

void put_padded(GString *text, const char *word, int width)
{
    put_bytes(text, word, strlen(word), width);
}

static void put_digits(GString *text, uint64_t number, int width, int decimals)
{
    char digits[MOST_DIGITS];
    char *first = digits + sizeof digits;
    for (int place = 0; number || place <= decimals; place++, number /= 10) {
        if (place && place == decimals)
            *--first = '.';
        *--first = (char)('0' + number % 10);
    }
    put_bytes(text, first, (size_t)(digits + sizeof digits - first), width);
}

void put_count(GString *text, uint64_t count, int width)
{
    put_digits(text, count, width, 0);
}

void put_fixed(GString *text, double value, int width, int decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    double scaled = value * powers[decimals];
    if (scaled >= 0 && scaled < 1e15) {
        uint64_t whole = (uint64_t)scaled;
        double excess = scaled - (double)whole - 0.5;
        if (excess == 0) /* the product was rounded onto the tie, or else it is one */
            excess = fma(value, powers[decimals], -scaled);
        put_digits(text, whole + (excess > 0 || (excess == 0 && whole % 2)), width, decimals);
    } else {
        g_string_append_printf(text, "%*.*f", width, decimals, value);
    }
}
