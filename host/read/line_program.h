/* Runs a DWARF line program. libdw does too, but it sorts the rows of all sequences together, and
 * then those of code that the linker discarded, which lie at address 0, cannot be told apart. */
#ifndef HOST_READ_LINE_PROGRAM_H
#define HOST_READ_LINE_PROGRAM_H

#include "support/cursor.h"

struct line_row {
    uint64_t address;
    uint32_t line;
    uint32_t file; /* in the unit's list */
};

/* Unbroken code, described by `count` rows with rising addresses. */
struct line_sequence {
    uint64_t start, end;
    uint32_t first, count;
    uint32_t unit;
};

/* `program` is .debug_line at the unit's offset. A damaged program adds its whole sequences. */
void line_program_run(struct cursor program, uint32_t unit, GArray *sequences, GArray *rows);

#endif
