# Programs written against earlier releases, for tests/system/test_released.py.

include mk/firmware/rules.mk

$(foreach board,$(BOARDS),$(eval $(call firmware,released-1,$(board),tests/released/1/program.pg.c)))
HEAVY_TEST_INPUTS += $(BOARDS:%=$(FIRMWARE)/%/released-1.elf)

TIDY_SOURCES += $(wildcard tests/released/*/*.c)
$(BUILD)/tidy/tests/released/%: TIDY_FLAGS = $(CORE_CPPFLAGS) -Itarget/compat
