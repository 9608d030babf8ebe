# Tests and benchmark of the schedule, call-trace and deadline analyses.

QUICK_TEST_PACKAGES += trace
BENCH_PACKAGES += trace-bench
BENCHES += bench-trace

TIDY_SOURCES += $(wildcard tests/system/tracing/programs/*)
$(BUILD)/tidy/tests/system/tracing/%: TIDY_FLAGS = -Itarget/include

bench-trace: $(BUILD)/bin/rtgprof
	PYTHONPATH=tests/tools $(PYTHON) tests/bench/trace_speed.py $(RTGPROF)
