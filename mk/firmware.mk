# The examples for the emulated boards, and their demos.

ETHERNET_SOURCES := $(call with_pg,examples/ethernet/main.c examples/ethernet/vibration.c) \
    examples/ethernet/servers.c $(call scheduler_sources,mps2-an385) $(NETWORK_SOURCES)
$(eval $(call firmware,ethernet,mps2-an385,$(ETHERNET_SOURCES)))
HEAVY_TEST_INPUTS += $(FIRMWARE)/mps2-an385/ethernet.elf

$(foreach board,$(BOARDS),$(eval $(call firmware,bare-metal,$(board), \
    $(call with_pg,examples/bare-metal/main.c) $(if $(filter mps2-an385,$(board)),$(NETWORK_SOURCES)))))
$(FIRMWARE)/mps2-an385/examples/bare-metal/main.pg.o: FIRMWARE_CFLAGS += -DWITH_NETWORK
HEAVY_TEST_INPUTS += $(BOARDS:%=$(FIRMWARE)/%/bare-metal.elf)

$(eval $(call firmware,deadline-miss,mps2-an385,examples/deadline-miss/main.c \
    $(call scheduler_sources,mps2-an385)))
HEAVY_TEST_INPUTS += $(FIRMWARE)/mps2-an385/deadline-miss.elf

.PHONY: demo-board demo-late
demo-board:
	@scripts/install-packages build boards
	@+$(SUBMAKE) $(RTGPROF) $(FIRMWARE)/mps2-an385/ethernet.elf
	@install -D -m 644 $(FIRMWARE)/mps2-an385/ethernet.elf $(BUILD)/$@/app.elf
	@scripts/demo-board $(RTGPROF) $(BUILD)/$@

demo-late:
	@scripts/install-packages build boards
	@+$(SUBMAKE) $(RTGPROF) $(FIRMWARE)/mps2-an385/deadline-miss.elf
	@install -D -m 644 $(FIRMWARE)/mps2-an385/deadline-miss.elf $(BUILD)/$@/app.elf
	@cd $(BUILD)/$@ && rm -f snapshot && $(abspath $(BOARDS_DIR))/emulate mps2-an385 app.elf \
	    -icount shift=5,sleep=off -serial file:console.log 2>qemu.log || { cat *.log; exit 1; }
	$(RTGPROF) late $(BUILD)/$@/app.elf $(BUILD)/$@/snapshot
