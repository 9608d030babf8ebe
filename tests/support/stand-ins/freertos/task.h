#include "FreeRTOS.h"

typedef struct task *TaskHandle_t;

BaseType_t xTaskCreate(void (*entry)(void *), const char *name, size_t words, void *argument,
                       UBaseType_t priority, TaskHandle_t *task);
TickType_t xTaskGetTickCount(void);
void vTaskDelay(TickType_t ticks);
void vTaskPrioritySet(TaskHandle_t task, UBaseType_t priority);
void vTaskSuspendAll(void);
BaseType_t xTaskResumeAll(void);
