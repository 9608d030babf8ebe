/*
 * Linked into the gateway with --wrap, this keeps every sample on its way to the profiler: a table
 * without limits, of the very same samples. It writes them to the file "samples" at
 * profile_pause().
 */
#include "gateway.h"

#define MOST_SAMPLES 65536
#define EXCEPTION_BITS 0x1ffU

struct exception_frame {
    uint32_t r0_to_r3[4], ip, lr, pc, xpsr;
};

static struct sample {
    uint32_t pc, exception;
    char thread[16];
} samples[MOST_SAMPLES];
static unsigned count;

void __real_profile_pause(void);
void __wrap_profile_pause(void);
void __wrap_rtgprof_sample_handler(void);

static void witness(const struct exception_frame *frame)
{
    REQUIRE(count < MOST_SAMPLES);
    struct sample *sample = &samples[count++];
    sample->pc = frame->pc;
    sample->exception = frame->xpsr & EXCEPTION_BITS;
    __builtin_strncpy(sample->thread, truth_running_thread(), sizeof sample->thread - 1);
}

__attribute__((naked)) void __wrap_rtgprof_sample_handler(void)
{
    __asm__ volatile("tst lr, #4\n ite eq\n mrseq r0, msp\n mrsne r0, psp\n"
                     "push {r0, lr}\n bl %c0\n pop {r0, lr}\n b __real_rtgprof_sample_handler"
                     :
                     : "i"(witness));
}

void __wrap_profile_pause(void)
{
    __real_profile_pause();
    board_save_memory("samples", samples, count * sizeof *samples);
}
