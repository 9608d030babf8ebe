/* Hooks for mutexes and messages, and their names. */
#include "ring.h"

RTGPROF_UNPROFILED void rtgprof_mutex_wait(const void *mutex, rtgprof_thread holder,
                                           const void *site)
{
    rtgprof_record(rtgprof_event(RTGPROF_EVENT_MUTEX_WAIT, holder), (uintptr_t)mutex,
                   (uintptr_t)site, PROFILE_WAITS | PROFILE_MUTEXES);
}

RTGPROF_UNPROFILED void rtgprof_mutex_take(const void *mutex)
{
    rtgprof_record(RTGPROF_EVENT_MUTEX_TAKE, (uintptr_t)mutex, 0, PROFILE_MUTEXES);
}

RTGPROF_UNPROFILED void rtgprof_mutex_give(const void *mutex)
{
    rtgprof_record(RTGPROF_EVENT_MUTEX_GIVE, (uintptr_t)mutex, 0, PROFILE_MUTEXES);
}

RTGPROF_SHARED void record_message(const void *channel, rtgprof_thread peer,
                                   enum rtgprof_event_type type)
{
    rtgprof_record(rtgprof_event(type, peer), (uintptr_t)channel, 0, PROFILE_MESSAGES);
}

RTGPROF_UNPROFILED void rtgprof_message_send(const void *channel, rtgprof_thread peer)
{
    record_message(channel, peer, RTGPROF_EVENT_SEND);
}

RTGPROF_UNPROFILED void rtgprof_message_receive(const void *channel, rtgprof_thread peer)
{
    record_message(channel, peer, RTGPROF_EVENT_RECEIVE);
}

RTGPROF_UNPROFILED void rtgprof_message_reply(const void *channel, rtgprof_thread peer)
{
    record_message(channel, peer, RTGPROF_EVENT_REPLY);
}

/* With the table full, reports show the object's address. */
RTGPROF_UNPROFILED void rtgprof_object_name(const void *object, const char *name)
{
    for (struct rtgprof_object *entry = rtgprof.objects; entry < rtgprof.objects + RTGPROF_OBJECTS;
         entry++) {
        rtgprof_guard guard = rtgprof_mask();
        bool ours = RTGPROF_LOAD(entry->address) == (uintptr_t)object ||
                    RTGPROF_REPLACE(entry->address, 0, (uintptr_t)object);
        rtgprof_unmask(guard);
        if (ours) {
            rtgprof_copy_name(entry->name, name);
            return;
        }
    }
}
