#include "words.h"

#include <rtgprof/port.h>

RTGPROF_UNPROFILED unsigned rtgprof_word_index(const char *text, const char *words)
{
    unsigned index = 0;
    for (; *words; index++) {
        for (const char *at = text; (*at >= 'A' && *at <= 'Z' ? *at + 'a' - 'A' : *at) == *words;
             at++, words++) {
            if (*words == '\0' || *words == '/')
                return index;
        }
        while (*words++) {
        }
    }
    return index;
}

RTGPROF_UNPROFILED bool rtgprof_parse_number(const char *text, uint32_t *number)
{
    uint32_t value = 0;
    do {
        uint32_t digit = (uint32_t)(*text - '0');
        if (digit > 9 || value > (UINT32_MAX - digit) / 10)
            return false;
        value = value * 10 + digit;
    } while (*++text);
    *number = value;
    return true;
}

RTGPROF_UNPROFILED char *rtgprof_put_text(char *to, const char *text)
{
    while ((*to = *text++) != '\0')
        to++;
    return to;
}

RTGPROF_UNPROFILED char *rtgprof_put_number(char *to, uint32_t number)
{
    char digits[sizeof "4294967295"];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return rtgprof_put_text(to, first);
}
