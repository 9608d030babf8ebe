#include "client.h"

uint32_t now_ms;
static GQueue replies = G_QUEUE_INIT;

void rtgprof_udp_send(const struct rtgprof_peer *peer, const void *packet, size_t size)
{
    struct packet *reply = g_new0(struct packet, 1);
    g_assert_cmpuint(size, <=, sizeof reply->bytes);
    reply->peer = peer->words[0];
    reply->size = size;
    memcpy(reply->bytes, packet, size);
    g_queue_push_tail(&replies, reply);
}

void start_target(void)
{
    rtgprof_tftpd_drop();
    g_queue_clear_full(&replies, g_free);
    now_ms = UINT32_MAX - 2500;
    machine_boot();
    rtgprof_thread_switch(rtgprof_thread_create(1, "cr\r lf\n \r\n\n\r", 1));
    for (unsigned i = 0; i < 400; i++) {
        machine_time += 10;
        rtgprof_sample(CODE(i % 100 * 0x400), RTGPROF_NO_INTERRUPT);
        rtgprof_call(CODE(i % 20 * 8), CODE(0x1000));
    }
}

GByteArray *expected_file(enum rtgprof_content content)
{
    GByteArray *bytes = g_byte_array_new();
    CU_ASSERT(machine_export(bytes, content, 0));
    return bytes;
}

struct packet take_reply(void)
{
    g_autofree struct packet *packet = g_queue_pop_head(&replies);
    return packet ? *packet : (struct packet){0};
}

void send_packet(uint32_t peer, const void *bytes, size_t size)
{
    g_autofree uint8_t *exact = g_memdup2(bytes, size);
    rtgprof_tftpd_receive(&(struct rtgprof_peer){{peer}}, exact, size, now_ms);
}

struct packet request(uint32_t peer, enum opcode opcode, const char *fields)
{
    g_autofree char *bytes = g_strdup_printf(" %c%s", opcode, fields);
    size_t size = strlen(bytes) + 1;
    for (size_t i = 0; i < size; i++)
        bytes[i] = bytes[i] == ' ' ? '\0' : bytes[i];
    send_packet(peer, bytes, size);
    return take_reply();
}

struct packet acknowledge(uint32_t peer, unsigned block)
{
    send_packet(peer, (uint8_t[]){0, ACK, (uint8_t)(block >> 8), (uint8_t)block}, 4);
    return take_reply();
}

struct packet wait_ms(uint32_t ms)
{
    now_ms += ms;
    rtgprof_tftpd_poll(now_ms);
    return take_reply();
}

unsigned number_of(const struct packet *packet)
{
    return packet->bytes[1] == OACK ? 0 : packet->bytes[2] << 8 | packet->bytes[3];
}

bool is_data(struct packet packet, unsigned block)
{
    return packet.size >= 4 && packet.bytes[1] == DATA && number_of(&packet) == block;
}

bool is_error(struct packet packet, unsigned code)
{
    return packet.size > 5 && packet.bytes[1] == ERROR && number_of(&packet) == code &&
           strlen((char *)packet.bytes + 4) == packet.size - 5;
}

GByteArray *finish(struct packet reply, size_t blksize)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    if (reply.bytes[1] == OACK)
        reply = acknowledge(reply.peer, 0);
    for (uint16_t block = 1; is_data(reply, block); block++) {
        size_t size = reply.size - 4;
        g_byte_array_append(file, reply.bytes + 4, (guint)size);
        reply = acknowledge(reply.peer, block);
        if (size != blksize)
            return size < blksize && !reply.size ? g_steal_pointer(&file) : NULL;
    }
    return NULL;
}

bool same_bytes(const GByteArray *a, const GByteArray *b)
{
    return a && b && a->len == b->len && memcmp(a->data, b->data, a->len) == 0;
}
