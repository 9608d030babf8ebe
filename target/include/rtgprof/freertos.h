/* Include this at the end of FreeRTOSConfig.h, and rebuild. docs/freertos.md is the guide. */
#ifndef RTGPROF_FREERTOS_H
#define RTGPROF_FREERTOS_H

#include <rtgprof/config.h>

#ifndef configMAX_PRIORITIES
#error "Include <rtgprof/freertos.h> at the end of FreeRTOSConfig.h"
#endif

/* It numbers the tasks and paints their stacks. */
#ifndef configUSE_TRACE_FACILITY
#define configUSE_TRACE_FACILITY 1
#elif !configUSE_TRACE_FACILITY
#error "rtgprof needs configUSE_TRACE_FACILITY set to 1"
#endif

/* A task's slot is kept in one of its thread-local pointers. uxTaskNumber would need no setting,
 * but any call of vTaskSetTaskNumber() would then send the hooks astray. */
#ifndef RTGPROF_FREERTOS_TLS_INDEX
#if defined(configNUM_THREAD_LOCAL_STORAGE_POINTERS) && configNUM_THREAD_LOCAL_STORAGE_POINTERS
#error "Define RTGPROF_FREERTOS_TLS_INDEX as the index of a thread-local pointer that is unused"
#endif
#undef configNUM_THREAD_LOCAL_STORAGE_POINTERS
#define configNUM_THREAD_LOCAL_STORAGE_POINTERS 1
#define RTGPROF_FREERTOS_TLS_INDEX 0
#elif RTGPROF_FREERTOS_TLS_INDEX >= configNUM_THREAD_LOCAL_STORAGE_POINTERS
#error "RTGPROF_FREERTOS_TLS_INDEX must be less than configNUM_THREAD_LOCAL_STORAGE_POINTERS"
#endif

#ifndef __ASSEMBLER__
#include <rtgprof/port.h>
#include <rtgprof/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On Cortex-M, make this the first line of every interrupt handler but the sampling timer's. It
 * lasts until the handler returns. Elsewhere, call the interrupt hooks of <rtgprof/port.h>. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define RTGPROF_INTERRUPT()                                                            \
    __attribute__((cleanup(rtgprof_freertos_leave), unused)) const int rtgprof_scope = \
        (rtgprof_freertos_enter(), 0)
#endif

/*
 * The rest is private. The kernel's structures are visible only where its trace macros expand, so
 * the macros take them apart.
 */

void rtgprof_freertos_enter(void);
void rtgprof_freertos_leave(const int *scope);
void rtgprof_freertos_kernel_enter(void);
void rtgprof_freertos_kernel_leave(void);
void rtgprof_freertos_from_interrupt(void);
void rtgprof_freertos_tick(uint32_t count, int suspended);
void rtgprof_freertos_sleep(void);
void rtgprof_freertos_slept(uint32_t ticks);

rtgprof_thread rtgprof_freertos_create(uintptr_t id, const char *name, unsigned priority,
                                       const void *stack, const char *idle_name);
void rtgprof_freertos_delete(rtgprof_thread task);
void rtgprof_freertos_priority(rtgprof_thread task, unsigned priority);
void rtgprof_freertos_wake(rtgprof_thread task);
void rtgprof_freertos_suspend(rtgprof_thread task, int running, const void *site);
void rtgprof_freertos_delay(uint32_t until, const void *site);
void rtgprof_freertos_block(enum rtgprof_wait reason, const void *object, const void *site);
void rtgprof_freertos_block_on_mutex(const void *mutex, rtgprof_thread holder, const void *site);
void rtgprof_freertos_block_on_notification(const void *site);
void rtgprof_freertos_expect_stream(enum rtgprof_wait reason, const void *buffer);
void rtgprof_freertos_forget_stream(void);
void rtgprof_freertos_forget_name(const void *object);

#ifdef __cplusplus
}
#endif

#include <rtgprof/freertos_trace.h>
#endif

#endif
