/* The texts of log messages. A recording can have many millions, all different. */
#ifndef HOST_MODEL_LOG_TEXTS_H
#define HOST_MODEL_LOG_TEXTS_H

#include "support/paged.h"

struct paged *log_texts_new(void);

/* Keeps a printable copy, and returns its number. Numbers grow, though not by one. */
uint32_t log_texts_add(struct paged *texts, const char *text);
void log_texts_replace(struct paged *texts, uint32_t number, const char *text);

/* Release it with g_free(). */
char *log_texts_copy(const struct paged *texts, uint32_t number);

#endif
