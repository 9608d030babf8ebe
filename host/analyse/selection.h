/* The threads and the stretch of time that a report is about. */
#ifndef HOST_ANALYSE_SELECTION_H
#define HOST_ANALYSE_SELECTION_H

#include "model/capture.h"

enum time_basis {
    BASIS_BEST, /* measured CPU time where there is a function trace, else samples */
    BASIS_SAMPLED,
    BASIS_CPU,     /* measured; time switched out or in interrupts is left out */
    BASIS_ELAPSED, /* measured, from entry to exit */
};

struct selection {
    const char *thread_name; /* a name or id, or NULL */
    uint32_t thread;         /* or NO_INDEX; with neither, every thread */
    int64_t from, to;        /* on the capture's clock */
    enum time_basis basis;
};

#define SELECT_ALL ((struct selection){.thread = NO_INDEX, .from = INT64_MIN, .to = INT64_MAX})

static inline bool selection_has_window(const struct selection *selection)
{
    return selection->from != INT64_MIN || selection->to != INT64_MAX;
}

static inline bool selection_narrows_threads(const struct selection *selection)
{
    return selection->thread_name || selection->thread != NO_INDEX;
}

static inline bool selection_has_thread(const struct selection *selection,
                                        const struct capture *capture, uint32_t thread)
{
    if (!selection_narrows_threads(selection))
        return true;
    if (thread == NO_INDEX || selection->thread != NO_INDEX)
        return thread != NO_INDEX && thread == selection->thread;
    const struct thread *candidate = capture_thread_at(capture, thread);
    return g_str_equal(candidate->name, selection->thread_name) ||
           g_str_equal(candidate->id, selection->thread_name);
}

#endif
