/* Numbers in fixed columns, as printf writes them but several times faster: a large call graph or a
 * list of events has millions. */
#ifndef HOST_REPORT_COLUMNS_H
#define HOST_REPORT_COLUMNS_H

#include <glib.h>
#include <stdint.h>

void put_spaces(GString *text, int count);

void put_bytes(GString *text, const char *bytes, size_t size);

/* "%*s": a negative width pads on the right. */
void put_padded(GString *text, const char *word, int width);

/* "%*lu", likewise. */
void put_count(GString *text, uint64_t count, int width);

/* "%*.*f ", with 1 to 9 decimals. */
void put_fixed(GString *text, double value, int width, int decimals);

#endif
