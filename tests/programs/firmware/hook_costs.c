/* Instructions in 1000 traced calls and jobs, and the stack that each hook needs. */
#include "stopwatch.h"

/* Long enough to take in many changes of ring block. */
#define THOUSANDS 16
#define TIMES (THOUSANDS * 1000)
#define PAINT 0xa5c3e187U
#define STACK_WORDS 256

/* Defines a function that repeats a statement, in which `turn` counts down. */
#define REPEATER(name, statement)                \
    SEPARATE static void name(int turn)          \
    {                                            \
        do {                                     \
            statement;                           \
            __asm__ volatile("" : : : "memory"); \
        } while (--turn);                        \
    }

void empty_plain(void);
void empty_counted(void);
void empty_traced(void);

static const char object;
static _Alignas(8) uint32_t handler_stack[STACK_WORDS];

/* As a kernel would have it: in a control block, to be loaded. */
static struct {
    volatile rtgprof_thread thread;
} first, second;

RTGPROF_INLINE void raise_sample(void)
{
    NVIC_PEND = 1U << DUAL_TIMER_IRQ;
    __asm__ volatile("isb");
}

RTGPROF_INLINE void live_once(void)
{
    rtgprof_thread thread = rtgprof_thread_create(3, "brief", 1);
    rtgprof_thread_priority(thread, 2);
    rtgprof_thread_suspend(thread);
    rtgprof_thread_exit(thread);
}

REPEATER(nothing, (void)0)
REPEATER(samples, raise_sample())
REPEATER(switch_pairs, (rtgprof_thread_switch(first.thread), rtgprof_thread_switch(second.thread)))
REPEATER(readies, rtgprof_thread_ready(first.thread))
REPEATER(blocks, rtgprof_thread_block(RTGPROF_WAIT_RECEIVE, &object, _stext))
REPEATER(interrupts, (rtgprof_interrupt_enter(20), rtgprof_interrupt_exit()))
REPEATER(mutexes, (rtgprof_mutex_take(&object), rtgprof_mutex_give(&object)))
REPEATER(messages, (rtgprof_message_send(&object, 0), rtgprof_message_receive(&object, 0)))
REPEATER(lives, live_once())
REPEATER(controls, (profile_reset(), profile_pause(), profile_resume()))
REPEATER(jobs, (profile_job_begin("job", 1000), profile_job_end()))
REPEATER(logs, profile_logf("turn %d", turn))
REPEATER(plain_calls, empty_plain())
REPEATER(counted_calls, empty_counted())
REPEATER(traced_calls, empty_traced())

RTGPROF_INLINE uint32_t painted_words(const volatile uint32_t *bottom)
{
    uint32_t words = 0;
    while (words < STACK_WORDS && bottom[words] == PAINT)
        words++;
    return words;
}

SEPARATE static uint32_t stack_of(void (*repeat)(int))
{
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= STACK_WORDS; i++)
        top[-i] = PAINT;
    repeat(1000);
    return 4 * (STACK_WORDS - painted_words(top - STACK_WORDS));
}

static uint32_t added_cost(void (*with)(int), void (*without)(int))
{
    return (cost_of(with, TIMES) - cost_of(without, TIMES)) / THOUSANDS;
}

/* With a missed deadline on record, changing blocks takes its deepest path. */
static void measure_stacks(void)
{
    for (int i = 0; i < STACK_WORDS; i++)
        handler_stack[i] = PAINT;
    profile_reset();
    profile_job_begin("missed", 1);
    profile_job_end();
    nvic_enable(DUAL_TIMER_IRQ, SAMPLER_PRIORITY);
    samples(1000);
    board_print_value("stack_sample", 4 * (STACK_WORDS - painted_words(handler_stack)));

    uint32_t loop = stack_of(plain_calls);
    board_print_value("stack_call", stack_of(counted_calls) - loop);
    board_print_value("stack_function", stack_of(traced_calls) - loop);
    board_print_value("stack_switch", stack_of(switch_pairs) - loop);
    board_print_value("stack_ready", stack_of(readies) - loop);
    board_print_value("stack_block", stack_of(blocks) - loop);
    board_print_value("stack_interrupt", stack_of(interrupts) - loop);
    board_print_value("stack_mutex", stack_of(mutexes) - loop);
    board_print_value("stack_message", stack_of(messages) - loop);
    board_print_value("stack_thread", stack_of(lives) - loop);
    board_print_value("stack_job", stack_of(jobs) - loop);
    board_print_value("stack_log", stack_of(logs) - loop);
    board_print_value("stack_control", stack_of(controls) - loop);
}

int main(void)
{
    /* Go on as a thread does, on the process stack. */
    __asm__ volatile("mov r0, sp\n msr psp, r0\n msr control, %0\n isb\n msr msp, %1"
                     :
                     : "r"(2), "r"(handler_stack + STACK_WORDS)
                     : "r0", "memory");
    first.thread = rtgprof_thread_create(1, "first", 1);
    second.thread = rtgprof_thread_create(2, "second", 2);
    start_without_timer();
    board_print_value("function_pair", added_cost(traced_calls, plain_calls));
    board_print_value("job_pair", added_cost(jobs, nothing));
    measure_stacks();
    return 0;
}
