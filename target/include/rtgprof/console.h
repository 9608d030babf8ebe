/* Snapshots over a serial line that also carries other text. docs/transports.md is the guide. */
#ifndef RTGPROF_CONSOLE_H
#define RTGPROF_CONSOLE_H

#include <rtgprof/config.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The longest line, with its CR, LF and NUL. */
#define RTGPROF_CONSOLE_LINE_BYTES 80

/* A dump under way. It starts zeroed, and may live on the sending thread's stack. */
struct rtgprof_console {
    uint64_t opaque[RTGPROF_BLOCK_BYTES / 8 + 16];
};

/* Pass on every character that the line receives, from one thread or handler. Returns 1 when that
 * completes a request ("rtgprof snapshot" and Enter), which is the time to wake the sender. */
int rtgprof_console_receive(char character);

/* Asks for a file as the host would: "snapshot", say, from a shell command or at the end of a test.
 * Call from any thread or handler. */
void rtgprof_console_request(const char *name);

/* Writes the next line, as a string that ends in CR LF, and returns its length; 0 if there is
 * nothing to send. Other output may come between lines but not inside one. Call from one thread, or
 * from a fault handler that will not return. */
size_t rtgprof_console_line(struct rtgprof_console *console, char line[RTGPROF_CONSOLE_LINE_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
