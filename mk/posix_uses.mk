# The demo, tests and benchmark of the Linux library.

DEMO := $(BUILD)/demo/zlib_demo
POSIX_UNIT_TESTS := $(wildcard tests/unit/posix_*.c)

.PHONY: demo library-generic library-aarch64
demo:
	@scripts/install-packages build demo
	@+$(SUBMAKE) $(RTGPROF) $(DEMO)
	@PATH="$(abspath $(dir $(RTGPROF))):$$PATH" examples/zlib/fetch-and-report $(DEMO)

$(DEMO): examples/zlib/zlib_demo.c $(LIBRARY) $(LIBRARY_PC)
	@mkdir -p $(@D)
	$(CC) -O2 -g -pg $< $(LIBRARY_FLAGS) -l:libz.a -o $@

QUICK_TEST_PACKAGES += posix
QUICK_TEST_INPUTS += library-generic
HEAVY_TEST_PACKAGES += posix-aarch64
HEAVY_TEST_INPUTS += library-aarch64
UNIT_TESTS += $(BUILD)/unit/posix
THREAD_TESTS += $(BUILD)/unit/posix

library-generic:
	@+$(SUBMAKE) library BUILD=$(BUILD)/generic POSIX_SYSTEM=generic CFLAGS=-O1

library-aarch64:
	@+$(SUBMAKE) library BUILD=$(BUILD)/aarch64 CC=aarch64-linux-gnu-gcc CFLAGS=-O2

$(BUILD)/unit/posix: $(POSIX_UNIT_TESTS) tests/unit/harness.c $(LIBRARY) $(LIBRARY_PC)
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(POSIX_CPPFLAGS) -I. $(WARNINGS) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $(filter %.c,$^) \
	    $(LIBRARY_FLAGS) -lcunit -o $@

BENCH_PACKAGES += posix-bench
BENCHES += bench-calls

bench-calls: $(RTGPROF) $(LIBRARY) $(LIBRARY_PC)
	@$(PYTHON) tests/bench/call_cost.py $(RTGPROF) $(BUILD)/bench/calls $(LIBRARY_FLAGS)

POSIX_USERS := $(wildcard examples/zlib/*.c examples/sort/*.c examples/messages/*.c) \
    $(POSIX_UNIT_TESTS) tests/bench/call_cost.c
POSIX_TEST_PROGRAMS := $(wildcard tests/posix/*.c)
TIDY_SOURCES += $(POSIX_USERS) $(POSIX_TEST_PROGRAMS) tests/posix/threads.cpp
$(POSIX_USERS:%=$(BUILD)/tidy/%): TIDY_FLAGS = $(POSIX_CPPFLAGS) -I. -Itarget/compat
$(BUILD)/tidy/tests/posix/%: TIDY_FLAGS = -Itarget/include -Itarget/compat -D_GNU_SOURCE \
    -DVECTOR_BYTES=16
