/* <qprofiler.h> and the QPROF_* variables. */
#include "../../compat/qprofiler.h"

#include <signal.h>

#include "file_name.h"
#include "notes.h"
#include "port.h"
#include "settings.h"
#include "system.h"

#define BUCKET_BYTES 4
#define INTERVAL_US 1000
#define DEFAULT_FILE "rtgprof-%p.snapshot"
#define HIGHEST_SIGNAL 127

enum request {
    NO_REQUEST,
    PAUSE,
    RESUME,
};

static qprofiler_mode_t mode;
static bool mode_chosen, stopped;
static int resume_signal, request;

static bool records(qprofiler_mode_t some_mode)
{
    return some_mode == MODE_LOG_FILE || some_mode == MODE_KERNEL_TRACE;
}

const char *rtgprof_qprofiler_file(void)
{
    const char *file = rtgprof_system_setting("QPROF_FILE");
    return mode != MODE_LOG_FILE ? NULL : file ? file : DEFAULT_FILE;
}

bool rtgprof_qprofiler_backtraces(void)
{
    return RTGPROF_LOAD(mode) == MODE_BACKTRACING;
}

/* Until a mode is chosen, starting and stopping act on the profile of profile_on(). */
static void apply(void)
{
    if (stopped || (mode_chosen && !records(mode)))
        profile_pause();
    else
        profile_resume();
}

static bool switch_mode(qprofiler_mode_t wanted)
{
    qprofiler_mode_t before = mode;
    if (before == MODE_LOG_FILE && wanted != before && rtgprof_run()->state != RTGPROF_OFF)
        rtgprof_file_write();
    RTGPROF_STORE(mode, wanted);
    if (records(wanted) && rtgprof_run()->state == RTGPROF_OFF) {
        if (profile_on(NULL, NULL, BUCKET_BYTES, INTERVAL_US)) {
            RTGPROF_STORE(mode, before);
            return false;
        }
        /* Nothing may be left of the moment before the pause. */
        if (stopped) {
            profile_pause();
            profile_reset();
        }
    }
    rtgprof_file_name_choose();
    mode_chosen = true;
    apply();
    return true;
}

int qprofiler_set_mode(qprofiler_mode_t wanted, qprofiler_method_t method)
{
    if ((unsigned)wanted > MODE_BACKTRACING || (unsigned)method > METHOD_REALTIME)
        return -1;
    rtgprof_control_enter();
    bool done = switch_mode(wanted);
    rtgprof_control_leave();
    return done ? 0 : -1;
}

static void set_stopped(bool value)
{
    rtgprof_control_enter();
    stopped = value;
    if (!stopped && !mode_chosen && rtgprof_run()->state == RTGPROF_OFF &&
        rtgprof_system_setting("PROFILE_FILE"))
        switch_mode(MODE_LOG_FILE);
    else
        apply();
    rtgprof_control_leave();
}

void qprofiler_start(void)
{
    set_stopped(false);
}

void qprofiler_stop(void)
{
    set_stopped(true);
}

/* Pausing takes a lock, so the handler leaves it to the drain thread. */
static void note_signal(int signal)
{
    RTGPROF_STORE(request, signal == resume_signal ? RESUME : PAUSE);
}

void rtgprof_qprofiler_poll(void)
{
    int taken = __atomic_exchange_n(&request, NO_REQUEST, __ATOMIC_ACQ_REL);
    if (taken != NO_REQUEST)
        set_stopped(taken == PAUSE);
}

static int catch_signal(const char *variable)
{
    int signal = rtgprof_setting_number(variable, HIGHEST_SIGNAL, 0);
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    if (signal > 0 && sigaction(signal, &action, NULL))
        rtgprof_complain("%s is %d, which is no signal that can be caught", variable, signal);
    return signal;
}

static void print_help(void)
{
    rtgprof_complain("the variables of <qprofiler.h> are\n"
                     "  QPROF_FILE=PATH             profile, and write a snapshot at exit\n"
                     "  QPROF_KERNEL_TRACE=1        profile, for `rtgprof record` to fetch\n"
                     "  QPROF_BACKTRACING=1         allow qprofiler_backtrace_self()\n"
                     "  QPROF_AUTO_START=0          wait for QPROFILER_START() or a signal\n"
                     "  QPROF_METHOD=0, 1 or 2      the clock; all are CLOCK_MONOTONIC\n"
                     "  QPROF_SIG_STOP_PROFILING=N  pause on signal N\n"
                     "  QPROF_SIG_CONT_PROFILING=N  resume on signal N");
}

static qprofiler_mode_t mode_from_settings(void)
{
    bool file = rtgprof_system_setting("QPROF_FILE");
    bool trace = rtgprof_setting_number("QPROF_KERNEL_TRACE", 1, 0) == 1;
    bool backtracing = rtgprof_setting_number("QPROF_BACKTRACING", 1, 0) == 1;
    if (file + trace + backtracing > 1)
        rtgprof_complain("QPROF_FILE, QPROF_KERNEL_TRACE and QPROF_BACKTRACING exclude each other; "
                         "using %s",
                         file ? "QPROF_FILE" : "QPROF_KERNEL_TRACE");
    return file          ? MODE_LOG_FILE
           : trace       ? MODE_KERNEL_TRACE
           : backtracing ? MODE_BACKTRACING
                         : MODE_NONE;
}

void rtgprof_qprofiler_begin(void)
{
    if (rtgprof_setting_number("QPROF_HELP", 1, 0) == 1)
        print_help();
    stopped = rtgprof_setting_number("QPROF_AUTO_START", 1,
                                     rtgprof_setting_number("QPROF_START", 1, 1)) == 0;
    resume_signal = catch_signal("QPROF_SIG_CONT_PROFILING");
    catch_signal("QPROF_SIG_STOP_PROFILING");
    int method = rtgprof_setting_number("QPROF_METHOD", METHOD_ALLOC, METHOD_DEFAULT);
    if (method > METHOD_REALTIME)
        rtgprof_complain("QPROF_METHOD=%d is not supported; using 0", method);
    qprofiler_mode_t wanted = mode_from_settings();
    if (wanted != MODE_NONE && qprofiler_set_mode(wanted, METHOD_DEFAULT))
        rtgprof_complain("profiling could not be started: the system refused a timer or a thread");
}
