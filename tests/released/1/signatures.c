/* Compiles only while every public name has the type or value that it was released with. */
#include <cyg/profile/profile.h>
#include <qprofiler.h>
#include <rtgprof/board.h>
#include <rtgprof/console.h>
#include <rtgprof/port.h>
#include <rtgprof/profile.h>

#define HAS_TYPE(name, type) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), type), #name)
#define HAS_VALUE(name, value) _Static_assert((name) == (value), #name)

HAS_TYPE(profile_on, int(void *, void *, int, int));
HAS_TYPE(profile_off, void(void));
HAS_TYPE(profile_pause, void(void));
HAS_TYPE(profile_resume, void(void));
HAS_TYPE(profile_reset, void(void));
HAS_TYPE(profile_trace_start, void(void));
HAS_TYPE(profile_trace_stop, void(void));
HAS_TYPE(profile_trace_classes, void(unsigned));
HAS_TYPE(profile_logf, void(const char *, ...));
HAS_TYPE(profile_job_begin, void(const char *, uint32_t));
HAS_TYPE(profile_job_begin_at, void(const char *, uint64_t, uint32_t));
HAS_TYPE(profile_job_end, void(void));
HAS_TYPE(profile_now, uint64_t(void));
HAS_TYPE(hal_enable_profile_timer, int(int));
HAS_TYPE(hal_disable_profile_timer, void(void));
HAS_TYPE(__profile_hit, void(uintptr_t));
HAS_TYPE(__profile_mcount, void(uintptr_t, uintptr_t));
HAS_TYPE(qprofiler_start, void(void));
HAS_TYPE(qprofiler_stop, void(void));
HAS_TYPE(qprofiler_set_mode, int(qprofiler_mode_t, qprofiler_method_t));
HAS_TYPE(qprofiler_backtrace_self, int(void **, int, int));
HAS_TYPE(rtgprof_thread_create, rtgprof_thread(uintptr_t, const char *, int));
HAS_TYPE(rtgprof_thread_name, void(rtgprof_thread, const char *));
HAS_TYPE(rtgprof_thread_priority, void(rtgprof_thread, int));
HAS_TYPE(rtgprof_thread_exit, void(rtgprof_thread));
HAS_TYPE(rtgprof_thread_idle, void(rtgprof_thread));
HAS_TYPE(rtgprof_thread_switch, void(rtgprof_thread));
HAS_TYPE(rtgprof_thread_ready, void(rtgprof_thread));
HAS_TYPE(rtgprof_thread_block, void(enum rtgprof_wait, const void *, const void *));
HAS_TYPE(rtgprof_thread_suspend, void(rtgprof_thread));
HAS_TYPE(rtgprof_interrupt_enter, void(unsigned));
HAS_TYPE(rtgprof_interrupt_exit, void(void));
HAS_TYPE(rtgprof_mutex_wait, void(const void *, rtgprof_thread, const void *));
HAS_TYPE(rtgprof_mutex_take, void(const void *));
HAS_TYPE(rtgprof_mutex_give, void(const void *));
HAS_TYPE(rtgprof_message_send, void(const void *, rtgprof_thread));
HAS_TYPE(rtgprof_message_receive, void(const void *, rtgprof_thread));
HAS_TYPE(rtgprof_message_reply, void(const void *, rtgprof_thread));
HAS_TYPE(rtgprof_object_name, void(const void *, const char *));
HAS_TYPE(rtgprof_sample, uint32_t(uintptr_t, unsigned));
HAS_TYPE(rtgprof_call, void(uintptr_t, uintptr_t));
HAS_TYPE(rtgprof_port_start, int(struct rtgprof_timing *));
HAS_TYPE(rtgprof_port_stop, void(void));
HAS_TYPE(rtgprof_timer_start, bool(struct rtgprof_timing *));
HAS_TYPE(rtgprof_timer_reload, void(uint32_t));
HAS_TYPE(rtgprof_timer_stop, void(void));
HAS_TYPE(rtgprof_clock_start, uint32_t(void));
HAS_TYPE(rtgprof_clock, uintptr_t(void));
HAS_TYPE(rtgprof_timer_ticks, uint32_t(struct rtgprof_timing *, uint32_t));
HAS_TYPE(rtgprof_sample_handler, void(void));
HAS_TYPE(rtgprof_timer_interrupt, void(uintptr_t, unsigned));
HAS_TYPE(rtgprof_kernel_start, int(void));
HAS_TYPE(rtgprof_console_receive, int(char));
HAS_TYPE(rtgprof_console_request, void(const char *));
HAS_TYPE(rtgprof_console_line, size_t(struct rtgprof_console *, char *));

HAS_VALUE(PROFILE_BAD_ARGUMENT, -1);
HAS_VALUE(PROFILE_NO_TIMER, -2);
HAS_VALUE(PROFILE_NO_RESOURCES, -3);
HAS_VALUE(PROFILE_WAITS, 1);
HAS_VALUE(PROFILE_INTERRUPTS, 2);
HAS_VALUE(PROFILE_MUTEXES, 4);
HAS_VALUE(PROFILE_MESSAGES, 8);
HAS_VALUE(PROFILE_SAMPLES, 16);
HAS_VALUE(PROFILE_FUNCTIONS, 32);
HAS_VALUE(PROFILE_JOBS, 64);
HAS_VALUE(PROFILE_LOG, 128);
HAS_VALUE(PROFILE_ALL_CLASSES, 65535);
HAS_VALUE(MODE_NONE, 0);
HAS_VALUE(MODE_KERNEL_TRACE, 1);
HAS_VALUE(MODE_LOG_FILE, 2);
HAS_VALUE(MODE_BACKTRACING, 3);
HAS_VALUE(METHOD_DEFAULT, 0);
HAS_VALUE(METHOD_CLOCK_CYCLES, 1);
HAS_VALUE(METHOD_REALTIME, 2);
HAS_VALUE(METHOD_PROCESSTIME, 3);
HAS_VALUE(METHOD_THREADTIME, 4);
HAS_VALUE(METHOD_ALLOC, 5);
HAS_VALUE(RTGPROF_WAIT_UNKNOWN, 0);
HAS_VALUE(RTGPROF_WAIT_SLEEP, 1);
HAS_VALUE(RTGPROF_WAIT_MUTEX, 2);
HAS_VALUE(RTGPROF_WAIT_SEMAPHORE, 3);
HAS_VALUE(RTGPROF_WAIT_RECEIVE, 4);
HAS_VALUE(RTGPROF_WAIT_SEND, 5);
HAS_VALUE(RTGPROF_WAIT_REPLY, 6);
HAS_VALUE(RTGPROF_WAIT_SIGNAL, 7);
HAS_VALUE(RTGPROF_WAIT_SUSPENDED, 8);
HAS_VALUE(RTGPROF_WAIT_IO, 9);
HAS_VALUE(RTGPROF_NO_THREAD, 0);
HAS_VALUE(RTGPROF_OTHER_THREADS, 1);
