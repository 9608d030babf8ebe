# The core on a pretend CPU, read back by the host's own reader.

CORE_TEST_FLAGS = $(HOST_CPPFLAGS) -Itarget/include -Itests/unit/core \
    -DRTGPROF_PRIMITIVES='"tests/unit/core/primitives.h"'
CORE_TEST_SMP_FLAGS := -DRTGPROF_CORES=4 -DRTGPROF_RAM_BYTES=32768
CORE_TEST_COMMON := $(CORE_SOURCES) tests/unit/harness.c tests/unit/core/machine.c
CORE_TEST_HEADERS := $(wildcard target/core/*.h target/arch/*.h target/include/rtgprof/*.h gmon/*.h \
    tests/unit/core/*.h)

UNIT_TESTS += $(BUILD)/unit/core $(BUILD)/unit/core-smp

$(BUILD)/unit/core: $(wildcard tests/unit/core/test_*.c)
$(BUILD)/unit/core-smp: tests/unit/core/smp.c
$(BUILD)/unit/core-smp $(BUILD)/tidy/tests/unit/core/smp.c: CORE_TEST_FLAGS += $(CORE_TEST_SMP_FLAGS)
$(BUILD)/unit/core $(BUILD)/unit/core-smp: $(CORE_TEST_COMMON) $(CORE_TEST_HEADERS) $(HOST_ARCHIVE)
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(CORE_TEST_FLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $(filter %.c,$^) \
	    $(HOST_ARCHIVE) $(HOST_LIBS) -lcunit -o $@

TIDY_SOURCES += $(wildcard tests/unit/core/*.c)
$(BUILD)/tidy/tests/unit/core/%: TIDY_FLAGS = $(CORE_TEST_FLAGS)
