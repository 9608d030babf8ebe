/* Where a command that makes a file writes it. */
#ifndef HOST_CLI_DESTINATION_H
#define HOST_CLI_DESTINATION_H

#include "cli/arguments.h"
#include "support/output.h"

extern const struct flag destination_flags[]; /* -o */

/* The file named by -o, else standard output. Refuses to replace one of the inputs, and to fill a
 * terminal with what is not `readable`. */
struct output *destination_open(const struct arguments *arguments, bool readable, GError **error);

#endif
