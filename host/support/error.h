/* Functions that can fail return false or NULL and set a GError. Only cli/ prints or exits. */
#ifndef HOST_SUPPORT_ERROR_H
#define HOST_SUPPORT_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets `error` and returns false. Say the cause, and the remedy if there is one. */
#define fail(error, ...) (error_set(error, __VA_ARGS__), false)

void error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
