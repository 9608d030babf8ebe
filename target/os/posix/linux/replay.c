#include "replay.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../notes.h"
#include "../system.h"
#include "../timers.h"
#include "../usage.h"

#define NOBODY UINT32_MAX
#define FIRST_PID_NAMESPACE 0xeffffffcU

/* The start of a FORK or EXIT record, after its header. */
struct family {
    uint32_t process, parent_process, thread, parent_thread;
};

static struct cpu {
    struct rtgprof_writer writer; /* no stream if the CPU is not watched */
    uint32_t thread;              /* the kernel's ID for what runs there, or NOBODY */
    uint64_t time;                /* up to which its events have been written */
} cpus[RTGPROF_CPUS];

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared here */
#define FOR_EACH_CPU(cpu)                                          \
    for (struct cpu *cpu = cpus; cpu < cpus + RTGPROF_CPUS; cpu++) \
        if (cpu->writer.stream)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint32_t own_process, period;
static bool sees_all;
static rtgprof_thread idle_slot;
static struct rtgprof_writer *own_writer;

/* From here the core's hooks write to this CPU's stream, as of `time`. */
static void speak_for(struct cpu *cpu, uint64_t time)
{
    cpu->time = time > cpu->time ? time : cpu->time;
    rtgprof_self.writer = &cpu->writer;
    rtgprof_self.stated_time = cpu->time;
}

static void occupy(struct cpu *cpu, uint32_t thread, rtgprof_thread slot)
{
    cpu->thread = thread;
    rtgprof_thread_switch(slot);
}

static struct rtgprof_task *add_foreign(uint32_t process, uint32_t thread)
{
    struct rtgprof_task *task = rtgprof_task_add_foreign(thread, process);
    if (task) {
        struct rtgprof_thread_facts *facts = &rtgprof_thread_facts[rtgprof_task_slot(task)];
        rtgprof_system_describe(task);
        rtgprof_system_process(process, facts->process_name, &facts->resident_bytes);
    } else {
        rtgprof_note(RTGPROF_NOTE_FOREIGN_THREADS,
                     "the table has no room for more threads of other processes, so the time of "
                     "the latest is shown as unknown; reset the profile to make room");
    }
    return task;
}

/* NULL for the idle thread, one that has ended, and one that is not ours to follow. */
static struct rtgprof_task *task_of(uint32_t process, uint32_t thread)
{
    if (thread == 0 || thread == NOBODY || process == NOBODY)
        return NULL;
    struct rtgprof_task *task =
        process == own_process ? rtgprof_task_add(thread) : rtgprof_task_find(thread);
    if (!task && process != own_process && sees_all)
        task = add_foreign(process, thread);
    return task && !task->ended_at ? task : NULL;
}

static void change_state(struct rtgprof_task *task, enum rtgprof_task_state state, uint64_t time)
{
    if (task) {
        rtgprof_usage_settle(task, time);
        task->state = state;
    }
}

static void switch_in(struct cpu *cpu, struct rtgprof_perf_origin origin, struct rtgprof_task *task)
{
    change_state(task, RTGPROF_TASK_RUNNING, cpu->time);
    if (task)
        task->cpus_used |= (uint64_t)1 << (cpu - cpus) % 64;
    bool beyond_table = origin.process == own_process && !task && !rtgprof_task_find(origin.thread);
    rtgprof_thread slot = origin.thread == 0 ? idle_slot : RTGPROF_NO_THREAD;
    occupy(cpu, origin.thread, task || beyond_table ? rtgprof_task_slot(task) : slot);
}

static void switch_out(struct cpu *cpu, struct rtgprof_task *task, bool preempted)
{
    change_state(task, preempted ? RTGPROF_TASK_PREEMPTED : RTGPROF_TASK_WAITING, cpu->time);
    if (!preempted && rtgprof_task_slot(task) > RTGPROF_OTHER_THREADS)
        rtgprof_thread_block(RTGPROF_WAIT_UNKNOWN, NULL, NULL);
    /* Where every switch is seen, the next record says who follows. */
    if (!sees_all)
        occupy(cpu, NOBODY, RTGPROF_NO_THREAD);
}

