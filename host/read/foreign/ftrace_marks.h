/* Text written to trace_marker. What lies between "B|PID|NAME" and "E" is a span, which the model
 * holds as a call of a function of that name. */
#ifndef HOST_READ_FOREIGN_FTRACE_MARKS_H
#define HOST_READ_FOREIGN_FTRACE_MARKS_H

#include "model/capture.h"
#include "read/foreign/ftrace_line.h"

/* Set the first two, and leave the rest zero. */
struct marks {
    struct capture *capture;
    unsigned input_number;
    uint32_t module;
    GHashTable *places; /* name -> place + 1 */
    GArray *functions;  /* struct code_symbol */
};

/* NULL if the line is no mark. */
const char *marks_text(const struct ftrace_line *line);

void marks_add(struct marks *marks, int64_t time, uint16_t cpu, uint32_t thread, const char *text);

/* Names the spans, and frees what `marks` holds. */
void marks_end(struct marks *marks);

#endif
