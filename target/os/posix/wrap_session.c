/* The call with which a program becomes a daemon. */
#include <sys/types.h>

#include "port.h"
#include "wrap.h"

WRAP_RETURNING(setsid, pid_t, void)
{
    pid_t session = __real_setsid();
    if (session > 0)
        rtgprof_port_detach();
    return session;
}
