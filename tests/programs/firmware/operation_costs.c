/*
 * Instructions in 1000 whole operations of a kernel, under -icount shift=7. It runs with and
 * without the profiler, and the difference is the profiler's. No tick or sample comes unless it is
 * measured.
 */
#include "scheduler.h"
#include "work.h"

#define INSTRUCTIONS_PER_SECOND (1000000000 / 128)
#define TIMES 4000
/* Enough of any operation to fill the ring, so that what is measured includes overwriting it. */
#define WARM_UP_TIMES 4000
#define SPIN_INSTRUCTIONS 16000000
#define HANDLER_PERIOD_US 500
#define SAMPLE_INTERVAL_US 1000
#define TAIL_FUNCTIONS 1000
#define TAIL_FUNCTION_BYTES 32 /* 16 instructions of two bytes */
#define TAIL_ROUNDS 650        /* about ten seconds */

enum priority {
    DRIVER = 2,
    WOKEN,
};

static struct queue queue;
static struct mutex mutex;
static struct semaphore semaphore;
static volatile uint32_t received, handled;
static volatile bool yielding;
static uint32_t clock_hz;

SEPARATE static uint32_t instructions_in(void (*repeat)(int times), int times)
{
    uint32_t start = rtgprof_clock();
    repeat(times);
    return (uint32_t)((uint64_t)(uint32_t)(rtgprof_clock() - start) * INSTRUCTIONS_PER_SECOND /
                      clock_hz);
}

static void report(const char *name, uint32_t instructions, uint32_t operations)
{
    CHECK(operations > 0);
    board_print_value(name, (uint32_t)((uint64_t)instructions * 1000 / operations));
}

/*
 * Operations that a thread starts.
 */

static void yield_back(void)
{
    while (yielding)
        thread_yield();
}

static void receive_for_ever(void)
{
    for (uintptr_t item; queue_receive(&queue, &item, FOREVER);)
        received++;
}

static void switches(int times)
{
    for (; times > 0; times -= 2)
        thread_yield();
}

static void sends(int times)
{
    received = 0;
    for (int turn = 0; turn < times; turn++)
        queue_send(&queue, 0, FOREVER);
    CHECK(received == (uint32_t)times);
}

static void locks(int times)
{
    while (times--) {
        mutex_lock(&mutex);
        mutex_unlock(&mutex);
    }
}

static void logs(int times)
{
    while (times--) {
        profile_logf("adc %d = %d", 3, times);
        __asm__ volatile("" : : "r"(times) : "memory"); /* keeps the loop when it is empty */
    }
}

/* What so many more turns cost, which leaves out the cost of starting. */
static void measure_repeated(const char *name, void (*repeat)(int times))
{
    repeat(WARM_UP_TIMES);
    uint32_t once = instructions_in(repeat, TIMES);
    report(name, instructions_in(repeat, 2 * TIMES) - once, TIMES);
}

/*
 * Operations that an interrupt starts: their cost is how much longer some fixed work takes.
 */

static void spin(int instructions)
{
    spend((uint32_t)instructions);
}

static void count(void)
{
    handled++;
}

static void give(void)
{
    semaphore_give(&semaphore);
}

static void take_for_ever(void)
{
    while (semaphore_take(&semaphore, FOREVER))
        handled++;
}

static uint32_t times_handled(void)
{
    return handled;
}

static void measure_interrupts(const char *name, uint32_t (*so_far)(void))
{
    spin(SPIN_INSTRUCTIONS);
    /* Starting just after one keeps the count from being one out. */
    uint32_t first = so_far() + 1;
    while (so_far() != first)
        continue;
    uint32_t instructions = instructions_in(spin, SPIN_INSTRUCTIONS);
    report(name, instructions - SPIN_INSTRUCTIONS, so_far() - first);
}

static void measure_handler(const char *name, void (*handler)(void))
{
    board_timer_start(BOARD_URGENT_TIMER, HANDLER_PERIOD_US, handler);
    measure_interrupts(name, times_handled);
    board_timer_stop(BOARD_URGENT_TIMER);
}

/*
 * A long tail: 1000 functions, of which the nth hottest has 1/n of the time of the hottest.
 */

#ifdef __riscv
#define TAIL_LOOP "addi a0, a0, -1\n bnez a0, 0b\n ret\n"
#else
#define TAIL_LOOP ".syntax unified\n subs r0, #1\n bne 0b\n bx lr\n"
#endif

__attribute__((naked, aligned(TAIL_FUNCTION_BYTES))) static void tail(void)
{
    __asm__ volatile(".rept " EXPANDED_TEXT(TAIL_FUNCTIONS) "\n0:\n" //
                                                            ".rept 13\n nop\n .endr\n" TAIL_LOOP
                                                            ".endr");
}

static void run_tail(int rounds)
{
    while (rounds--) {
        for (unsigned rank = 1; rank <= TAIL_FUNCTIONS; rank++) {
            unsigned scattered = rank * 389 % TAIL_FUNCTIONS;
            uintptr_t function = (uintptr_t)tail + scattered * TAIL_FUNCTION_BYTES;
            ((void (*)(unsigned passes))function)(TAIL_FUNCTIONS / rank);
        }
    }
}

static void measure_samples(void)
{
    uint32_t undisturbed = instructions_in(run_tail, TAIL_ROUNDS);
    CHECK(profile_on(_stext, _etext, 4, SAMPLE_INTERVAL_US) == 0);
    uint32_t sampled = instructions_in(run_tail, TAIL_ROUNDS);
    uint32_t samples = sampled / (INSTRUCTIONS_PER_SECOND / (1000000 / SAMPLE_INTERVAL_US));
    report("sample", sampled > undisturbed ? sampled - undisturbed : 0, samples);
}

static void start(const char *name, int priority, void (*entry)(void))
{
    static struct thread threads[4];
    static STACK(stacks[4], 640);
    static unsigned used;
    unsigned next = used++;
    thread_create(&threads[next], name, priority, entry, stacks[next], sizeof stacks[next]);
}

static void measure(void)
{
    measure_interrupts("tick", scheduler_ticks);
    board_timer_stop(BOARD_TICK_TIMER);
    measure_handler("handler_empty", count);
    measure_handler("handler_wakes", give);
    measure_repeated("send", sends);
    measure_repeated("mutex", locks);
    measure_repeated("log", logs);

    yielding = true;
    start("yielder", DRIVER, yield_back);
    measure_repeated("switch", switches);
    yielding = false;
    thread_yield();

    measure_samples();
    profile_off();
    measure_repeated("send_off", sends);
    board_exit(0);
}

int main(void)
{
    static uintptr_t item;
    clock_hz = rtgprof_clock_start();
    CHECK(profile_on(_stext, _etext, 4, SAMPLE_INTERVAL_US) == 0);
    rtgprof_timer_stop();
    queue_init(&queue, "queue", &item, 1);
    mutex_init(&mutex, "mutex", true);
    semaphore_init(&semaphore, "semaphore", 0);
    start("receiver", WOKEN, receive_for_ever);
    start("taker", WOKEN, take_for_ever);
    start("driver", DRIVER, measure);
    scheduler_start();
}
