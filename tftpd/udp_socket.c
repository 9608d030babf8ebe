/* The adapter for BSD sockets: POSIX, eCos's FreeBSD stack, or lwIP's socket layer. */
#include "serve.h"

#if RTGPROF_TFTP

#ifdef __ECOS
#include <network.h>
#endif
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#if RTGPROF_HOSTED
#include <poll.h>

#include "../target/os/posix/descriptor.h"
#else
#include <sys/select.h>
#endif

#ifndef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0
#endif
#ifndef MSG_DONTWAIT
#define MSG_DONTWAIT 0
#endif

union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
#if RTGPROF_HOSTED
    struct sockaddr_in6 v6;
#endif
    struct rtgprof_peer peer;
};
/* eCos pads its IPv4 addresses to more than that, with zeros. */
_Static_assert(!RTGPROF_HOSTED || sizeof(union endpoint) == sizeof(struct rtgprof_peer),
               "a peer holds any address");

static int descriptor = -1;
static socklen_t endpoint_bytes;
static union endpoint local;
static union endpoint allowed; /* of no family if anyone is */

#if RTGPROF_HOSTED
bool (*rtgprof_udp_screen)(uint16_t port, const uint8_t *packet, int size);
#endif

/* Returns the size of the endpoint, or 0. */
RTGPROF_UNPROFILED static socklen_t parse_endpoint(const char *text, uint16_t port,
                                                   union endpoint *endpoint)
{
    memset(endpoint, 0, sizeof *endpoint);
#if RTGPROF_HOSTED
    if (text && inet_pton(AF_INET6, text, &endpoint->v6.sin6_addr) == 1) {
        endpoint->v6.sin6_family = AF_INET6;
        endpoint->v6.sin6_port = htons(port);
        return sizeof endpoint->v6;
    }
#endif
    endpoint->v4.sin_family = AF_INET;
    endpoint->v4.sin_port = htons(port);
    if (text && inet_pton(AF_INET, text, (char *)&endpoint->v4.sin_addr) != 1)
        return 0;
    return sizeof endpoint->v4;
}

RTGPROF_UNPROFILED static bool is_allowed(const union endpoint *from)
{
#if RTGPROF_HOSTED
    if (allowed.any.sa_family == AF_INET6)
        return memcmp(&from->v6.sin6_addr, &allowed.v6.sin6_addr, sizeof from->v6.sin6_addr) == 0;
#endif
    return !allowed.any.sa_family || from->v4.sin_addr.s_addr == allowed.v4.sin_addr.s_addr;
}

/* A daemon may close every descriptor, and then get our number for one of its own. */
RTGPROF_UNPROFILED static bool still_ours(void)
{
    union endpoint bound = {.peer = {{0}}};
    socklen_t size = sizeof bound;
    return getsockname(descriptor, &bound.any, &size) == 0 &&
           memcmp(&bound.peer, &local.peer, sizeof bound.peer) == 0;
}

RTGPROF_UNPROFILED int rtgprof_udp_open(const char *address, uint16_t port, const char *only_peer)
{
    memset(&allowed, 0, sizeof allowed);
    endpoint_bytes = parse_endpoint(address, port, &local);
    if (!endpoint_bytes ||
        (only_peer && parse_endpoint(only_peer, 0, &allowed) != endpoint_bytes)) {
        errno = EINVAL;
        return -1;
    }
    descriptor = socket(local.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
#if RTGPROF_HOSTED
    descriptor = rtgprof_above_standard_streams(descriptor);
#endif
    socklen_t size = sizeof local;
    if (descriptor >= 0 && (bind(descriptor, &local.any, endpoint_bytes) != 0 ||
                            getsockname(descriptor, &local.any, &size) != 0)) {
        int cause = errno;
        close(descriptor);
        descriptor = -1;
        errno = cause;
    }
    return descriptor;
}

RTGPROF_UNPROFILED static bool wait_for_packet(uint32_t wait_ms)
{
#if RTGPROF_HOSTED
    struct pollfd watched = {.fd = descriptor, .events = POLLIN};
    return poll(&watched, 1, wait_ms == RTGPROF_TFTPD_IDLE ? -1 : (int)wait_ms) > 0;
#else
    fd_set watched;
    FD_ZERO(&watched);
    FD_SET(descriptor, &watched);
    struct timeval wait = {.tv_sec = wait_ms / 1000, .tv_usec = wait_ms % 1000 * 1000};
    return select(descriptor + 1, &watched, NULL, NULL,
                  wait_ms == RTGPROF_TFTPD_IDLE ? NULL : &wait) > 0;
#endif
}

RTGPROF_UNPROFILED int rtgprof_udp_receive(struct rtgprof_peer *peer, uint8_t *packet,
                                           uint32_t wait_ms)
{
    bool ready = descriptor >= 0 && wait_for_packet(wait_ms);
    if (!still_ours())
        return -1;
    if (!ready)
        return 0;
    union endpoint from = {.peer = {{0}}};
    socklen_t from_bytes = sizeof from;
    int size = (int)recvfrom(descriptor, packet, RTGPROF_TFTPD_REQUEST_BYTES, MSG_DONTWAIT,
                             &from.any, &from_bytes);
    *peer = from.peer;
#if RTGPROF_HOSTED
    if (size > 0 && rtgprof_udp_screen &&
        !rtgprof_udp_screen(ntohs(from.v4.sin_port), packet, size))
        return 0;
#endif
    return size > 0 && is_allowed(&from) ? size : 0;
}

RTGPROF_UNPROFILED void rtgprof_udp_send(const struct rtgprof_peer *peer, const void *packet,
                                         size_t size)
{
    union endpoint to = {.peer = *peer};
    if (still_ours())
        (void)sendto(descriptor, packet, size, MSG_DONTWAIT, &to.any, endpoint_bytes);
}

RTGPROF_UNPROFILED void rtgprof_udp_close(void)
{
    rtgprof_tftpd_drop();
    if (still_ours())
        close(descriptor);
    descriptor = -1;
}

#endif
