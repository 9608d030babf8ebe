/* The ThreadX port, called as the kernel calls it. */
#include <tx_api.h>

#include "journal.h"
#include "target/core/state.h"

#define PENDSV 14

void _tx_execution_thread_enter(void);
void _tx_execution_thread_exit(void);

TX_THREAD *_tx_thread_current_ptr, *_tx_thread_execute_ptr;
unsigned pretend_interrupt = RTGPROF_NO_INTERRUPT;

static void run(TX_THREAD *thread, char *name)
{
    *thread = (TX_THREAD){.tx_thread_name = name, .tx_thread_priority = 9};
    TX_THREAD_STATE_CHANGE(thread, TX_READY)
    _tx_thread_current_ptr = thread;
    journal_take();
}

static TX_THREAD a, b;

TEST(idling_is_a_thread_of_its_own_and_a_plain_switch_skips_it)
{
    a = (TX_THREAD){.tx_thread_name = "a", .tx_thread_priority = 5};
    TX_THREAD_STATE_CHANGE(&a, TX_READY)
    _tx_thread_current_ptr = _tx_thread_execute_ptr = &a;
    pretend_interrupt = PENDSV;
    _tx_execution_thread_exit();
    _tx_execution_thread_enter();
    EXPECT_HOOKS("create(a,-5) ready(a) switch(a)");
    _tx_thread_execute_ptr = NULL;
    _tx_execution_thread_exit();
    _tx_execution_thread_exit();
    EXPECT_HOOKS("create(idle,-32) idle(idle) switch(idle) switch(idle)");
    CU_ASSERT_EQUAL(rtgprof_live.idle_exception, PENDSV);
    pretend_interrupt = RTGPROF_NO_INTERRUPT;
}

TEST(inheritance_changes_the_priority_and_ends_no_wait)
{
    run(&b, "b");
    run(&a, "a");
    TX_MUTEX mutex = {.tx_mutex_name = "bus", .tx_mutex_owner = &b};
    a.tx_thread_suspend_control_block = &mutex;
    TX_THREAD_STATE_CHANGE(&b, TX_PRIORITY_CHANGE)
    b.tx_thread_priority = 2;
    TX_THREAD_STATE_CHANGE(&b, TX_READY)
    TX_THREAD_STATE_CHANGE(&a, TX_MUTEX_SUSP)
    TX_THREAD_STATE_CHANGE(&a, TX_READY)
    EXPECT_HOOKS("priority(b,-2) name(bus) mutex_wait(b) ready(a)");
}

TEST(a_queue_is_named_once_and_a_full_one_blocks_senders)
{
    run(&a, "a");
    TX_QUEUE queue = {.tx_queue_name = "mail"};
    a.tx_thread_suspend_control_block = &queue;
    TX_THREAD_STATE_CHANGE(&a, TX_QUEUE_SUSP)
    queue.tx_queue_enqueued = 4;
    TX_THREAD_STATE_CHANGE(&a, TX_QUEUE_SUSP)
    TX_THREAD_STATE_CHANGE(&a, TX_SLEEP)
    EXPECT_HOOKS("name(mail) block(receive,object) block(send,object) block(sleep)");
}

TEST(suspension_by_another_thread_or_a_handler_is_not_a_wait)
{
    run(&b, "b");
    run(&a, "a");
    TX_THREAD_STATE_CHANGE(&b, TX_SUSPENDED)
    pretend_interrupt = 20;
    _tx_execution_isr_enter();
    TX_THREAD_STATE_CHANGE(&a, TX_SUSPENDED)
    _tx_execution_isr_exit();
    pretend_interrupt = RTGPROF_NO_INTERRUPT;
    EXPECT_HOOKS("suspend(b) enter(20) suspend(a) leave");
}

TEST(a_thread_exits_once_and_is_new_after_a_reset)
{
    run(&a, "a");
    TX_THREAD_STATE_CHANGE(&a, TX_COMPLETED)
    TX_THREAD_STATE_CHANGE(&a, TX_COMPLETED)
    TX_THREAD_STATE_CHANGE(&a, TX_READY)
    EXPECT_HOOKS("exit(a) create(a,-9) ready(a)");
}
