/* Apart from qprofiler.c, so that only a program that asks for backtraces needs the unwinder. */
#include <unwind.h>

#include "../../compat/qprofiler.h"
#include "port.h"

struct walk {
    void **sites;
    int capacity;
    int count; /* -1 in our own frame */
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
    struct walk *walk = context;
    void *site = (void *)_Unwind_GetIP(frame);
    if (!site || walk->count == walk->capacity)
        return _URC_END_OF_STACK;
    if (walk->count >= 0)
        walk->sites[walk->count] = site;
    walk->count++;
    return _URC_NO_REASON;
}

__attribute__((noinline)) int qprofiler_backtrace_self(void **sites, int capacity, int options)
{
    (void)options;
    if (!sites || capacity < 0 || !rtgprof_qprofiler_backtraces())
        return -1;
    struct walk walk = {sites, capacity, -1};
    _Unwind_Backtrace(add_frame, &walk);
    return walk.count;
}
