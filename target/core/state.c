#include "state.h"

/* `used` keeps the symbol for debuggers and assembler through link-time optimisation. */
__attribute__((used)) struct rtgprof_state rtgprof;
struct rtgprof_live rtgprof_live;

typedef uint32_t __attribute__((may_alias)) any_word;

#define SECTION(type, member)          \
    {                                  \
        type, sizeof rtgprof.member, 1 \
    }
#define TABLE(type, member)                                                              \
    {                                                                                    \
        type, sizeof rtgprof.member[0], sizeof rtgprof.member / sizeof rtgprof.member[0] \
    }

/* Set at run time: an initialiser would put a copy of the whole block in flash. */
RTGPROF_UNPROFILED void rtgprof_describe_state(void)
{
    static const struct rtgprof_header header = {
        .magic = RTGPROF_MAGIC,
        .version = RTGPROF_FORMAT_VERSION,
        .form = RTGPROF_FORM_MEMORY,
        .big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
        .pointer_bytes = sizeof(uintptr_t),
        .memory_bytes = sizeof rtgprof,
    };
    static const struct rtgprof_section sections[] = {
        SECTION(RTGPROF_SECTION_RUN, run),       TABLE(RTGPROF_SECTION_STREAMS, streams),
        TABLE(RTGPROF_SECTION_THREADS, threads), TABLE(RTGPROF_SECTION_OBJECTS, objects),
        TABLE(RTGPROF_SECTION_JOBS, jobs),       TABLE(RTGPROF_SECTION_BLOCKS, blocks),
        TABLE(RTGPROF_SECTION_SAMPLES, samples), TABLE(RTGPROF_SECTION_ARCS, arcs),
        SECTION(RTGPROF_SECTION_LOSSES, losses),
    };
    _Static_assert(sizeof rtgprof == RTGPROF_BYTES_BESIDE_SAMPLES - RTGPROF_RESERVED_BYTES +
                                         sizeof rtgprof.samples,
                   "sections follow each other without padding");

    if (rtgprof.header.memory_bytes)
        return;
    char *at = (char *)&rtgprof + sizeof header;
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        *(struct rtgprof_section *)at = sections[i];
        at += sizeof *sections + sections[i].record_bytes * sections[i].count;
    }
    rtgprof.run.argument_bits = RTGPROF_ARGUMENT_BITS;
    rtgprof.run.state_address = (uintptr_t)&rtgprof;
    rtgprof.run.profile_on_address = (uintptr_t)profile_on;
    rtgprof.run.flags |= RTGPROF_CPU_FLAGS | (RTGPROF_OWNS_CORES ? RTGPROF_RUN_CORE_TIMES : 0);
    for (unsigned core = 0; RTGPROF_OWNS_CORES && core < RTGPROF_CORES; core++) {
        rtgprof.streams[core].kind = RTGPROF_STREAM_CORE;
        rtgprof.streams[core].cpu = (uint16_t)core;
        rtgprof_guard guard = rtgprof_mask();
        if (!rtgprof.streams[core].charged)
            rtgprof.streams[core].charged = &rtgprof.threads[RTGPROF_NO_THREAD].running;
        rtgprof_unmask(guard);
    }
    rtgprof.threads[RTGPROF_NO_THREAD].flags = RTGPROF_THREAD_USED;
    rtgprof.threads[RTGPROF_OTHER_THREADS].flags = RTGPROF_THREAD_USED;
    rtgprof.header = header;
}

RTGPROF_UNPROFILED uint32_t rtgprof_add(uint32_t *counter, uint32_t amount)
{
    rtgprof_guard guard = rtgprof_mask();
    uint32_t old;
    do
        old = RTGPROF_LOAD(*counter);
    while (!RTGPROF_REPLACE(*counter, old, old + amount));
    rtgprof_unmask(guard);
    return old + amount;
}

RTGPROF_UNPROFILED void rtgprof_count_loss(uint32_t *counter, uint32_t amount)
{
    rtgprof_guard guard = rtgprof_mask();
    uint32_t old;
    do
        old = RTGPROF_LOAD(*counter);
    while (!RTGPROF_REPLACE(*counter, old, old + amount < old ? UINT32_MAX : old + amount));
    rtgprof_unmask(guard);
}

RTGPROF_UNPROFILED void rtgprof_clear(void *start, size_t size)
{
    for (any_word *word = start; size; size -= sizeof *word, word++) {
        if (RTGPROF_LOAD(*word))
            RTGPROF_STORE(*word, 0);
    }
}

RTGPROF_UNPROFILED void rtgprof_copy_name(char *to, const char *name)
{
    for (size_t i = 0; i < RTGPROF_NAME_BYTES; i++)
        RTGPROF_STORE(to[i], name && *name ? *name++ : 0);
}
