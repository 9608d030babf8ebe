/* Where each process had its libraries. */
#ifndef HOST_READ_FOREIGN_MAPPINGS_H
#define HOST_READ_FOREIGN_MAPPINGS_H

#include "model/capture.h"

struct mapping {
    uint32_t process;
    uint32_t module;
    uint64_t base, size;
};

GTree *mappings_new(void);

/* Replaces whatever began in that range before. */
void mappings_add(GTree *mappings, struct capture *capture, struct mapping mapping);

/* The place of a run-time address: an offset in a library, else an address in the program. */
uint32_t mappings_place(GTree *mappings, struct capture *capture, uint32_t process,
                        uint64_t address);

#endif
