/* Parts of the model refer to each other by their index in the capture's arrays. */
#ifndef HOST_MODEL_INDEX_H
#define HOST_MODEL_INDEX_H

#include <stdint.h>

#include "support/order.h"

#define NO_INDEX UINT32_MAX

/* Times are nanoseconds on the capture's clock. */
#define UNKNOWN_TIME INT64_MIN
/* Leaves room to add and subtract times without overflow. */
#define MAX_TIME (INT64_MAX / 4)

/* The module of the ELF that the user named. It exists even when no ELF was given. */
#define PROGRAM_MODULE 0

/* A code address. The symbol's address is `address` minus the module's `load_offset`. */
struct location {
    uint64_t address;
    uint32_t module;
};

#endif
