#include "words.h"

#include <rtgprof/port.h>

RTGPROF_UNPROFILED unsigned rtgprof_word_index(const char *text, const char *words)
{
    unsigned index = 0;
    for (; *words; index++) {
        const char *at = text;
        for (; (*at >= 'A' ? *at | ('a' - 'A') : *at) == *words; at++, words++) {
            if (*words == '\0' || *words == '/')
                return index;
        }
        if (*words == '/' && *at == '\0')
            return index;
        while (*words++) {
        }
    }
    return index;
}

RTGPROF_UNPROFILED uint32_t rtgprof_parse_number(const char *text)
{
    uint32_t value = 0;
    do {
        uint32_t digit = (uint32_t)(*text - '0');
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) || (value += digit) < digit)
            return RTGPROF_NO_NUMBER;
    } while (*++text);
    return value;
}

RTGPROF_UNPROFILED char *rtgprof_format(char *to, const char *text, const uint32_t *numbers)
{
    do {
        if (*text != '%') {
            *to++ = *text;
            continue;
        }
        uint32_t number = *numbers++;
        uint32_t unit = 1;
        while (number / unit >= 10)
            unit *= 10;
        for (; unit; number %= unit, unit /= 10)
            *to++ = (char)('0' + number / unit);
    } while (*text++);
    return to;
}
