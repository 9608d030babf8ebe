/* A running target, reached as tftp://HOST[:PORT], serial:DEVICE, gdb://HOST:PORT or gdb:DEVICE. */
#ifndef HOST_FETCH_TARGET_H
#define HOST_FETCH_TARGET_H

#include "read/snapshot.h"

struct target_options {
    const char *elf;         /* GDB needs it */
    const char *gdb;         /* the program, or NULL to look for one */
    GPtrArray *gdb_commands; /* strings to run once connected, or NULL */
    unsigned baud;           /* 0 leaves the device as it is */
    int64_t timeout_ns;      /* how long the target may be silent */
};

/* Failures that may pass; any other has another domain. */
#define TARGET_ERROR g_quark_from_static_string("rtgprof-target")
enum target_error {
    TARGET_SILENT,
    TARGET_BUSY,        /* with another client */
    TARGET_STOPPED,     /* profiling is off, or was reset during the transfer */
    TARGET_DAMAGED,     /* on the way */
    TARGET_INTERRUPTED, /* by the user; see system_catch_interrupts() */
};

struct target;

/* Checks the address and opens any device, but sends nothing. `options`' strings must outlast it.
 */
struct target *target_open(const char *address, const struct target_options *options,
                           GError **error);
void target_free(struct target *target);

typedef struct target Target;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Over TFTP, gives up after `patience_ns` of silence if that is less than the timeout; 0 undoes it.
 * It is for a target that may not have started, or may have ended. */
void target_hurry(struct target *target, int64_t patience_ns);

/* Whether each request halts the target for a moment. */
bool target_halts(const struct target *target);

/*
 * Requests. Each tries again, within the timeout, while the target is busy or the data damaged.
 * Errors begin with the address.
 */

/* One checked snapshot: `name` is "snapshot", "snapshot/N" or "events/N". GDB has only the first.
 */
GBytes *target_snapshot(struct target *target, const char *name, struct snapshot_summary *summary,
                        GError **error);

struct target_status {
    bool off;
    uint32_t run;
    uint32_t sequence; /* of the next block */
    uint32_t blocks;   /* in the ring */
};

/* Not over GDB. */
bool target_status(struct target *target, struct target_status *status, GError **error);

/* Succeeds only once the target shows that the reset took place. */
bool target_reset(struct target *target, GError **error);

#endif
