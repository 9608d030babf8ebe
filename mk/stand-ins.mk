# Users build the eCos and ThreadX ports with their own kernels. Here they meet stand-in headers.

STAND_IN_FLAGS = $(HOST_CPPFLAGS) -Itarget/include
ECOS_STAND_IN := -D__ECOS -isystem tests/stand-ins/ecos -include stand_in.h -Itarget/compat
THREADX_STAND_IN := -isystem tests/stand-ins/threadx \
    -DRTGPROF_PRIMITIVES='"tests/unit/kernels/primitives.h"'

UNIT_TESTS += $(BUILD)/unit/ecos $(BUILD)/unit/threadx
STAND_IN_SOURCES := $(wildcard target/os/ecos/*.c target/os/threadx/*.c tests/unit/kernels/*.c)
STAND_IN_STAMPS := $(addprefix $(BUILD)/tidy/,$(STAND_IN_SOURCES))
TIDY_SOURCES += $(STAND_IN_SOURCES)

$(BUILD)/unit/ecos: $(filter-out %/tftp_thread.c,$(wildcard target/os/ecos/*))
$(BUILD)/unit/threadx: target/os/threadx/threadx.c
$(BUILD)/unit/ecos $(BUILD)/unit/threadx: $(BUILD)/unit/%: tests/unit/kernels/test_%.c \
    tests/unit/kernels/journal.c tests/unit/harness.c $(wildcard tests/stand-ins/*/*.h \
    tests/unit/kernels/*.h target/core/*.h target/include/rtgprof/*.h)
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(STAND_IN_FLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $(filter %.c,$^) \
	    $(HOST_LIBS) -lcunit -o $@

$(BUILD)/unit/ecos $(filter %_ecos.c $(BUILD)/tidy/target/os/ecos/%,$(STAND_IN_STAMPS)): \
    STAND_IN_FLAGS += $(ECOS_STAND_IN)
$(BUILD)/unit/threadx $(filter %threadx.c,$(STAND_IN_STAMPS)): STAND_IN_FLAGS += $(THREADX_STAND_IN)
$(STAND_IN_STAMPS): TIDY_FLAGS = $(STAND_IN_FLAGS)
