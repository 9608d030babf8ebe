/* Writes the program's samples and calls as a GNU gmon file, at the ELF's own addresses. */
#ifndef HOST_REPORT_EXPORT_GMON_WRITER_H
#define HOST_REPORT_EXPORT_GMON_WRITER_H

#include <stdio.h>

#include "analyse/selection.h"

/* Counts too large for one record are carried in repeats. What the format cannot hold, such as
 * time in libraries, is left out with a warning. Fails without an ELF. */
bool gmon_write(FILE *out, const struct capture *capture, const struct selection *selection,
                GError **error);

#endif
