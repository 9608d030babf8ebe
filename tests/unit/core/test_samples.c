#include <math.h>

#include "analyse/profile/profile.h"
#include "machine.h"
#include "model/symbols_table.h"

#define FUNCTION_BYTES 204 /* not a power of two, so that records straddle functions */
#define FUNCTIONS (CODE_BYTES / FUNCTION_BYTES)
#define HOT 10

/* The functions are numbered from 0, in order of address. */
static void add_functions(struct capture *capture)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct code_symbol));
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        struct code_symbol symbol = {.name = "function",
                                     .address = CODE((uintptr_t)i * FUNCTION_BYTES),
                                     .size = FUNCTION_BYTES,
                                     .section_end = CODE(CODE_BYTES),
                                     .ordinal = i,
                                     .typed = true};
        g_array_append_val(candidates, symbol);
    }
    struct symbol_table *table = symbols_add_table(capture->symbols, PROGRAM_MODULE);
    table->address_mask = UINT64_MAX;
    symbols_place(capture->symbols, PROGRAM_MODULE, table, candidates);
}

/* Ten hot functions, each `hot_bytes` of busy code, over a tail that takes 40% of the time. The
 * hottest starts only when two thirds of the run are over. Returns the worst error in points. */
static double worst_error(guint32 seed, unsigned samples, unsigned hot_bytes, unsigned threads)
{
    static const unsigned percent[HOT] = {0, 12, 10, 8, 7, 6, 5, 5, 4, 3};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    double truth[FUNCTIONS + 1] = {0};
    unsigned hot[HOT];
    machine_boot();
    for (unsigned i = 0; i < HOT; i++)
        hot[i] = g_rand_int_range(random, 0, FUNCTIONS);
    rtgprof_thread slots[8];
    for (unsigned i = 0; i < threads; i++)
        slots[i] = rtgprof_thread_create(i, NULL, 0);
    for (unsigned i = 0; i < samples; i++) {
        int roll = g_rand_int_range(random, 0, 100);
        unsigned rank = 0;
        if (i < samples / 3 * 2 || g_rand_int_range(random, 0, 3))
            while (rank < HOT && (roll -= (int)percent[rank]) >= 0)
                rank++;
        unsigned function =
            rank < HOT ? hot[rank] : (unsigned)g_rand_int_range(random, 0, FUNCTIONS);
        rtgprof_thread_switch(slots[function % threads]);
        machine_sample(CODE(function * FUNCTION_BYTES) +
                       g_rand_int_range(random, 0, rank < HOT ? (int)hot_bytes : FUNCTION_BYTES));
        truth[function] += 1.0 / samples;
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(count_samples(capture), samples);
    CU_ASSERT_EQUAL(capture->lost.samples, 0);
    add_functions(capture);
    g_autoptr(Profile) profile = profile_gather(capture, &SELECT_ALL, FUNCTION_AND_CALLER, NULL);
    double worst = 0;
    for (unsigned i = 0; i < HOT; i++) {
        double share = profile_cost(profile, hot[i])->samples / samples;
        worst = fmax(worst, 100 * fabs(share - truth[hot[i]]));
    }
    CU_ASSERT(worst < 2);
    return worst;
}

/* Code that turns hot late has to win its records by chance, and now and then takes long to. */
TEST(the_ten_hottest_are_nearly_always_within_a_point_over_a_flat_tail)
{
    unsigned beyond = 0;
    for (guint32 seed = 1; seed <= 16; seed++)
        beyond += (worst_error(seed, 20000, 32, 1) >= 1) + (worst_error(seed, 20000, 64, 4) >= 1) +
                  (worst_error(seed, 20000, 128, 8) >= 1);
    CU_ASSERT(beyond <= 6);
}

TEST(many_threads_in_one_loop_are_counted_exactly_while_there_is_room)
{
    enum {
        THREADS = 20,
        PLACES = 4,
        ROUNDS = 100
    };
    rtgprof_thread threads[THREADS];
    machine_boot();
    for (int i = 0; i < THREADS; i++)
        threads[i] = rtgprof_thread_create(i, NULL, 0);
    for (int i = 0; i < THREADS * PLACES * ROUNDS; i++) {
        rtgprof_thread_switch(threads[i % THREADS]);
        machine_sample(CODE(i / THREADS % PLACES * 2));
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(capture->bins->len, THREADS * PLACES);
    for (guint i = 0; i < capture->bins->len; i++) {
        const struct sample_bin *bin = &g_array_index(capture->bins, struct sample_bin, i);
        CU_ASSERT(bin->count == ROUNDS && !bin->borrowed && !bin->shared);
    }
}

TEST(no_address_is_made_up_or_given_to_another_thread)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint8_t *ran = g_malloc0(CODE_BYTES);
    machine_boot();
    rtgprof_thread threads[] = {rtgprof_thread_create(1, "0", 0), rtgprof_thread_create(2, "1", 0)};
    for (int i = 0; i < 20000; i++) {
        uintptr_t offset = 2 * (uintptr_t)g_rand_int_range(random, 0, CODE_BYTES / 2);
        rtgprof_thread_switch(threads[i % 2]);
        machine_sample(CODE(offset));
        ran[offset] |= 1 << i % 2;
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(capture->bins->len > 100 && count_samples(capture) == 20000);
    for (guint i = 0; i < capture->bins->len; i++) {
        const struct sample_bin *bin = &g_array_index(capture->bins, struct sample_bin, i);
        int thread = *capture_thread_at(capture, bin->thread)->name - '0';
        CU_ASSERT(bin->size <= 2 && ran[bin->start.address - CODE(0)] >> thread & 1);
    }
}

TEST(neighbours_keep_exact_counts_through_a_long_run)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    machine_boot();
    profile_trace_stop();
    uint64_t late = 0;
    machine_sample(CODE(6));
    for (int i = 0; i < 1000000; i++) {
        bool is_late = i > 500000 && g_rand_boolean(random);
        machine_sample(CODE(is_late ? 2 : 0));
        late += is_late;
    }
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT(count_samples(capture) == 1000001 && samples_at(capture, CODE(6)) == 1);
    CU_ASSERT_EQUAL(samples_at(capture, CODE(2)), late);
}

TEST(samples_outside_the_range_are_counted_as_such)
{
    machine_boot();
    machine_sample(CODE(0) - 2);
    machine_sample(CODE(0));
    machine_sample(CODE(CODE_BYTES) - 2);
    machine_sample(CODE(CODE_BYTES));
    g_autoptr(Capture) capture = machine_snapshot();
    CU_ASSERT_EQUAL(count_samples(capture), 4);
    CU_ASSERT_EQUAL(capture->lost.samples, 2);
}

TEST(a_sample_in_a_handler_is_the_handlers)
{
    machine_boot();
    rtgprof_thread_switch(rtgprof_thread_create(1, "worker", 0));
    rtgprof_interrupt_enter(7);
    machine_sample(CODE(0));
    rtgprof_interrupt_exit();
    g_autoptr(Capture) capture = machine_snapshot();
    uint32_t thread = g_array_index(capture->bins, struct sample_bin, 0).thread;
    CU_ASSERT_STRING_EQUAL(capture_thread_at(capture, thread)->name, "IRQ 7");
}

TEST(the_dithered_interval_has_the_right_mean_and_fills_one_interval)
{
    machine_boot();
    uint32_t least = UINT32_MAX, most = 0;
    double sum = 0;
    for (int i = 0; i < 100000; i++) {
        uint32_t ticks = rtgprof_sample(CODE(0), RTGPROF_NO_INTERRUPT);
        least = MIN(least, ticks);
        most = MAX(most, ticks);
        sum += ticks;
    }
    CU_ASSERT_EQUAL(least, TIMER_TICKS / 2);
    CU_ASSERT_EQUAL(most, TIMER_TICKS * 3 / 2);
    CU_ASSERT_DOUBLE_EQUAL(sum / 100000, TIMER_TICKS, 3);
}

TEST(no_sample_is_sent_twice_or_missed_while_the_table_churns_during_a_transfer)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    machine_boot();
    unsigned before = 5000, during = 0;
    for (unsigned i = 0; i < before; i++)
        machine_sample(CODE(g_rand_int_range(random, 0, CODE_BYTES)));
    struct rtgprof_export file;
    CU_ASSERT(rtgprof_export_open(&file, RTGPROF_CONTENT_SNAPSHOT, 0));
    uint8_t packet[64];
    for (int size; (size = rtgprof_export_read(&file, packet, sizeof packet)) > 0; during++) {
        g_byte_array_append(bytes, packet, (guint)size);
        machine_sample(CODE(g_rand_int_range(random, 0, CODE_BYTES)));
    }
    rtgprof_export_close(&file);
    g_autoptr(Capture) capture = machine_read(bytes);
    CU_ASSERT(count_samples(capture) >= before && count_samples(capture) <= before + during);
    g_autoptr(Capture) later = machine_snapshot();
    CU_ASSERT_EQUAL(count_samples(later), before + during);
}
