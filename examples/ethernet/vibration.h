/* The work being profiled: a vibration monitor, in fixed point. */
#ifndef VIBRATION_H
#define VIBRATION_H

#include <stdint.h>

#define WINDOW 64

/* The next reading of a simulated sensor, low-pass filtered. */
int16_t read_filtered(void);

/* The strongest frequency in a window, in cycles for each window. */
unsigned strongest_frequency(const int16_t window[WINDOW]);

/* A checksum of the firmware's code, as a self-test would take. */
uint32_t check_flash(void);

#endif
