/* The little text handling that the transports need, without libc. */
#ifndef RTGPROF_TFTPD_WORDS_H
#define RTGPROF_TFTPD_WORDS_H

#include <stdbool.h>
#include <stdint.h>

/* `words` are in lower case, each ends with a NUL, and an empty one ends the list. Returns the
 * index of the one that `text` is, in any case, or else the number of words. A word that ends with
 * a slash need only begin the text. */
unsigned rtgprof_word_index(const char *text, const char *words);

/* False unless all of `text` is a decimal number of 32 bits. */
bool rtgprof_parse_number(const char *text, uint32_t *number);

/* These return the end of what they wrote, where they have put a NUL. */
char *rtgprof_put_text(char *to, const char *text);
char *rtgprof_put_number(char *to, uint32_t number);

#endif
