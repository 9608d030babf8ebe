/* One file of cli/ defines each. */
#ifndef HOST_CLI_COMMANDS_H
#define HOST_CLI_COMMANDS_H

#include "cli/arguments.h"
#include "model/capture.h"

#define COMMAND extern const struct command __attribute__((weak))
COMMAND report_command; /* the one without a name */
COMMAND fetch_command;
COMMAND reset_command;
COMMAND record_command;
COMMAND top_command;
COMMAND threads_command;
COMMAND timeline_command;
COMMAND late_command;
COMMAND diff_command;
COMMAND check_command;
COMMAND export_command;
COMMAND html_command;

/* What report_command prints, for a capture that is already loaded. */
bool report_capture(const struct arguments *arguments, struct capture *capture, GError **error);

#endif
