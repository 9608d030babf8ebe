/* What the two lwIP adapters share. */
#ifndef RTGPROF_TFTPD_UDP_LWIP_H
#define RTGPROF_TFTPD_UDP_LWIP_H

#include <lwip/ip_addr.h>
#include <rtgprof/port.h>
#include <stdbool.h>

#include "server.h"

union lwip_peer {
    struct {
        ip_addr_t address;
        u16_t port;
    };
    struct rtgprof_peer peer;
};
_Static_assert(sizeof(union lwip_peer) == sizeof(struct rtgprof_peer), "a peer holds any address");

/* The wildcard address stands for anyone, and for NULL. */
RTGPROF_INLINE bool parse_address(const char *text, ip_addr_t *address)
{
    *address = *IP_ANY_TYPE;
    return !text || ipaddr_aton(text, address);
}

/* False if `allowed` rules the sender out. */
RTGPROF_INLINE bool admit_peer(union lwip_peer *from, const ip_addr_t *address, u16_t port,
                               const ip_addr_t *allowed)
{
    from->peer = (struct rtgprof_peer){{0}};
    ip_addr_copy(from->address, *address);
    from->port = port;
    return ip_addr_isany_val(*allowed) || ip_addr_cmp(address, allowed);
}

#endif
