# make bench-target: exact costs on Cortex-M3, in $(BUILD)/bench/target.tsv.

include mk/firmware/rules.mk

# 12,480 bytes of arcs.
$(eval $(call firmware_variant,mps2-an385-arcs,mps2-an385,-DRTGPROF_RAM_BYTES=24576 \
    -DRTGPROF_ARCS=1040))
$(eval $(call firmware_variant,mps2-an385-small,mps2-an385,-Os))

ARC_WORKLOAD := $(FIRMWARE)/arc_workload.c
$(ARC_WORKLOAD): tests/tools/arc_workload.py
	@mkdir -p $(@D)
	@$(PYTHON) $< >$@
$(call firmware_objects,mps2-an385-arcs,$(ARC_WORKLOAD) $(call with_pg,$(ARC_WORKLOAD))): \
    FIRMWARE_CFLAGS += -w
$(eval $(call firmware,plain-calls,mps2-an385-arcs,$(ARC_WORKLOAD) tests/firmware/call_costs.c))
$(eval $(call firmware,counted-calls,mps2-an385-arcs,$(call with_pg,$(ARC_WORKLOAD)) \
    tests/firmware/call_costs.c))

HOOK_COST_SOURCES := tests/firmware/hook_costs.c tests/firmware/empty.c \
    $(call with_pg,tests/firmware/empty.c) $(call with_tracing,tests/firmware/empty.c)
$(foreach variant,mps2-an385 mps2-an385-small, \
    $(eval $(call firmware,hook-costs,$(variant),$(HOOK_COST_SOURCES))))
$(FIRMWARE)/%/tests/firmware/empty.pg.o: FIRMWARE_CFLAGS += -DNAME=empty_counted
$(FIRMWARE)/%/tests/firmware/empty.traced.o: FIRMWARE_CFLAGS += -DNAME=empty_traced

BENCH_TARGET_INPUTS := $(addprefix $(FIRMWARE)/mps2-an385,-arcs/plain-calls.elf \
    -arcs/counted-calls.elf /hook-costs.elf -small/hook-costs.elf)
HEAVY_TEST_INPUTS += $(BENCH_TARGET_INPUTS)

.PHONY: bench-target
bench-target:
	@scripts/install-packages test boards
	@+$(SUBMAKE) $(BENCH_TARGET_INPUTS)
	@$(PYTHON) tests/bench/target.py $(BUILD)
