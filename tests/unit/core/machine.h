/* The port of the pretend CPU, and a way to read its snapshots with the host's own reader. */
#ifndef TESTS_UNIT_CORE_MACHINE_H
#define TESTS_UNIT_CORE_MACHINE_H

#include "model/capture.h"
#include "target/core/pool.h"
#include "target/core/porting.h"
#include "target/export/export.h"
#include "tests/unit/harness.h"

#define CODE(offset) ((uintptr_t)0x8000000 + (offset))
#define CODE_BYTES 0x40000
#define TIMER_TICKS 1000

/* One tick of the clock is a microsecond. */
extern _Atomic uintptr_t machine_time;
extern _Thread_local unsigned machine_core;
extern bool machine_has_timer;

/* Power-on, then profile_on() for the code with 16-byte buckets. */
void machine_boot(void);

/* Calls `handler` once, at the given number of unmaskings from now. */
void machine_interrupt_after(unsigned unmaskings, void (*handler)(void));
bool machine_interrupt_came(void);

/* A millisecond passes, and then the sampler finds the CPU at `pc`. */
void machine_sample(uintptr_t pc);

/* Appends a whole export; false if it failed. */
bool machine_export(GByteArray *bytes, enum rtgprof_content content, uint32_t first_sequence);

struct capture *machine_read(const GByteArray *bytes);
struct capture *machine_snapshot(void);

uint64_t count_samples(const struct capture *capture);
uint64_t samples_at(const struct capture *capture, uintptr_t pc);
uint64_t count_calls(const struct capture *capture);
unsigned count_events(const struct capture *capture, enum event_kind kind);
struct event event_at(const struct capture *capture, unsigned index);
const struct thread *find_thread(const struct capture *capture, const char *name);

/* The RTGPROF_RAM_BYTES that a warning gives, or 0. */
uint64_t suggested_ram(const struct capture *capture);

#endif
