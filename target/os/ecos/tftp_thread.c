/* The thread that serves TFTP over eCos's BSD sockets. */
#include <cyg/hal/hal_arch.h>
#include <cyg/infra/diag.h>
#include <cyg/kernel/kapi.h>
#include <errno.h>
#include <rtgprof/board.h>

#include "../../../tftpd/serve.h"

/* The network stack sends on its caller's stack, down to the driver. */
#define STACK_BYTES (CYGNUM_HAL_STACK_SIZE_TYPICAL + 1024)
#define NS_PER_MS 1000000U
#define TICK_NS ((uint32_t)(CYGNUM_HAL_RTC_NUMERATOR / CYGNUM_HAL_RTC_DENOMINATOR))

RTGPROF_UNPROFILED uint32_t rtgprof_port_milliseconds(void)
{
    return (uint32_t)(cyg_current_time() * TICK_NS / NS_PER_MS);
}

RTGPROF_UNPROFILED void rtgprof_port_give_way(uint32_t ms)
{
    cyg_thread_delay((ms * NS_PER_MS + TICK_NS - 1) / TICK_NS);
}

RTGPROF_UNPROFILED static void serve(cyg_addrword_t unused)
{
    (void)unused;
    for (;;) {
        if (rtgprof_udp_open(NULL, RTGPROF_TFTP_PORT, RTGPROF_TFTP_PEER) >= 0)
            rtgprof_tftpd_serve();
        diag_printf("rtgprof: no TFTP on port %d (errno %d); see CYGNUM_PROFILE_TFTP_PORT\n",
                    RTGPROF_TFTP_PORT, errno);
        /* The next profile_on() tries again. */
        cyg_thread_suspend(cyg_thread_self());
    }
}

RTGPROF_UNPROFILED int rtgprof_kernel_start(void)
{
    static uint8_t stack[STACK_BYTES] __attribute__((aligned(16)));
    static cyg_thread thread;
    static cyg_handle_t handle;
    cyg_scheduler_lock();
    if (!handle)
        cyg_thread_create(CYGNUM_PROFILE_TFTP_PRIORITY, serve, 0, "rtgprof", stack, sizeof stack,
                          &handle, &thread);
    cyg_thread_resume(handle);
    cyg_scheduler_unlock();
    return 0;
}
