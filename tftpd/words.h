/* The little text handling that the transports need, without libc. */
#ifndef RTGPROF_TFTPD_WORDS_H
#define RTGPROF_TFTPD_WORDS_H

#include <stdint.h>

/* `words` are in lower case, each ends with a NUL, and an empty one ends the list. Returns the
 * index of the one that `text` is, in any case, or else the number of words. Where a word ends in a
 * slash, the text may end before it or go on after it. */
unsigned rtgprof_word_index(const char *text, const char *words);

#define RTGPROF_NO_NUMBER UINT32_MAX

/* The value of `text` if all of it is a decimal number below RTGPROF_NO_NUMBER. */
uint32_t rtgprof_parse_number(const char *text);

/* Copies `text`, with the next of `numbers` in place of each '%', and a NUL. Returns what follows
 * the NUL. */
char *rtgprof_format(char *to, const char *text, const uint32_t *numbers);

#endif
