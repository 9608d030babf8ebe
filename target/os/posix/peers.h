/* Who may talk to the TFTP server. */
#ifndef RTGPROF_POSIX_PEERS_H
#define RTGPROF_POSIX_PEERS_H

#include <stdbool.h>
#include <stdint.h>

/* If set, the socket adapter drops each packet for which it is false. `port` is the sender's. */
extern bool (*rtgprof_udp_screen)(uint16_t port, const uint8_t *packet, int size);

enum rtgprof_port_users {
    RTGPROF_PORT_UNUSED,
    RTGPROF_PORT_TRUSTED, /* only by this process's user or root, or the system cannot tell */
    RTGPROF_PORT_FOREIGN,
};

/* Who has UDP sockets on this port of the machine. linux/ and generic/ each supply it. */
enum rtgprof_port_users rtgprof_system_port_users(uint16_t port);

#endif
