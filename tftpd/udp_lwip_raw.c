#include "udp_lwip_raw.h"

#if RTGPROF_TFTP

#include <lwip/sys.h>
#include <lwip/timeouts.h>
#include <lwip/udp.h>

#include "udp_lwip.h"

static struct udp_pcb *listener;
static ip_addr_t allowed;

RTGPROF_UNPROFILED void rtgprof_udp_send(const struct rtgprof_peer *peer, const void *packet,
                                         size_t size)
{
    const union lwip_peer *to = (const union lwip_peer *)peer;
    /* A copy, since a driver may still hold it when the next block is written. */
    struct pbuf *buffer = pbuf_alloc(PBUF_TRANSPORT, (u16_t)size, PBUF_RAM);
    if (!buffer)
        return;
    __builtin_memcpy(buffer->payload, packet, size);
    udp_sendto(listener, buffer, &to->address, to->port);
    pbuf_free(buffer);
}

RTGPROF_UNPROFILED static void keep_time(void *unused)
{
    sys_untimeout(keep_time, unused);
    uint32_t wait_ms = rtgprof_tftpd_poll(sys_now());
    if (wait_ms != RTGPROF_TFTPD_IDLE)
        sys_timeout(wait_ms, keep_time, unused);
}

RTGPROF_UNPROFILED static void receive(void *unused, struct udp_pcb *pcb, struct pbuf *buffer,
                                       const ip_addr_t *address, u16_t port)
{
    (void)pcb;
    union lwip_peer from;
    uint8_t packet[RTGPROF_TFTPD_REQUEST_BYTES];
    bool admitted = admit_peer(&from, address, port, &allowed);
    u16_t size = pbuf_copy_partial(buffer, packet, sizeof packet, 0);
    pbuf_free(buffer);
    if (admitted) {
        rtgprof_tftpd_receive(&from.peer, packet, size, sys_now());
        keep_time(unused);
    }
}

RTGPROF_UNPROFILED int rtgprof_tftpd_lwip_start(uint16_t port, const char *only_peer)
{
    if (listener)
        return 0;
    if (!parse_address(only_peer, &allowed))
        return ERR_ARG;
    struct udp_pcb *pcb = udp_new_ip_type(IPADDR_TYPE_ANY);
    if (!pcb)
        return ERR_MEM;
    err_t error = udp_bind(pcb, IP_ANY_TYPE, port);
    if (error) {
        udp_remove(pcb);
        return error;
    }
    listener = pcb;
    udp_recv(pcb, receive, NULL);
    return 0;
}

#endif
