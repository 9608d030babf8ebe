# The freestanding core and its two file formats: what every port links.

CORE_SOURCES := $(sort $(wildcard target/core/*.c gmon/*.c))
CORE_CPPFLAGS := -std=gnu11 -Itarget/include

TIDY_SOURCES += $(CORE_SOURCES)
$(BUILD)/tidy/target/core/% $(BUILD)/tidy/gmon/%: TIDY_FLAGS = $(CORE_CPPFLAGS) \
    --target=thumbv7m-none-eabi -ffreestanding
