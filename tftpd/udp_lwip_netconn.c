/* The adapter for a thread of our own beside lwIP's. The netconn API is the one that any thread may
 * call, and it keeps the making of files out of lwIP's thread and its core lock. */
#include "serve.h"

#if RTGPROF_TFTP

#include <lwip/api.h>

#include "udp_lwip.h"

#if !LWIP_NETCONN || !LWIP_SO_RCVTIMEO
#error "rtgprof's TFTP thread needs LWIP_NETCONN and LWIP_SO_RCVTIMEO in lwipopts.h"
#endif

static struct netconn *listener;
static ip_addr_t allowed;

RTGPROF_UNPROFILED int rtgprof_udp_open(const char *address, uint16_t port, const char *only_peer)
{
    ip_addr_t local;
    if (!parse_address(address, &local) || !parse_address(only_peer, &allowed))
        return ERR_ARG;
    listener = netconn_new(NETCONN_UDP);
    if (!listener)
        return ERR_MEM;
    err_t error = netconn_bind(listener, &local, port);
    if (error)
        rtgprof_udp_close();
    return error;
}

RTGPROF_UNPROFILED int rtgprof_udp_receive(struct rtgprof_peer *peer, uint8_t *packet,
                                           uint32_t wait_ms)
{
    /* To lwIP, 0 is for ever. */
    netconn_set_recvtimeout(listener, wait_ms == RTGPROF_TFTPD_IDLE ? 0 : wait_ms + !wait_ms);
    struct netbuf *buffer;
    err_t error = netconn_recv(listener, &buffer);
    if (error)
        return error == ERR_CONN || error == ERR_CLSD || error == ERR_ARG ? -1 : 0;
    union lwip_peer from;
    bool admitted = admit_peer(&from, netbuf_fromaddr(buffer), netbuf_fromport(buffer), &allowed);
    int size = netbuf_copy(buffer, packet, RTGPROF_TFTPD_REQUEST_BYTES);
    netbuf_delete(buffer);
    *peer = from.peer;
    return admitted ? size : 0;
}

RTGPROF_UNPROFILED void rtgprof_udp_send(const struct rtgprof_peer *peer, const void *packet,
                                         size_t size)
{
    const union lwip_peer *to = (const union lwip_peer *)peer;
    struct netbuf buffer = {0};
    /* A copy, since a driver may still hold it when the next block is written. */
    void *payload = netbuf_alloc(&buffer, (u16_t)size);
    if (!payload)
        return;
    __builtin_memcpy(payload, packet, size);
    netconn_sendto(listener, &buffer, &to->address, to->port);
    netbuf_free(&buffer);
}

RTGPROF_UNPROFILED void rtgprof_udp_close(void)
{
    rtgprof_tftpd_drop();
    netconn_delete(listener);
    listener = NULL;
}

#endif
