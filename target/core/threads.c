/* The table of threads. An entry outlasts its thread, until a reset. */
#include "schedule.h"

#define FLAGS_MASK ((1U << RTGPROF_PRIORITY_SHIFT) - 1)

RTGPROF_SHARED void change_flags(rtgprof_thread thread, uint32_t kept, uint32_t added)
{
    if (thread <= RTGPROF_OTHER_THREADS)
        return;
    uint32_t *flags = &rtgprof.threads[thread].flags;
    rtgprof_guard guard = rtgprof_mask();
    uint32_t old;
    do
        old = RTGPROF_LOAD(*flags);
    while (!RTGPROF_REPLACE(*flags, old, (old & kept) | added));
    rtgprof_unmask(guard);
}

RTGPROF_UNPROFILED rtgprof_thread rtgprof_thread_create(uintptr_t id, const char *name,
                                                        int priority)
{
    uint32_t flags = RTGPROF_THREAD_USED | (uint32_t)priority << RTGPROF_PRIORITY_SHIFT;
    for (rtgprof_thread thread = RTGPROF_OTHER_THREADS + 1; thread < RTGPROF_THREAD_SLOTS;
         thread++) {
        struct rtgprof_thread_record *record = RTGPROF_NEAR(&rtgprof.threads[thread]);
        rtgprof_guard guard = rtgprof_mask();
        bool ours = !RTGPROF_LOAD(record->flags) && RTGPROF_REPLACE(record->flags, 0, flags);
        rtgprof_unmask(guard);
        if (ours) {
            RTGPROF_STORE(record->id, id);
            rtgprof_copy_name(record->name, name);
            rtgprof_record_thread(thread, 0, RTGPROF_EVENT_THREAD_CREATE);
            return thread;
        }
    }
    rtgprof_count_loss(&rtgprof.losses.threads, 1);
    return RTGPROF_OTHER_THREADS;
}

RTGPROF_UNPROFILED void rtgprof_thread_name(rtgprof_thread thread, const char *name)
{
    rtgprof_copy_name(rtgprof.threads[thread].name, name);
}

RTGPROF_UNPROFILED void rtgprof_thread_priority(rtgprof_thread thread, int priority)
{
    rtgprof_record_thread(thread, (uintptr_t)priority, RTGPROF_EVENT_PRIORITY);
    change_flags(thread, FLAGS_MASK, (uint32_t)priority << RTGPROF_PRIORITY_SHIFT);
}

RTGPROF_UNPROFILED void rtgprof_thread_idle(rtgprof_thread thread)
{
    change_flags(thread, UINT32_MAX, RTGPROF_THREAD_IDLE);
}

RTGPROF_UNPROFILED void rtgprof_thread_exit(rtgprof_thread thread)
{
    rtgprof_record_thread(thread, 0, RTGPROF_EVENT_THREAD_EXIT);
    change_flags(thread, UINT32_MAX, RTGPROF_THREAD_EXITED);
}
