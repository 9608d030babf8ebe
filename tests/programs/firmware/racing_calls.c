/* A main loop and two nested handlers insert and count the same arcs. Built with -pg, and run at
 * 128 ns an instruction so that interrupts fall everywhere in mcount. */
#include "../../../target/core/control.h"
#include "tables.h"
#include "work.h"

#define LEAVES 40
#define ROUNDS 1500
#define CONTEXTS 3

#define TEN(macro, tens)                                                                      \
    macro(tens##0) macro(tens##1) macro(tens##2) macro(tens##3) macro(tens##4) macro(tens##5) \
        macro(tens##6) macro(tens##7) macro(tens##8) macro(tens##9)
#define FORTY(macro) TEN(macro, 1) TEN(macro, 2) TEN(macro, 3) TEN(macro, 4)
#define DEFINE_LEAF(number)                  \
    SEPARATE static void leaf_##number(void) \
    {                                        \
        __asm__ volatile("");                \
    }
#define NAME_LEAF(number) leaf_##number,

FORTY(DEFINE_LEAF)
static void (*const leaves[LEAVES])(void) = {FORTY(NAME_LEAF)};

static uint32_t made[CONTEXTS][LEAVES];
static volatile unsigned current, nested;
static volatile bool in_tick, clearing;

SEPARATE RTGPROF_UNPROFILED static void call_leaf(unsigned context, unsigned leaf)
{
    leaves[leaf]();
    made[context][leaf]++;
}

RTGPROF_UNPROFILED static void tick(void)
{
    in_tick = true;
    for (unsigned ahead = 0; ahead < 3; ahead++)
        call_leaf(1, (current + ahead) % LEAVES);
    in_tick = false;
}

/* rtgprof_clear_counts() would also clear the samples, and leave little time for calls. */
RTGPROF_UNPROFILED static void clear_arcs(void)
{
    rtgprof_add_clearing(RTGPROF_CLEARING_COUNTS);
    for (uint32_t page = 0; page < RTGPROF_PAGES; page++) {
        if (rtgprof_owner(page) == RTGPROF_SECTION_ARCS ||
            rtgprof_owner(page) == RTGPROF_OWNER_HEADS)
            rtgprof_clear(&rtgprof.pages[page], RTGPROF_BLOCK_BYTES);
    }
    rtgprof_add_clearing(-RTGPROF_CLEARING_COUNTS);
}

/* Its clearing stands for a more urgent thread that calls profile_reset(). */
RTGPROF_UNPROFILED static void urgent(void)
{
    nested += in_tick;
    if (clearing)
        clear_arcs();
    for (unsigned ahead = 0; ahead < 3 && !clearing; ahead++)
        call_leaf(2, (current + ahead) % LEAVES);
}

RTGPROF_UNPROFILED static uint32_t calls_made(unsigned leaf)
{
    return made[0][leaf] + made[1][leaf] + made[2][leaf];
}

/* Each leaf's own mcount call is within a few instructions of its start. */
RTGPROF_UNPROFILED static unsigned leaf_at(uintptr_t callee)
{
    unsigned nearest = 0;
    for (unsigned leaf = 1; leaf < LEAVES; leaf++) {
        if (callee - 2 - (uintptr_t)leaves[leaf] < callee - 2 - (uintptr_t)leaves[nearest])
            nearest = leaf;
    }
    return nearest;
}

RTGPROF_UNPROFILED static void check_table(void)
{
    uint32_t counted[LEAVES] = {0};
    FOR_EACH_ARC (arc) {
        CHECK(!arc->caller == !arc->callee && (arc->caller || !arc->count));
        if (arc->count)
            counted[leaf_at(arc->callee)] += arc->count;
    }
    for (unsigned leaf = 0; leaf < LEAVES; leaf++)
        CHECK(clearing ? counted[leaf] <= calls_made(leaf) : counted[leaf] == calls_made(leaf));
    CHECK(rtgprof.losses.calls == 0);
}

/* Returns with board_lock() held. The pause moves the interrupts to other instructions. */
RTGPROF_UNPROFILED static void race(unsigned round, uint32_t lock)
{
    clear_arcs();
    __builtin_memset(made, 0, sizeof made);
    board_unlock(lock);
    spend(2 + 2 * (round % 251));
    for (current = 0; current < LEAVES; current++)
        call_leaf(0, current);
    board_lock();
    check_table();
}

RTGPROF_UNPROFILED int main(void)
{
    CHECK(profile_on(_stext, _etext, 4, 1000) == 0);
    profile_trace_stop();
    uint32_t lock = board_lock();
    clearing = board_has_argument("clearing");
    board_timer_start(BOARD_TICK_TIMER, clearing ? 100003 : 307, tick);
    board_timer_start(BOARD_URGENT_TIMER, clearing ? 613 : 199, urgent);
    for (unsigned round = 0; round < ROUNDS; round++)
        race(round, lock);
    board_print_value("nested", nested);
    board_print_value("leaf_10", calls_made(0));
    save_and_exit();
}
