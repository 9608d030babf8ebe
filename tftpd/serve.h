/*
 * The body of a serving thread, for any kernel:
 *
 *     if (rtgprof_udp_open(NULL, RTGPROF_TFTP_PORT, RTGPROF_TFTP_PEER) >= 0)
 *         rtgprof_tftpd_serve();
 *
 * Link one adapter: udp_socket.c or udp_lwip_netconn.c. udp_lwip_raw.c needs no thread of its own.
 */
#ifndef RTGPROF_TFTPD_SERVE_H
#define RTGPROF_TFTPD_SERVE_H

#include <stdbool.h>

#include "boost.h"
#include "server.h"

/* Serves until the network fails for good, then closes it. */
void rtgprof_tftpd_serve(void);

/* One turn of that loop, without the boost: waits for a packet, at most `wait_ms`
 * (RTGPROF_TFTPD_IDLE: for as long as no resend is due), and answers it. Returns 1 after a packet,
 * 0 after none, and -1 if the network has failed for good. */
int rtgprof_tftpd_step(uint32_t wait_ms);

/*
 * What an adapter supplies, beside rtgprof_udp_send().
 */

/* Addresses are numeric. A NULL `address` listens on all; a NULL `only_peer` answers anyone.
 * Returns a negative number on failure. The socket adapter returns its descriptor, or sets errno.
 */
int rtgprof_udp_open(const char *address, uint16_t port, const char *only_peer);

/* Returns the size of the packet, cut to RTGPROF_TFTPD_REQUEST_BYTES; 0 if there was none to pass
 * on within `wait_ms`; or -1 if there will never be one. */
int rtgprof_udp_receive(struct rtgprof_peer *peer, uint8_t *packet, uint32_t wait_ms);

#if RTGPROF_HOSTED
/* If set, the socket adapter drops each packet for which it is false. `port` is the sender's. */
extern bool (*rtgprof_udp_screen)(uint16_t port, const uint8_t *packet, int size);
#endif

/* Also drops the transfers under way. */
void rtgprof_udp_close(void);

#endif
