/* A TFTP client, and the wire between it and the real server. The profiler runs on the pretend CPU
 * of the core's tests. */
#ifndef TESTS_UNIT_TRANSPORTS_CLIENT_H
#define TESTS_UNIT_TRANSPORTS_CLIENT_H

#include "machine.h"
#include "tftpd/server.h"

enum opcode {
    RRQ = 1,
    WRQ,
    DATA,
    ACK,
    ERROR,
    OACK,
};

struct packet {
    uint32_t peer;
    size_t size; /* 0 for none */
    uint8_t bytes[4 + RTGPROF_TFTP_BLKSIZE];
};

extern uint32_t now_ms;

/* A fresh profile with samples, calls and a full ring, and a server with no transfers. */
void start_target(void);

/* What a fetch of `content` must give while nothing changes. */
GByteArray *expected_file(enum rtgprof_content content);

/* The oldest packet that the server has sent and nobody has taken. */
struct packet take_reply(void);

void send_packet(uint32_t peer, const void *bytes, size_t size);

/* Each returns the reply. In `fields` a space stands for a NUL, and one more ends the packet. */
struct packet request(uint32_t peer, enum opcode opcode, const char *fields);
struct packet acknowledge(uint32_t peer, unsigned block);
struct packet wait_ms(uint32_t ms);

unsigned number_of(const struct packet *packet);
bool is_data(struct packet packet, unsigned block);
bool is_error(struct packet packet, unsigned code);

/* Acknowledges `reply` and all that follows it, over a perfect wire. NULL after an error. */
GByteArray *finish(struct packet reply, size_t blksize);

bool same_bytes(const GByteArray *a, const GByteArray *b);

#endif
