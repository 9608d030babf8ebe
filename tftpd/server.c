#include "server.h"

#include "../gmon/crc32.h"
#include "files.h"
#include "words.h"

#if RTGPROF_TFTP

enum opcode {
    READ_REQUEST = 1,
    WRITE_REQUEST,
    DATA,
    ACK,
    ERROR,
    OPTION_ACK,
};

/* Each error is its code and then its message. */
#define STOPPED "\0profiler off/reset"
#define BUSY "\0busy, retry"
#define NOT_FOUND "\1not found"
#define READ_ONLY "\2read only"
#define BAD_REQUEST "\4bad request"
#define UNKNOWN_TRANSFER "\5bad TID"

enum mode {
    OCTET,
    NETASCII,
};
#define MODES "octet\0netascii\0"

enum option {
    BLKSIZE,
    TIMEOUT,
    TSIZE,
};
#define OPTIONS "blksize\0timeout\0tsize\0"

#define HEADER_BYTES 4
#define DEFAULT_BLKSIZE 512
#define MIN_BLKSIZE 8
#define MAX_TIMEOUT_S 255
#define RESENDS 5
/* A client that has been silent for this long loses its place to one that is waiting. */
#define SILENCE_MS 3000

/* The small fields come first, where the shortest instructions reach them. */
struct transfer {
    uint16_t packet_bytes; /* 0 while this place is free */
    uint8_t sends;
    uint8_t mode;
    uint16_t blksize;
    uint16_t block;
    uint8_t timeout_s;
    uint8_t escaped; /* a CR or LF whose second netascii byte is still to be written */
    uint32_t request_crc;
    uint32_t heard_ms;
    uint32_t sent_ms;
    struct rtgprof_peer peer;
    struct rtgprof_file file;
    uint8_t packet[HEADER_BYTES + RTGPROF_TFTP_BLKSIZE];
};

static struct transfer transfers[RTGPROF_TFTP_CLIENTS];

_Static_assert(RTGPROF_TFTP_BLKSIZE >= DEFAULT_BLKSIZE && RTGPROF_TFTP_BLKSIZE <= 65464,
               "RTGPROF_TFTP_BLKSIZE must be from 512 to 65464");
_Static_assert(2 * RTGPROF_TFTPD_REQUEST_BYTES <= RTGPROF_TFTP_BLKSIZE,
               "the options granted must fit a packet, though `tsize` grows");
_Static_assert(sizeof(struct transfer) - (RTGPROF_TFTP_BLKSIZE - DEFAULT_BLKSIZE) <=
                   RTGPROF_BLOCK_BYTES + 768,
               "a transfer has outgrown RTGPROF_RESERVED_BYTES");

/* GCC would copy these into each caller, even at -Os. */
#define SHARED RTGPROF_UNPROFILED __attribute__((noinline)) static

RTGPROF_UNPROFILED static void send_error(const struct rtgprof_peer *peer, const char *error)
{
    char packet[HEADER_BYTES + sizeof STOPPED]; /* the longest */
    __builtin_memcpy(packet, (const char[]){0, ERROR, 0, 0}, HEADER_BYTES);
    packet[3] = *error;
    char *end = rtgprof_format(packet + HEADER_BYTES, error + 1, NULL);
    rtgprof_udp_send(peer, packet, (size_t)(end - packet));
}

SHARED void end_transfer(struct transfer *transfer, bool delivered)
{
    transfer->packet_bytes = 0;
    rtgprof_file_close(&transfer->file, delivered);
}

SHARED void send_saved(struct transfer *transfer, uint32_t now_ms)
{
    transfer->sent_ms = now_ms;
    transfer->sends++;
    rtgprof_udp_send(&transfer->peer, transfer->packet, transfer->packet_bytes);
}

