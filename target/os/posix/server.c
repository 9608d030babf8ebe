/* The TFTP thread. It outlasts profile_off(), so that a client is told why there is no profile. */
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "../../../tftpd/files.h"
#include "../../../tftpd/serve.h"
#include "notes.h"
#include "port.h"
#include "settings.h"
#include "system.h"

#if RTGPROF_TFTP
#define LINGER_MS 1000
#define RECORDER_PERIOD_MS 1000 /* it asks more often than this */

static bool serving;
static uint32_t recorder_heard_ms;

uint32_t rtgprof_port_milliseconds(void)
{
    return (uint32_t)(rtgprof_monotonic() / 1000000);
}

static void *server_thread(void *unused)
{
    (void)unused;
    rtgprof_system_name_self("rtgprof-tftp");
    rtgprof_thread_begin();
    for (uint32_t requests = 0; rtgprof_tftpd_step(RTGPROF_TFTPD_IDLE) >= 0;) {
        if (requests != rtgprof_recorder.requests)
            RTGPROF_STORE(recorder_heard_ms, rtgprof_port_milliseconds());
        requests = rtgprof_recorder.requests;
    }
    rtgprof_udp_close();
    rtgprof_complain("the program has closed the TFTP socket; profile_on() opens it again");
    rtgprof_control_enter();
    serving = false;
    rtgprof_helper_end();
    rtgprof_control_leave();
    return NULL;
}

static void announce_port(int descriptor, const char *address)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound;
    socklen_t size = sizeof bound;
    if (getsockname(descriptor, &bound.any, &size))
        return;
    if (bound.any.sa_family == AF_INET6)
        rtgprof_complain("serving tftp://[%s]:%d", address, ntohs(bound.v6.sin6_port));
    else
        rtgprof_complain("serving tftp://%s:%d", address, ntohs(bound.v4.sin_port));
}

void rtgprof_server_start(void)
{
    const char *port_text = rtgprof_system_setting("PROFILE_TFTP_PORT");
    if (serving || (port_text && strcmp(port_text, "off") == 0))
        return;
    const char *address = rtgprof_system_setting("PROFILE_TFTP_ADDR");
    const char *peer = rtgprof_system_setting("PROFILE_TFTP_PEER");
    address = address ? address : "127.0.0.1";
    int port = rtgprof_setting_number("PROFILE_TFTP_PORT", UINT16_MAX, RTGPROF_TFTP_PORT);
    if (port == RTGPROF_BAD_SETTING) {
        rtgprof_complain("profiling goes on without TFTP");
        return;
    }
    int descriptor = rtgprof_udp_open(address, (uint16_t)port, peer ? peer : RTGPROF_TFTP_PEER);
    if (descriptor < 0) {
        rtgprof_complain("cannot serve TFTP on %.60s port %d: %s; profiling goes on without it",
                         address, port,
                         errno == EINVAL       ? "PROFILE_TFTP_ADDR and PROFILE_TFTP_PEER must be "
                                                 "numeric addresses of one family"
                         : errno == EADDRINUSE ? "it is in use (choose another with "
                                                 "PROFILE_TFTP_PORT)"
                                               : strerror(errno));
    } else if (!(serving = rtgprof_helper_start(server_thread))) {
        rtgprof_udp_close();
        rtgprof_complain("cannot start the TFTP thread; profiling goes on without it");
    } else if (port == 0) {
        announce_port(descriptor, address);
    }
}

void rtgprof_server_linger(void)
{
    uint32_t began_ms = rtgprof_port_milliseconds();
    if (!serving || !RTGPROF_LOAD(rtgprof_recorder.requests) ||
        (int32_t)(began_ms - RTGPROF_LOAD(recorder_heard_ms)) > RECORDER_PERIOD_MS)
        return;
    profile_pause();
    uint32_t ticket = RTGPROF_LOAD(rtgprof_recorder.requests);
    rtgprof_control_leave();
    while ((int32_t)(RTGPROF_LOAD(rtgprof_recorder.counts_delivered) - ticket) <= 0 &&
           rtgprof_port_milliseconds() - began_ms < LINGER_MS)
        poll(NULL, 0, 1);
    rtgprof_control_enter();
}

void rtgprof_server_forget(void)
{
    if (serving)
        rtgprof_udp_close();
    serving = false;
}
#else
void rtgprof_server_start(void)
{
}

void rtgprof_server_linger(void)
{
}

void rtgprof_server_forget(void)
{
}
#endif
