/* What a drawn timeline shows beside states and calls: arrows between threads, and gaps. */
#ifndef HOST_ANALYSE_LANDMARKS_H
#define HOST_ANALYSE_LANDMARKS_H

#include "analyse/schedule.h"
#include "model/symbols.h"

/* From a waking to the woken thread's first running, or from a message's sending to its receipt. */
struct arrow {
    int64_t begin, end;
    uint32_t from, to; /* two different threads */
    bool message;
};

/* Those in the selection's window with a selected thread at either end. */
GArray *landmarks_arrows(const struct capture *capture, const struct selection *selection);

struct gap {
    int64_t begin, end;
    uint32_t thread; /* whose own events are missing, if `cpu` is NO_CPU */
    uint32_t lost;   /* events, or 0 if unknown */
    uint16_t cpu;
    enum gap_cause cause;
};

/* Those that touch the selection's window, cut to it. */
GArray *landmarks_gaps(const struct capture *capture, const struct selection *selection);

/* The function or row that an EVENT_SAMPLE counts for. */
static inline uint32_t sample_function(const struct capture *capture, const struct event *event)
{
    if (event->thread != NO_INDEX && capture_thread_at(capture, event->thread)->foreign)
        return symbols_row(capture->symbols, PROGRAM_MODULE, "<other processes>");
    return event->place == NO_INDEX
               ? symbols_row(capture->symbols, PROGRAM_MODULE, "<unplaced>")
               : symbols_find_sampled(capture, capture_place_at(capture, event->place));
}

#endif
