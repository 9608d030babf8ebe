#include "read/foreign/systemview_seam.h"

#define CONVINCING_RUN 3   /* usual packets in their usual order */
#define LONGEST_TORN 64    /* bytes of an overwritten packet that are searched past */
#define ROUTINE_PACKETS 32 /* fewer do not show what is usual */
#define NOISE_RUN 4
#define ROUTINE_SURPRISES 2

bool packet_describes(const struct packet *packet)
{
    static const uint32_t kinds = 1U << PACKET_START | 1U << PACKET_INIT |
                                  1U << PACKET_DESCRIPTION | 1U << PACKET_TIME_CYCLES |
                                  1U << PACKET_TIME_US | 1U << PACKET_TASK_INFO |
                                  1U << PACKET_STACK_INFO | 1U << PACKET_RESOURCE_NAME |
                                  1U << PACKET_MODULE | 1U << PACKET_MODULE_COUNT;
    return packet->id < 32 && kinds >> packet->id & 1;
}

/* The kind of a packet, with the task or interrupt that it is about. */
static guint sort_of(struct packet packet)
{
    bool has_subject = packet.id == PACKET_INTERRUPT_ENTER || packet.id == PACKET_TASK_RUN ||
                       packet.id == PACKET_TASK_READY || packet.id == PACKET_TASK_BLOCK;
    return (has_subject ? packet_number(&packet.payload) : 0) * 0x9e3779b1U + packet.id;
}

static guint pair_of(guint before, guint sort)
{
    return (before + 1) * 0x85ebca6bU ^ sort;
}

static void count_one(GHashTable *seen, guint key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, GUINT_TO_POINTER(key)));
    g_hash_table_insert(seen, GUINT_TO_POINTER(key), GUINT_TO_POINTER(count + 1));
}

/* What is read across a seam occurs only there. */
static bool is_usual(GHashTable *seen, guint key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(seen, GUINT_TO_POINTER(key))) > 1;
}

static void count_sorts(GHashTable *seen, struct cursor stretch)
{
    guint before = 0;
    for (struct packet packet; packet_next(&stretch, &packet); before = sort_of(packet)) {
        count_one(seen, sort_of(packet));
        count_one(seen, pair_of(before, sort_of(packet)));
    }
}

static bool usual_run_begins(GHashTable *seen, struct cursor stretch)
{
    struct packet packet;
    for (guint i = 0, before = 0; i < CONVINCING_RUN; i++, before = sort_of(packet)) {
        if (!packet_next(&stretch, &packet))
            return i && !stretch.overrun;
        if (packet_describes(&packet) ||
            !is_usual(seen, i ? pair_of(before, sort_of(packet)) : sort_of(packet)))
            return false;
    }
    return true;
}

/* Read from the wrong byte, a packet swallows the beginning of the true ones. */
static bool hides_packets(GHashTable *seen, struct cursor stretch, size_t begin)
{
    size_t end = MIN(stretch.at, begin + LONGEST_TORN);
    stretch.overrun = false;
    for (stretch.at = begin + 1; stretch.at < end; stretch.at++) {
        if (usual_run_begins(seen, stretch))
            return true;
    }
    return false;
}

struct search {
    size_t certain;  /* where packets can no longer be the next ones */
    size_t surprise; /* the first usual packet in an unusual place */
    size_t noise;    /* where the latest run of unusual packets began */
    guint packets, surprises, unusual;
};

static void judge(struct search *search, GHashTable *seen, struct cursor stretch, guint before,
                  const struct packet *packet)
{
    guint sort = sort_of(*packet);
    bool in_place = is_usual(seen, pair_of(before, sort));
    bool usual = packet_describes(packet) ? in_place : is_usual(seen, sort);
    search->noise = search->unusual ? search->noise : packet->offset;
    search->unusual = usual ? 0 : search->unusual + 1;
    if (!usual && hides_packets(seen, stretch, packet->offset))
        search->certain = packet->offset;
    /* The start came between the first packet and the one that usually precedes it. */
    if (usual && !in_place && search->packets && search->surprises++ == 0)
        search->surprise = packet->offset;
    search->packets++;
}

size_t seam_find(const struct cursor *stretches, guint count, guint newest, bool *stopped)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++)
        count_sorts(seen, stretches[i]);
    struct search search = {0};
    struct cursor stretch = stretches[newest];
    struct packet packet;
    size_t end = stretch.at, noise = 0;
    for (guint before = 0; !search.certain && packet_next(&stretch, &packet);
         before = sort_of(packet), end = stretch.at) {
        *stopped = packet.id == PACKET_STOP && packet.offset == end;
        if (*stopped)
            return stretch.at;
        if (packet.offset != end) /* zeros: memory that was never written */
            search.certain = end;
        else if (search.packets || !packet_describes(&packet))
            judge(&search, seen, stretch, before, &packet);
        if (!noise && search.unusual == NOISE_RUN && search.packets > ROUTINE_PACKETS)
            noise = search.noise;
    }
    if (stretch.overrun && !search.certain)
        search.certain = noise ? noise : end;
    if (search.certain)
        return search.surprise && search.certain - search.surprise <= 2 * CONVINCING_RUN
                   ? search.surprise
                   : search.certain;
    bool routine = search.packets >= ROUTINE_PACKETS && search.surprises <= ROUTINE_SURPRISES;
    return count > 1 || routine ? search.surprise : 0;
}
