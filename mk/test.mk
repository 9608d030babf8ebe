# Unit tests (CUnit) and system tests (pytest).

ADDRESS_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
PYTEST = RTGPROF_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) --dist loadfile
# Sanitizer runtimes older than the kernel fail at random under full address randomisation.
FIXED_ADDRESSES := setarch -R

.PHONY: test test-quick test-unit run-unit-tests run-thread-tests
test:
	@scripts/install-packages $(QUICK_TEST_PACKAGES) $(HEAVY_TEST_PACKAGES)
	@+$(SUBMAKE) WERROR=-Werror all $(QUICK_TEST_INPUTS) $(HEAVY_TEST_INPUTS) test-unit
	$(PYTEST)

test-quick:
	@scripts/install-packages $(QUICK_TEST_PACKAGES)
	@+$(SUBMAKE) WERROR=-Werror all $(QUICK_TEST_INPUTS) test-unit
	$(PYTEST) -m 'not heavy'

test-unit: run-unit-tests
	@+$(SUBMAKE) BUILD=$(BUILD)/asan CFLAGS='-O1 -g' SANITIZE='$(ADDRESS_SANITIZERS)' run-unit-tests
	@+$(SUBMAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g' SANITIZE=-fsanitize=thread run-thread-tests

run-unit-tests: $(UNIT_TESTS)
run-thread-tests: $(THREAD_TESTS)
run-unit-tests run-thread-tests:
	@set -e; for program in $^; do echo $$program; $(FIXED_ADDRESSES) $$program; done