static void take_sample(struct rtgprof_task *task, const union rtgprof_perf_record *record)
{
    static unsigned short seed[3];
    if (!rtgprof_is_counting() ||
        (task && rtgprof_timer_stands_in(task, rtgprof_perf_origin(record).time)))
        return;
    rtgprof_sampling.sampled_ns += period;
    if (task)
        task->unsampled -= period;
    /* Dropping the surplus at random makes each sample stand for one whole interval. */
    if (erand48(seed) * rtgprof_run()->interval_ns >= period)
        return;
    bool in_user = (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    uintptr_t pc = in_user ? record->words[1] : RTGPROF_SAMPLE_KERNEL;
    rtgprof_samples_add(pc, rtgprof_task_slot(task), 1);
    rtgprof_record(RTGPROF_SAMPLES, RTGPROF_EVENT_SAMPLE, pc, 0);
}

static void begin_thread(const union rtgprof_perf_record *record, const struct rtgprof_task *parent,
                         uint64_t time)
{
    struct family family;
    memcpy(&family, record->words + 1, sizeof family);
    struct rtgprof_task *task = rtgprof_task_find(family.thread);
    if (task && task->ended_at)
        rtgprof_task_remove(task);
    if (!(task = task_of(family.process, family.thread)))
        return;
    if (!task->charged_at)
        task->charged_at = time;
    change_state(task, RTGPROF_TASK_PREEMPTED, time);
    rtgprof_thread slot = rtgprof_task_slot(task);
    if (slot == RTGPROF_OTHER_THREADS)
        return;
    if (!*rtgprof_name_of(slot))
        rtgprof_task_name(task, rtgprof_name_of(rtgprof_task_slot(parent)));
    rtgprof_record(RTGPROF_WAITS, rtgprof_event(RTGPROF_EVENT_THREAD_CREATE, slot), 0, 0);
    rtgprof_record(RTGPROF_WAITS, rtgprof_event(RTGPROF_EVENT_READY, slot), 0, 0);
}

static void end_thread(struct cpu *cpu, struct rtgprof_task *task)
{
    if (task) {
        rtgprof_record(RTGPROF_WAITS,
                       rtgprof_event(RTGPROF_EVENT_THREAD_EXIT, rtgprof_task_slot(task)), 0, 0);
        rtgprof_usage_end(task, cpu->time);
    }
    occupy(cpu, sees_all ? cpu->thread : NOBODY, RTGPROF_NO_THREAD);
}

static void rename_thread(const union rtgprof_perf_record *record)
{
    uint32_t ids[2];
    memcpy(ids, record->words + 1, sizeof ids);
    struct rtgprof_task *task = task_of(ids[0], ids[1]);
    if (task)
        rtgprof_task_name(task, (const char *)(record->words + 2));
}

static void lose_records(struct cpu *cpu, uint64_t count)
{
    change_state(rtgprof_task_find(cpu->thread), RTGPROF_TASK_WAITING, cpu->time);
    rtgprof_stream_lose(cpu->writer.stream, count);
    cpu->thread = NOBODY;
    rtgprof_sampling.interrupted = true;
    rtgprof_note(RTGPROF_NOTE_LOST_RECORDS,
                 "the kernel's buffer overflowed while the profiler's thread waited for a CPU, so "
                 "the counts of switches and the pre-empted times are too low");
}

void rtgprof_replay(unsigned cpu_number, const union rtgprof_perf_record *record)
{
    struct cpu *cpu = &cpus[cpu_number];
    struct rtgprof_perf_origin origin = rtgprof_perf_origin(record);
    uint32_t type = record->header.type;
    bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
    bool arrives = is_switch && !(record->header.misc & PERF_RECORD_MISC_SWITCH_OUT);
    if (type == PERF_RECORD_LOST) {
        lose_records(cpu, record->words[2]);
        speak_for(cpu, origin.time);
        return;
    }
    rtgprof_sampling.interrupted |= type == PERF_RECORD_THROTTLE;
    if (origin.process != own_process && !sees_all)
        return;

    speak_for(cpu, arrives ? origin.time : 0);
    struct rtgprof_task *task = task_of(origin.process, origin.thread);
    /* A thread that was not seen to arrive was already there when the records began. */
    if (arrives || cpu->thread != origin.thread)
        switch_in(cpu, origin, task);
    speak_for(cpu, origin.time);

    if (arrives && task)
        task->seen.switches++;
    else if (is_switch && !arrives)
        switch_out(cpu, task, record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
    else if (type == PERF_RECORD_SAMPLE && origin.process == own_process)
        take_sample(task, record);
    else if (type == PERF_RECORD_FORK)
        begin_thread(record, task, origin.time);
    else if (type == PERF_RECORD_EXIT)
        end_thread(cpu, task);
    else if (type == PERF_RECORD_COMM)
        rename_thread(record);
}

void rtgprof_replay_begin_batch(void)
{
    own_writer = rtgprof_self.writer;
    /* If the window has just opened, a block must say who had each CPU then. */
    FOR_EACH_CPU(cpu)
    {
        speak_for(cpu, rtgprof_run()->now);
        rtgprof_ring_catch_up();
    }
}

void rtgprof_replay_end_batch(void)
{
    rtgprof_self.writer = own_writer;
    rtgprof_self.stated_time = 0;
}

void rtgprof_replay_add_cpu(unsigned cpu_number)
{
    struct rtgprof_stream *stream =
        rtgprof_stream_begin(cpu_number, RTGPROF_STREAM_CORE, cpu_number, RTGPROF_NO_THREAD);
    cpus[cpu_number] = (struct cpu){.writer.stream = stream, .thread = NOBODY};
}

/* Inside a container, threads outside it have the idle thread's ID. */
static void claim_idle_slot(void)
{
    struct stat status;
    if (stat("/proc/self/ns/pid", &status) == 0 && status.st_ino != FIRST_PID_NAMESPACE) {
        rtgprof_note(RTGPROF_NOTE_SCOPE, "processes outside this PID namespace cannot be told "
                                         "from idle time, so both are shown as unknown");
    } else if ((idle_slot = rtgprof_slot_claim(0, RTGPROF_THREAD_IDLE | RTGPROF_THREAD_FOREIGN))) {
        rtgprof_thread_name(idle_slot, "idle");
    }
}

void rtgprof_replay_start(uint32_t period_ns, bool system_wide)
{
    own_process = (uint32_t)getpid();
    period = period_ns;
    sees_all = system_wide;
    if (sees_all)
        claim_idle_slot();
}

void rtgprof_replay_stop(void)
{
    FOR_EACH_CPU(cpu)
    {
        rtgprof_stream_end(cpu->writer.stream);
        cpu->writer.stream = NULL;
    }
    FOR_EACH_TASK(task)
    {
        task->state = RTGPROF_TASK_WAITING;
        if (task->foreign_process) {
            rtgprof_thread slot = rtgprof_task_slot(task);
            rtgprof_task_remove(task);
            rtgprof_slot_free(slot);
        }
    }
    if (idle_slot)
        rtgprof_slot_free(idle_slot);
    idle_slot = RTGPROF_NO_THREAD;
}
