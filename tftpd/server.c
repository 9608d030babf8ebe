#include "server.h"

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

enum error_code {
    SEE_MESSAGE = 0,
    NOT_FOUND = 1,
    ACCESS_VIOLATION = 2,
    ILLEGAL_OPERATION = 4,
    UNKNOWN_TRANSFER = 5,
};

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
#define STOPPED "profiler off or reset"

struct transfer {
    struct rtgprof_peer peer;
    uint32_t request_crc;
    uint32_t heard_ms;
    uint32_t sent_ms;
    uint16_t packet_bytes; /* 0 while this place is free */
    uint16_t blksize;
    uint16_t block;
    uint8_t timeout_s;
    uint8_t sends;
    uint8_t mode;
    uint8_t escaped; /* a CR or LF whose second netascii byte is still to be written */
    bool last;
    struct rtgprof_file file;
    uint8_t packet[HEADER_BYTES + RTGPROF_TFTP_BLKSIZE];
};

static struct transfer transfers[RTGPROF_TFTP_CLIENTS];

_Static_assert(RTGPROF_TFTP_BLKSIZE >= DEFAULT_BLKSIZE && RTGPROF_TFTP_BLKSIZE <= 65464,
               "RTGPROF_TFTP_BLKSIZE must be from 512 to 65464");
_Static_assert(sizeof(struct transfer) - (RTGPROF_TFTP_BLKSIZE - DEFAULT_BLKSIZE) <=
                   RTGPROF_BLOCK_BYTES + 768,
               "a transfer has outgrown RTGPROF_RESERVED_BYTES");

RTGPROF_INLINE void put_header(uint8_t *packet, enum opcode opcode, uint16_t number)
{
    packet[0] = 0;
    packet[1] = opcode;
    packet[2] = (uint8_t)(number >> 8);
    packet[3] = (uint8_t)number;
}

RTGPROF_UNPROFILED static void send_error(const struct rtgprof_peer *peer, enum error_code code,
                                          const char *message)
{
    char packet[HEADER_BYTES + sizeof STOPPED]; /* the longest message */
    put_header((uint8_t *)packet, ERROR, code);
    char *end = rtgprof_put_text(packet + HEADER_BYTES, message) + 1;
    rtgprof_udp_send(peer, packet, (size_t)(end - packet));
}

RTGPROF_UNPROFILED static void end_transfer(struct transfer *transfer, bool delivered)
{
    transfer->packet_bytes = 0;
    rtgprof_file_close(&transfer->file, delivered);
}

RTGPROF_UNPROFILED static void send_saved(struct transfer *transfer, uint32_t now_ms)
{
    transfer->sent_ms = now_ms;
    transfer->sends++;
    rtgprof_udp_send(&transfer->peer, transfer->packet, transfer->packet_bytes);
}

