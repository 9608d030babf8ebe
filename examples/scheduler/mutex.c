#include "waiting.h"

void mutex_init(struct mutex *mutex, const char *name, bool inherits)
{
    *mutex = (struct mutex){.inherits = inherits};
    rtgprof_object_name(mutex, name);
}

void mutex_lock(struct mutex *mutex)
{
    uint32_t lock = board_lock();
    struct thread *self = thread_current();
    if (mutex->holder) {
        rtgprof_mutex_wait(mutex, mutex->holder->profiled, __builtin_return_address(0));
        self->wanted = mutex;
        update_priority(mutex->holder);
        wait_for(mutex, false, 0, lock);
    }
    mutex->holder = self;
    rtgprof_mutex_take(mutex);
    board_unlock(lock);
}

void mutex_unlock(struct mutex *mutex)
{
    uint32_t lock = board_lock();
    rtgprof_mutex_give(mutex);
    mutex->holder = wake_one(mutex);
    update_priority(thread_current());
    board_unlock(lock);
}
