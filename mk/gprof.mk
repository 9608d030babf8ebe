# Comparisons with GNU gprof.

GPROF_BENCH := $(BUILD)/bench/gprof
GOOGLETEST := /usr/src/googletest/googletest

QUICK_TEST_PACKAGES += gprof
BENCH_PACKAGES += gprof gprof-bench
BENCH_INPUTS += $(GPROF_BENCH)/real.gmon
BENCHES += bench-gprof

# A real program with about 1 MB of code, all of it with line numbers.
$(GPROF_BENCH)/real.gmon:
	@mkdir -p $(@D)
	$(CXX) -g -pg -I$(GOOGLETEST) -I$(GOOGLETEST)/include -o $(@D)/real -pthread \
	    $(GOOGLETEST)/src/gtest-all.cc $(GOOGLETEST)/src/gtest_main.cc \
	    $(GOOGLETEST)/samples/sample[124].cc $(GOOGLETEST)/samples/sample[1-8]_unittest.cc
	cd $(@D) && ./real --gtest_repeat=200 >/dev/null && mv gmon.out real.gmon

bench-gprof: $(BUILD)/bin/rtgprof $(GPROF_BENCH)/real.gmon
	$(PYTHON) tests/bench/gprof_speed.py $(RTGPROF) $(GPROF_BENCH)
