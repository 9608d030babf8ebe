/* ThreadX's execution hooks say who runs, and TX_THREAD_STATE_CHANGE who waits for what. */
#include <tx_api.h>

#include "../../core/porting.h"

#ifndef RTGPROF_THREADX_H
#error "Include <rtgprof/threadx.h> in tx_user.h, and define TX_INCLUDE_USER_DEFINE_FILE"
#endif
#ifdef TX_THREAD_SMP_MAX_CORES
#error "rtgprof does not support ThreadX SMP"
#endif

/* The Execution Profile Kit defines the same hooks. The linker's --wrap lets both have them. */
#ifdef RTGPROF_THREADX_KEEP_KIT
#define HOOK(name) __wrap__tx_execution_##name
#define KIT(name) __real__tx_execution_##name()
void KIT(thread_enter), KIT(thread_exit), KIT(isr_enter), KIT(isr_exit);
#else
#define HOOK(name) _tx_execution_##name
#define KIT(name) (void)0
void HOOK(initialize)(void);
RTGPROF_UNPROFILED void HOOK(initialize)(void)
{
}
#endif

/* `used`, since only assembler calls some of them. */
#define DEFINE_HOOK(name)  \
    void HOOK(name)(void); \
    __attribute__((used)) RTGPROF_UNPROFILED void HOOK(name)(void)

/* The member's name tells the remedy when a project's own extension lacks it. */
#define OURS(thread) (&(thread)->rtgprof_add_to_TX_THREAD_USER_EXTENSION)

extern TX_THREAD *_tx_thread_current_ptr, *_tx_thread_execute_ptr;

RTGPROF_UNPROFILED static rtgprof_thread meet(TX_THREAD *thread)
{
    struct rtgprof_threadx *ours = OURS(thread);
    ours->priority = (unsigned short)thread->tx_thread_priority;
    ours->number = (unsigned short)rtgprof_thread_create((uintptr_t)thread, thread->tx_thread_name,
                                                         -(int)ours->priority);
    return ours->number;
}

RTGPROF_INLINE rtgprof_thread number_of(TX_THREAD *thread)
{
    return OURS(thread)->number ? OURS(thread)->number : meet(thread);
}

/* Mutexes, semaphores, queues, event flags and pools all keep their names in the same place. */
RTGPROF_UNPROFILED static const void *awaited_object(TX_THREAD *thread)
{
    const char *object = thread->tx_thread_suspend_control_block;
    if (object != OURS(thread)->named) {
        const char *name = *(CHAR *const *)(object + offsetof(TX_MUTEX, tx_mutex_name));
        if (name)
            rtgprof_object_name(object, name);
        OURS(thread)->named = object;
    }
    return object;
}

RTGPROF_UNPROFILED static void report_wait(TX_THREAD *thread, unsigned state)
{
    switch (state) {
    case TX_SUSPENDED:
        rtgprof_thread_block(RTGPROF_WAIT_SUSPENDED, NULL, NULL);
        break;
    case TX_SLEEP:
        rtgprof_thread_block(RTGPROF_WAIT_SLEEP, NULL, NULL);
        break;
    case TX_MUTEX_SUSP: {
        const TX_MUTEX *mutex = awaited_object(thread);
        TX_THREAD *holder = mutex->tx_mutex_owner;
        rtgprof_mutex_wait(mutex, holder ? OURS(holder)->number : RTGPROF_NO_THREAD, NULL);
        break;
    }
    case TX_QUEUE_SUSP: {
        const TX_QUEUE *queue = awaited_object(thread);
        rtgprof_thread_block(queue->tx_queue_enqueued ? RTGPROF_WAIT_SEND : RTGPROF_WAIT_RECEIVE,
                             queue, NULL);
        break;
    }
    case TX_SEMAPHORE_SUSP:
    case TX_BLOCK_MEMORY:
    case TX_BYTE_MEMORY:
        rtgprof_thread_block(RTGPROF_WAIT_SEMAPHORE, awaited_object(thread), NULL);
        break;
    case TX_EVENT_FLAG:
        rtgprof_thread_block(RTGPROF_WAIT_SIGNAL, awaited_object(thread), NULL);
        break;
    default: /* drivers, FileX and NetX, whose control blocks are their own affair */
        rtgprof_thread_block(RTGPROF_WAIT_IO, thread->tx_thread_suspend_control_block, NULL);
    }
}

/* ThreadX changes a ready thread's priority by suspending and resuming it, which ends no wait. */
RTGPROF_UNPROFILED static void report_ready(TX_THREAD *thread)
{
    struct rtgprof_threadx *ours = OURS(thread);
    bool waited = ours->waiting || !ours->number;
    rtgprof_thread number = number_of(thread);
    if (ours->priority != thread->tx_thread_priority) {
        ours->priority = (unsigned short)thread->tx_thread_priority;
        rtgprof_thread_priority(number, -(int)ours->priority);
    }
    if (waited)
        rtgprof_thread_ready(number);
    ours->waiting = false;
}

RTGPROF_UNPROFILED void rtgprof_threadx_state(TX_THREAD *thread, unsigned state)
{
    struct rtgprof_threadx *ours = OURS(thread);
    if (state == TX_READY) {
        report_ready(thread);
    } else if (state == TX_COMPLETED || state == TX_TERMINATED) {
        if (ours->number)
            rtgprof_thread_exit(ours->number);
        ours->number = RTGPROF_NO_THREAD;
    } else if (state != TX_PRIORITY_CHANGE) {
        ours->waiting = true;
        if (thread == _tx_thread_current_ptr && rtgprof_active_interrupt() == RTGPROF_NO_INTERRUPT)
            report_wait(thread, state);
        else
            rtgprof_thread_suspend(number_of(thread));
    }
}

DEFINE_HOOK(thread_enter)
{
    rtgprof_thread_switch(number_of(_tx_thread_current_ptr));
    KIT(thread_enter);
}

/* ThreadX has no idle thread: it waits inside its scheduler. */
DEFINE_HOOK(thread_exit)
{
    static rtgprof_thread idle;
    KIT(thread_exit);
    if (_tx_thread_execute_ptr)
        return;
    if (!idle) {
        idle = rtgprof_idle_create(0, "idle", -TX_MAX_PRIORITIES);
        rtgprof_set_idle_exception(rtgprof_active_interrupt());
    }
    rtgprof_thread_switch(idle);
}

DEFINE_HOOK(isr_enter)
{
    unsigned number = rtgprof_active_interrupt();
    rtgprof_interrupt_enter(number == RTGPROF_NO_INTERRUPT ? 0 : number);
    KIT(isr_enter);
}

DEFINE_HOOK(isr_exit)
{
    KIT(isr_exit);
    rtgprof_interrupt_exit();
}