/* Returns the size of the next block, or -1. Netascii has CR LF for LF, and CR NUL for CR. */
RTGPROF_UNPROFILED static int read_block(struct transfer *transfer, uint8_t *data)
{
    int size = 0;
    if (transfer->mode == OCTET)
        return rtgprof_file_read(&transfer->file, data, transfer->blksize);
    for (; size < transfer->blksize; size++, data++) {
        if (transfer->escaped) {
            *data = transfer->escaped == '\n' ? '\n' : '\0';
            transfer->escaped = 0;
            continue;
        }
        int count = rtgprof_file_read(&transfer->file, data, 1);
        if (count <= 0)
            return count < 0 ? count : size;
        if (*data == '\n' || *data == '\r') {
            transfer->escaped = *data;
            *data = '\r';
        }
    }
    return size;
}

/* This and the functions that lead to it return the error to answer with, or NULL. */
RTGPROF_UNPROFILED static const char *send_next(struct transfer *transfer, int option_bytes)
{
    int size = 2 + option_bytes;
    if (!option_bytes) {
        size = HEADER_BYTES + read_block(transfer, transfer->packet + HEADER_BYTES);
        if (size < HEADER_BYTES) {
            end_transfer(transfer, false);
            return STOPPED;
        }
        unsigned block = ++transfer->block;
        transfer->packet[1] = DATA;
        transfer->packet[2] = (uint8_t)(block >> 8);
        transfer->packet[3] = (uint8_t)block;
    }
    transfer->packet_bytes = (uint16_t)size;
    transfer->sends = 0;
    send_saved(transfer, transfer->heard_ms);
    return NULL;
}

/* Returns the start of the next field, or NULL unless this one ends inside the packet. */
RTGPROF_UNPROFILED static const char *next_field(const char *field, const char *end)
{
    while (field && field < end) {
        if (*field++ == '\0')
            return field;
    }
    return NULL;
}

/* Applies the options that it can, and lists them at `reply`. Returns the end of the list. */
RTGPROF_UNPROFILED static char *grant_options(struct transfer *transfer, const char *name,
                                              const char *end, char *reply)
{
    for (const char *text, *next; (next = next_field(text = next_field(name, end), end)) != NULL;
         name = next) {
        unsigned option = rtgprof_word_index(name, OPTIONS);
        uint32_t value = rtgprof_parse_number(text);
        if (value == RTGPROF_NO_NUMBER)
            continue;
        if (option == BLKSIZE && value >= MIN_BLKSIZE)
            transfer->blksize = value = value < RTGPROF_TFTP_BLKSIZE ? value : RTGPROF_TFTP_BLKSIZE;
        else if (option == TIMEOUT && value >= 1 && value <= MAX_TIMEOUT_S)
            transfer->timeout_s = (uint8_t)value;
        else if (option != TSIZE || transfer->mode != OCTET || !(value = transfer->file.text_bytes))
            continue;
        reply = rtgprof_format(rtgprof_format(reply, name, NULL), "%", &value);
    }
    return reply;
}

RTGPROF_UNPROFILED static const char *begin_transfer(struct transfer *transfer, const char *name,
                                                     const char *end)
{
    const char *mode = next_field(name, end);
    const char *options = next_field(mode, end);
    if (!options || (transfer->mode = (uint8_t)rtgprof_word_index(mode, MODES)) > NETASCII)
        return BAD_REQUEST;
    enum rtgprof_file_result result = rtgprof_file_open(&transfer->file, name);
    if (result != RTGPROF_FILE_OPEN)
        return result == RTGPROF_FILE_UNKNOWN ? NOT_FOUND : STOPPED;
    transfer->blksize = DEFAULT_BLKSIZE;
    transfer->block = 0;
    transfer->timeout_s = 1;
    transfer->escaped = 0;
    transfer->packet[1] = OPTION_ACK;
    char *list = (char *)transfer->packet + 2;
    return send_next(transfer, (int)(grant_options(transfer, options, end, list) - list));
}

