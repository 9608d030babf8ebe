/* Notes a library before it goes. Apart from the other wrappers, since it may need -ldl. */
#include "modules.h"
#include "port.h"
#include "wrap.h"

WRAP(dlclose, void *library)
{
    rtgprof_control_enter();
    rtgprof_modules_freeze(false); /* the program trusts the loader, so we may too */
    rtgprof_port_flush();
    rtgprof_control_leave();
    return __real_dlclose(library);
}
