# The speed of the schedule, call-trace and deadline analyses.

BENCH_PACKAGES += trace-bench
BENCHES += bench-trace

bench-trace: $(BUILD)/bin/rtgprof
	PYTHONPATH=tests/tools $(PYTHON) tests/bench/trace_speed.py $(RTGPROF)
