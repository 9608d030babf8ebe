/* 256 KB of functions of uneven size, each called as often as a plan says that the test loads. */
#include "work.h"

#define FUNCTIONS 1600

struct phase {
    uint32_t rounds;
    uint32_t passes[FUNCTIONS];
};

static const struct plan {
    uint32_t bucket_bytes;
    struct phase phases[2];
} *const plan = (const struct plan *)0x21000000;

/* tail_N(passes) runs straight through all but its last instruction so many times. */
extern void (*const tail_functions[FUNCTIONS])(uint32_t passes);

__asm__(".syntax unified\n"
        ".macro tail_function\n"
        "    .set seed, (seed * 75 + 74) % 65537\n"
        "    .pushsection .text.tail, \"ax\"\n"
        "    .type tail_\\@, %function\n"
        "tail_\\@:\n"
        "    .fill 8 + seed % 145, 2, 0xbf00\n"
        "    subs r0, #1\n"
        "    bne.w tail_\\@\n"
        "    bx lr\n"
        "    .size tail_\\@, . - tail_\\@\n"
        "    .popsection\n"
        "    .word tail_\\@\n"
        ".endm\n"
        ".set seed, 1\n"
        ".pushsection .rodata.tail, \"a\"\n"
        ".balign 4\n"
        "tail_functions:\n"
        ".rept " EXPANDED_TEXT(FUNCTIONS) "\n tail_function\n .endr\n"
                                          ".popsection");

int main(void)
{
    CHECK(profile_on(_stext, _etext, (int)plan->bucket_bytes, 500) == 0);
    profile_trace_stop();
    for (const struct phase *phase = plan->phases; phase < plan->phases + 2; phase++) {
        for (uint32_t round = 0; round < phase->rounds; round++) {
            for (unsigned i = 0; i < FUNCTIONS; i++)
                tail_functions[i](phase->passes[i]);
        }
    }
    save_and_exit();
}
