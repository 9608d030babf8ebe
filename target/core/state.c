#include "state.h"

/* `used` keeps the symbol for debuggers and assembler through link-time optimisation. */
__attribute__((used)) struct rtgprof_state rtgprof;
struct rtgprof_live rtgprof_live;

typedef uint32_t __attribute__((may_alias)) any_word;

#define ONE(member)              \
    {                            \
        sizeof rtgprof.member, 1 \
    }
#define TABLE(member)                                                              \
    {                                                                              \
        sizeof rtgprof.member[0], sizeof rtgprof.member / sizeof rtgprof.member[0] \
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
    /* In the order of their types. */
    static const struct {
        rtgprof_count bytes, count;
    } sections[] = {
        ONE(run),      TABLE(streams), TABLE(threads), TABLE(objects), TABLE(jobs),
        TABLE(blocks), TABLE(samples), TABLE(arcs),    ONE(losses),
    };
    _Static_assert(sizeof rtgprof == RTGPROF_BYTES_BESIDE_SAMPLES - RTGPROF_RESERVED_BYTES +
                                         sizeof rtgprof.samples,
                   "sections follow each other without padding");

    if (rtgprof.header.memory_bytes)
        return;
    struct rtgprof_section *section = &rtgprof.run_section;
    for (unsigned i = 0; i < sizeof sections / sizeof *sections; i++) {
        *section = (struct rtgprof_section){i + 1, sections[i].bytes, sections[i].count};
        section = rtgprof_next_section(section);
    }
    ((struct rtgprof_losses *)section - 1)->present = 1; /* the last record */
    rtgprof.run.argument_bits = RTGPROF_ARGUMENT_BITS;
    rtgprof.run.state_address = (uintptr_t)&rtgprof;
    rtgprof.run.profile_on_address = (uintptr_t)profile_on;
    for (unsigned core = 0; RTGPROF_OWNS_CORES && core < RTGPROF_CORES; core++) {
        struct rtgprof_stream *stream = RTGPROF_NEAR(&rtgprof.streams[core]);
        stream->kind = RTGPROF_STREAM_CORE;
        if (core)
            stream->cpu = (uint16_t)core;
        rtgprof_guard guard = rtgprof_mask();
        (void)RTGPROF_REPLACE(stream->charged, NULL, &rtgprof.threads[RTGPROF_NO_THREAD].running);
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
        if (RTGPROF_OWNS_CORES || RTGPROF_LOAD(*word))
            RTGPROF_STORE(*word, 0);
    }
}

RTGPROF_UNPROFILED void rtgprof_copy_name(char *to, const char *name)
{
    for (char *end = to + RTGPROF_NAME_BYTES; to < end; to++) {
        char letter = name ? *name++ : 0;
        RTGPROF_STORE(*to, letter);
        name = letter ? name : NULL;
    }
}
