/* What the files of the POSIX port need from each other and have no header of their own for. */
#ifndef RTGPROF_POSIX_PORT_H
#define RTGPROF_POSIX_PORT_H

#include "../../core/hosted.h"

/*
 * Inside rtgprof_control_enter().
 */

/* collect.c: sampling, and the thread that gathers what it yields. Returns 0 or a profile_error. */
int rtgprof_collect_start(uint32_t interval_ns);
void rtgprof_collect_stop(bool forked);
/* rtgprof_port_flush() with nothing put off, for the last snapshot. */
void rtgprof_collect_all(void);

/* helper.c: starts a thread that takes none of the application's signals, at normal priority. */
bool rtgprof_helper_start(void *(*function)(void *));
void rtgprof_helper_end(void);
unsigned rtgprof_helper_count(void);
void rtgprof_helpers_forget(void);

/* file.c: the snapshot that PROFILE_FILE or QPROF_FILE asks for, if any. None is written before the
 * first of these, or after the second. */
void rtgprof_file_begin(void);
void rtgprof_file_forget(void);
void rtgprof_file_write(void);
/* Writes it if a second has passed. It lets go of the lock meanwhile. */
void rtgprof_file_keep(void);

/* port.c: in a child that may be a daemon, acts on what has become of the parent. */
void rtgprof_port_watch_parent(bool briefly);

/* server.c: starts the TFTP thread unless it runs. A failure costs only TFTP. */
void rtgprof_server_start(void);
/* The same, where the parent served. */
void rtgprof_server_resume(void);

/* If `rtgprof record` is running, pauses and gives it a moment to fetch the end. It lets go of the
 * lock meanwhile. */
void rtgprof_server_linger(void);
void rtgprof_server_forget(void);

/*
 * From any thread.
 */

/* port.c: around the calls that make a daemon. */
void rtgprof_port_before_daemon(void);
void rtgprof_port_detach(void);

/* records.c: for rtgprof_live.port_record. */
bool rtgprof_port_record(unsigned index, struct rtgprof_section *section, void *record);

/* threads.c: a new thread is sampled from now, and leaves its last figures when it ends. */
void rtgprof_thread_begin(void);

/* Measures the cycle counter against CLOCK_MONOTONIC, which takes 0.2 ms. */
void rtgprof_call_clock_calibrate(void);

/* qprofiler.c: acts on the QPROF_* variables, once; and on their signals. */
void rtgprof_qprofiler_begin(void);
void rtgprof_qprofiler_poll(void);
bool rtgprof_qprofiler_backtraces(void);
const char *rtgprof_qprofiler_file(void);

#endif
