# make            build/bin/rtgprof, and the library for this machine
# make install    honours PREFIX, DESTDIR, CC and CFLAGS
# make demo       profile a running program; demo-board and demo-late, an emulated board
# make test       every test; test-quick leaves out emulators, the browser and Java
# make lint       formatters, linters and type checkers
# make bench      speed beside gprof, glibc and uftrace
# make fuzz       each parser under libFuzzer, for FUZZ_SECONDS
# make dist, deb  a source tarball of the last commit; a Debian package
#
# Each part has its rules in mk/PART.mk and adds itself to the lists below.

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
# Debian's python3-* packages belong to this interpreter, whatever comes first in PATH.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

PRODUCTS :=             # built by `make`
INSTALLS :=             # phony targets run by `make install`
UNIT_TESTS :=           # CUnit programs, run plain and under ASan and UBSan
THREAD_TESTS :=         # CUnit programs, run under TSan too
QUICK_TEST_INPUTS :=    # built before the system tests
HEAVY_TEST_INPUTS :=    # the same, for tests marked `heavy`
QUICK_TEST_PACKAGES := build test   # groups in mk/packages/
HEAVY_TEST_PACKAGES :=
LINT_PACKAGES := build test lint
LINTS :=                # phony targets run by `make lint`
BENCH_PACKAGES := build test
BENCH_INPUTS :=
BENCHES :=              # phony targets run one at a time by `make bench`

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
include $(filter-out mk/test.mk mk/lint.mk,$(sort $(wildcard mk/*.mk))) mk/test.mk mk/lint.mk

.PHONY: all install bench clean $(INSTALLS) $(BENCHES)
all: $(PRODUCTS)

install: $(INSTALLS)

bench:
	@scripts/install-packages $(BENCH_PACKAGES)
	@+$(SUBMAKE) all $(BENCH_INPUTS)
	@$(MAKE) --no-print-directory -j1 $(BENCHES)

clean:
	rm -rf $(BUILD)
