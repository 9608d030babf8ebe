# Users build the kernel ports with their own kernels. Here they meet stand-in headers.

STAND_IN_FLAGS = $(HOST_CPPFLAGS) -Itarget/include
PRETEND_CPU := -DRTGPROF_PRIMITIVES='"tests/unit/kernels/primitives.h"'
ECOS_STAND_IN := -D__ECOS -isystem tests/stand-ins/ecos -include stand_in.h -Itarget/compat
THREADX_STAND_IN := -isystem tests/stand-ins/threadx $(PRETEND_CPU)
FREERTOS_STAND_IN := -isystem tests/stand-ins/freertos $(PRETEND_CPU) -DRTGPROF_RAM_BYTES=32768 \
    -DconfigUSE_TICKLESS_IDLE=1

KERNEL_TESTS := $(addprefix $(BUILD)/unit/,ecos freertos threadx)
UNIT_TESTS += $(KERNEL_TESTS)
STAND_IN_SOURCES := $(wildcard $(addprefix target/os/,ecos/*.c freertos/*.c threadx/*.c) \
    tests/unit/kernels/*.c)
STAND_IN_STAMPS := $(addprefix $(BUILD)/tidy/,$(STAND_IN_SOURCES))
TIDY_SOURCES += $(STAND_IN_SOURCES)

$(BUILD)/unit/ecos: $(filter-out %/tftp_thread.c,$(wildcard target/os/ecos/*))
$(BUILD)/unit/freertos: $(wildcard target/os/freertos/*)
$(BUILD)/unit/threadx: target/os/threadx/threadx.c
$(KERNEL_TESTS): $(BUILD)/unit/%: tests/unit/kernels/test_%.c \
    tests/unit/kernels/journal.c tests/unit/harness.c $(wildcard tests/stand-ins/*/*.h \
    tests/unit/kernels/*.h target/core/*.h target/include/rtgprof/*.h)
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(STAND_IN_FLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $(filter %.c,$^) \
	    $(HOST_LIBS) -lcunit -o $@

# with_kernel KERNEL: its unit test, and the lint stamps of that test and of the port.
with_kernel = $(BUILD)/unit/$(1) $(filter %/test_$(1).c $(BUILD)/tidy/target/os/$(1)/%,$(STAND_IN_STAMPS))
$(call with_kernel,ecos): STAND_IN_FLAGS += $(ECOS_STAND_IN)
$(call with_kernel,freertos): STAND_IN_FLAGS += $(FREERTOS_STAND_IN)
$(call with_kernel,threadx): STAND_IN_FLAGS += $(THREADX_STAND_IN)
$(STAND_IN_STAMPS): TIDY_FLAGS = $(STAND_IN_FLAGS)

# These two compile to nothing unless they are asked for.
$(BUILD)/tidy/target/os/freertos/tftp_task.c: STAND_IN_FLAGS += -DRTGPROF_FREERTOS_TFTP=1 \
    $(LWIP_HOST_CPPFLAGS)
$(BUILD)/tidy/target/os/freertos/systick.c: TIDY_FLAGS = $(CORE_CPPFLAGS) -DRTGPROF_TIMER_SYSTICK=1 \
    -isystem tests/stand-ins/freertos --target=thumbv7m-none-eabi -ffreestanding
