/* For boots.c: its count of boots, in the upper half, which must not be lost. */
#include "board.h"

uint64_t rtgprof_boot_identity(void)
{
    return (uint64_t)REGISTER(0x20200000) << 32;
}