/* Returns the size of the next block, or -1. Netascii has CR LF for LF, and CR NUL for CR. */
RTGPROF_UNPROFILED static int read_block(struct transfer *transfer, uint8_t *data)
{
    if (transfer->mode == OCTET)
        return rtgprof_file_read(&transfer->file, data, transfer->blksize);
    int size = 0;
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

RTGPROF_UNPROFILED static void send_next_block(struct transfer *transfer, uint32_t now_ms)
{
    int size = read_block(transfer, transfer->packet + HEADER_BYTES);
    if (size < 0) {
        end_transfer(transfer, false);
        send_error(&transfer->peer, SEE_MESSAGE, STOPPED);
        return;
    }
    put_header(transfer->packet, DATA, ++transfer->block);
    transfer->packet_bytes = (uint16_t)(HEADER_BYTES + size);
    transfer->last = size < transfer->blksize;
    transfer->sends = 0;
    send_saved(transfer, now_ms);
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
    unsigned granted = 0;
    for (const char *text, *next; (next = next_field(text = next_field(name, end), end)) != NULL;
         name = next) {
        unsigned option = rtgprof_word_index(name, OPTIONS);
        uint32_t value;
        if ((granted >> option & 1) || !rtgprof_parse_number(text, &value))
            continue;
        if (option == BLKSIZE && value >= MIN_BLKSIZE)
            transfer->blksize = value = value < RTGPROF_TFTP_BLKSIZE ? value : RTGPROF_TFTP_BLKSIZE;
        else if (option == TIMEOUT && value >= 1 && value <= MAX_TIMEOUT_S)
            transfer->timeout_s = (uint8_t)value;
        else if (option == TSIZE && transfer->file.text_bytes && transfer->mode == OCTET)
            value = transfer->file.text_bytes;
        else
            continue;
        granted |= 1U << option;
        reply = rtgprof_put_number(rtgprof_put_text(reply, name) + 1, value) + 1;
    }
    return reply;
}

RTGPROF_UNPROFILED static void begin_transfer(struct transfer *transfer, const char *name,
                                              const char *end, uint32_t now_ms)
{
    const char *mode = next_field(name, end);
    const char *options = next_field(mode, end);
    if (!options || (transfer->mode = (uint8_t)rtgprof_word_index(mode, MODES)) > NETASCII) {
        send_error(&transfer->peer, ILLEGAL_OPERATION, "bad request");
        return;
    }
    enum rtgprof_file_result result = rtgprof_file_open(&transfer->file, name);
    if (result != RTGPROF_FILE_OPEN) {
        bool unknown = result == RTGPROF_FILE_UNKNOWN;
        send_error(&transfer->peer, unknown ? NOT_FOUND : SEE_MESSAGE,
                   unknown ? "no such file" : STOPPED);
        return;
    }
    transfer->heard_ms = now_ms;
    transfer->blksize = DEFAULT_BLKSIZE;
    transfer->block = 0;
    transfer->timeout_s = 1;
    transfer->sends = 0;
    transfer->escaped = 0;
    transfer->last = false;
    put_header(transfer->packet, OPTION_ACK, 0);
    char *list = (char *)transfer->packet + 2;
    char *list_end = grant_options(transfer, options, end, list);
    if (list_end == list) {
        send_next_block(transfer, now_ms);
    } else {
        transfer->packet_bytes = (uint16_t)(list_end - (char *)transfer->packet);
        send_saved(transfer, now_ms);
    }
}

/* `transfer` is this peer's if `own`, and otherwise the one that is easiest to spare. */
RTGPROF_UNPROFILED static void receive_request(struct transfer *transfer, bool own,
                                               const struct rtgprof_peer *peer,
                                               const uint8_t *packet, size_t size, uint32_t now_ms)
{
    uint32_t crc = rtgprof_crc32(0, packet, size);
    bool live = transfer->packet_bytes && now_ms - transfer->heard_ms < SILENCE_MS;
    if (own && crc == transfer->request_crc) {
        /* Starting again would let the client join block 1 of one file to the rest of another. */
        if (transfer->block <= 1) {
            rtgprof_udp_send(peer, transfer->packet, transfer->packet_bytes);
            return;
        }
        if (live)
            return;
    } else if (!own && live) {
        send_error(peer, SEE_MESSAGE, "busy, retry");
        return;
    }
    end_transfer(transfer, false);
    transfer->peer = *peer;
    transfer->request_crc = crc;
    begin_transfer(transfer, (const char *)packet + 2, (const char *)packet + size, now_ms);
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
    enum opcode opcode = packet[1];
    if (opcode == READ_REQUEST) {
        receive_request(transfer, own, peer, packet, size, now_ms);
    } else if (opcode == WRITE_REQUEST) {
        send_error(peer, ACCESS_VIOLATION, "read only");
    } else if (!own) {
        if (opcode == DATA || opcode == ACK)
            send_error(peer, UNKNOWN_TRANSFER, "no transfer");
    } else if (opcode == ERROR) {
        end_transfer(transfer, false);
    } else if (opcode == ACK && (packet[2] << 8 | packet[3]) == transfer->block) {
        /* Only this ACK is answered: answering a duplicate would double every later packet. */
        transfer->heard_ms = now_ms;
        if (transfer->last)
            end_transfer(transfer, true);
        else
            send_next_block(transfer, now_ms);
    }
}

RTGPROF_UNPROFILED uint32_t rtgprof_tftpd_poll(uint32_t now_ms)
{
    uint32_t wait_ms = RTGPROF_TFTPD_IDLE;
    for (int i = 0; i < RTGPROF_TFTP_CLIENTS; i++) {
        struct transfer *transfer = &transfers[i];
        if (!transfer->packet_bytes)
            continue;
        uint32_t timeout_ms = transfer->timeout_s * 1000U;
        if (now_ms - transfer->sent_ms >= timeout_ms) {
            if (transfer->sends > RESENDS) {
                end_transfer(transfer, false);
                continue;
            }
            send_saved(transfer, now_ms);
        }
        uint32_t left_ms = transfer->sent_ms + timeout_ms - now_ms;
        wait_ms = left_ms < wait_ms ? left_ms : wait_ms;
    }
    return wait_ms;
}

RTGPROF_UNPROFILED void rtgprof_tftpd_drop(void)
{
    for (int i = 0; i < RTGPROF_TFTP_CLIENTS; i++) {
        if (transfers[i].packet_bytes)
            end_transfer(&transfers[i], false);
    }
}

#endif
