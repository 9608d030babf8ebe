# The firmware that tests/system/boards runs.

include mk/firmware/rules.mk

# test_firmware NAME,BOARD,SOURCES[,LEFT OUT]
test_firmware = $(eval $(call firmware,$(1),$(2),$(3),$(4))) \
    $(eval HEAVY_TEST_INPUTS += $(FIRMWARE)/$(2)/$(1).elf)

$(foreach board,$(BOARDS), \
    $(call test_firmware,threads,$(board),tests/firmware/threads.pg.c \
        $(call scheduler_sources,$(board))) \
    $(call test_firmware,arguments,$(board),tests/firmware/arguments.pg.c) \
    $(call test_firmware,conventions,$(board),tests/firmware/conventions.pg.c) \
    $(call test_firmware,many-threads,$(board),tests/firmware/many_threads.c) \
    $(call test_firmware,racing-control,$(board),tests/firmware/racing_control.pg.c \
        $(call scheduler_sources,$(board))) \
    $(call test_firmware,lock-step,$(board),tests/firmware/lock_step.c) \
    $(call test_firmware,overhead,$(board),tests/firmware/overhead.c) \
    $(call test_firmware,places,$(board),tests/firmware/places.pg.c) \
    $(call test_firmware,racing-calls,$(board),tests/firmware/racing_calls.pg.c) \
    $(call test_firmware,saturation,$(board),tests/firmware/saturation.pg.c))
$(FIRMWARE)/%/conventions.elf: FIRMWARE_LDFLAGS += -Wl,--wrap=rtgprof_clock,--wrap=rtgprof_timer_reload

$(eval $(call firmware_variant,riscv-virt-smp,riscv-virt,-DRTGPROF_CORES=2))
$(call test_firmware,two-cores,riscv-virt-smp,tests/firmware/two_cores.pg.c)

$(call test_firmware,clock-wraps,mps2-an385,tests/firmware/clock_wraps.c)
$(call test_firmware,long-tail,mps2-an385,tests/firmware/long_tail.c)
$(call test_firmware,ecos-hal,mps2-an385,tests/firmware/ecos_hal.pg.c,%-profiler.c)
$(call test_firmware,late-causes,mps2-an385,tests/firmware/late_causes.c \
    $(call scheduler_sources,mps2-an385))

# A board for one test: STM32F405, with the library's own timer.
STM32_STAND_IN := -isystem tests/stand-ins/stm32 -DRTGPROF_TIMER_STM32='<stm32_device.h>'
netduinoplus2.tools := $(mps2-an386.tools)
netduinoplus2.flags := $(mps2-an386.flags) $(STM32_STAND_IN)
netduinoplus2.link := $(call board_link,tests/firmware/stm32) --specs=nano.specs
netduinoplus2.sources := $(addprefix $(BOARDS_DIR)/,startup.c console.c semihosting.c cortex-m/cpu.c)
$(eval $(call firmware_variant,netduinoplus2,netduinoplus2))
$(call test_firmware,stm32-timer,netduinoplus2,tests/firmware/stm32_timer.c)
$(addprefix $(BUILD)/tidy/,target/timers/stm32.c tests/firmware/stm32_timer.c): \
    FIRMWARE_CPPFLAGS += $(STM32_STAND_IN)