/* `transfer` is this peer's if `own`, and otherwise the one that is easiest to spare. */
RTGPROF_UNPROFILED static const char *receive_request(struct transfer *transfer, bool own,
                                                      const struct rtgprof_peer *peer,
                                                      const uint8_t *packet, size_t size,
                                                      uint32_t now_ms)
{
    uint32_t crc = rtgprof_crc32(0, packet, size);
    bool recent = now_ms - transfer->heard_ms < SILENCE_MS;
    if (recent && !own && transfer->packet_bytes)
        return BUSY;
    /* The resend answers a repeated request. Starting again would let the client join block 1 of
     * one file to the rest of another. */
    if (own && crc == transfer->request_crc && (recent || transfer->block <= 1))
        return NULL;
    end_transfer(transfer, false);
    transfer->peer = *peer;
    transfer->request_crc = crc;
    transfer->heard_ms = now_ms;
    return begin_transfer(transfer, (const char *)packet + 2, (const char *)packet + size);
}

RTGPROF_UNPROFILED static const char *
receive_acknowledgement(struct transfer *transfer, const uint8_t *packet, uint32_t now_ms)
{
    /* Answering a duplicate would double every later packet. */
    if ((packet[2] << 8 | packet[3]) != transfer->block)
        return NULL;
    transfer->heard_ms = now_ms;
    if (transfer->packet[1] != DATA || transfer->packet_bytes == HEADER_BYTES + transfer->blksize)
        return send_next(transfer, 0);
    end_transfer(transfer, true);
    return NULL;
}

RTGPROF_INLINE bool belongs_to(const struct transfer *transfer, const struct rtgprof_peer *peer)
{
    return transfer->packet_bytes && __builtin_memcmp(&transfer->peer, peer, sizeof *peer) == 0;
}

/* The peer's own transfer, or a free place, or the one that has been silent longest. */
RTGPROF_UNPROFILED static struct transfer *find_transfer(const struct rtgprof_peer *peer)
{
    struct transfer *best = transfers;
    for (int i = 1; i < RTGPROF_TFTP_CLIENTS && !belongs_to(best, peer); i++) {
        struct transfer *other = &transfers[i];
        if (belongs_to(other, peer) ||
            (best->packet_bytes &&
             (!other->packet_bytes || (int32_t)(other->heard_ms - best->heard_ms) < 0)))
            best = other;
    }
    return best;
}

RTGPROF_UNPROFILED void rtgprof_tftpd_receive(const struct rtgprof_peer *peer,
                                              const uint8_t *packet, size_t size, uint32_t now_ms)
{
    if (size < HEADER_BYTES || packet[0] != 0)
        return;
    struct transfer *transfer = find_transfer(peer);
    bool own = belongs_to(transfer, peer);
    const char *error = NULL;
    if (packet[1] == READ_REQUEST)
        error = receive_request(transfer, own, peer, packet, size, now_ms);
    else if (packet[1] == WRITE_REQUEST)
        error = READ_ONLY;
    else if (packet[1] == ACK)
        error = own ? receive_acknowledgement(transfer, packet, now_ms) : UNKNOWN_TRANSFER;
    else if (packet[1] == ERROR && own)
        end_transfer(transfer, false);
    if (error)
        send_error(peer, error);
}

RTGPROF_UNPROFILED uint32_t rtgprof_tftpd_poll(uint32_t now_ms)
{
    uint32_t wait_ms = RTGPROF_TFTPD_IDLE;
    for (int i = 0; i < RTGPROF_TFTP_CLIENTS; i++) {
        struct transfer *transfer = &transfers[i];
        if (!transfer->packet_bytes)
            continue;
        uint32_t left_ms = transfer->timeout_s * 1000U;
        if (now_ms - transfer->sent_ms < left_ms) {
            left_ms -= now_ms - transfer->sent_ms;
        } else if (transfer->sends <= RESENDS) {
            send_saved(transfer, now_ms);
        } else {
            end_transfer(transfer, false);
            continue;
        }
        wait_ms = left_ms < wait_ms ? left_ms : wait_ms;
    }
    return wait_ms;
}

RTGPROF_UNPROFILED void rtgprof_tftpd_drop(void)
{
    for (int i = 0; i < RTGPROF_TFTP_CLIENTS; i++)
        end_transfer(&transfers[i], false);
}

#endif
