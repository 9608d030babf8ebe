/* The table of threads. Its hooks are declared in <rtgprof/port.h>. */
#ifndef RTGPROF_CORE_THREADS_H
#define RTGPROF_CORE_THREADS_H

#include "porting.h"

/* The flags of a thread, beside those of the format. */
#define RTGPROF_THREAD_GONE (1U << 8)    /* it has ended, and its port has forgotten its slot */
#define RTGPROF_THREAD_FOLDING (1U << 9) /* into the slot that is in the upper half */
#define RTGPROF_HEIR_SHIFT 16

/* Threads that have ended keep a slot each, up to this many. */
#define RTGPROF_KEPT_ENDED (4 + RTGPROF_RAM_BYTES / 4096 < 256 ? 4 + RTGPROF_RAM_BYTES / 4096 : 256)

/* A cleared slot with these flags, or RTGPROF_NO_THREAD if there is no room. */
rtgprof_thread rtgprof_slot_claim(uintptr_t id, uint32_t flags);

/* The thread has ended, and its slot may be used again. */
void rtgprof_slot_retire(rtgprof_thread thread);

void rtgprof_slot_free(rtgprof_thread thread);

bool rtgprof_same_name(const union rtgprof_thread_slot *a, const char *name);

/* Whether any core is still running it. */
bool rtgprof_thread_is_current(rtgprof_thread thread);

/* For a reset: clears a thread's totals, or frees its slot if it has gone. */
void rtgprof_thread_clear(union rtgprof_thread_slot *slot);

/* folding.c: one short step towards having at most `kept` slots of threads that have gone. True if
 * there is more to do. Only the writer of the samples' table calls it. */
bool rtgprof_fold_step(uint32_t kept);

#endif
