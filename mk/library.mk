# librtgprof.a for Linux. For another machine: make library CC=aarch64-linux-gnu-gcc BUILD=DIR

POSIX_SYSTEM ?= linux
POSIX_CPU := $(subst _,-,$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))))
POSIX_PORT_SOURCES := $(sort $(wildcard target/os/posix/*.c target/os/posix/$(POSIX_SYSTEM)/*.c))
POSIX_SOURCES := $(CORE_SOURCES) $(TFTPD_SOURCES) tftpd/serve.c tftpd/udp_socket.c \
    $(POSIX_PORT_SOURCES) target/arch/$(POSIX_CPU)/mcount.S
POSIX_OBJECTS := $(POSIX_SOURCES:%=$(BUILD)/posix/%.o)
POSIX_HEADERS := target/include/rtgprof/profile.h target/include/rtgprof/port.h

POSIX_CPPFLAGS := $(CORE_CPPFLAGS) -iquote target/os/posix
# Only the files under linux/ see more than POSIX.
posix_features = $(if $(filter target/os/posix/%,$(1)),\
    $(if $(findstring /linux/,$(1)),-D_GNU_SOURCE,-D_XOPEN_SOURCE=700))
# These follow the user's CFLAGS: the hooks must not be profiled, nor disturb vector arguments.
POSIX_CFLAGS := $(filter-out -pg -finstrument-functions,$(CFLAGS)) -fPIC -pthread -fno-lto \
    -fno-semantic-interposition -ftls-model=initial-exec $(if $(filter x86-64,$(POSIX_CPU)),-mno-avx)

# Naming these takes them from the archive even when only the optimiser or a library calls them.
POSIX_ALWAYS_LINKED := __wrap_pthread_create __wrap_pthread_mutex_lock __wrap_sigaction \
    __cyg_profile_func_enter $(if $(filter x86-64,$(POSIX_CPU)),mcount,_mcount)
POSIX_WRAPPED = $(shell sed -n 's/^WRAP[A-Z_]*.\([a-z_]*\),.*/\1/p' target/os/posix/wrap_*.c)
# A plug-in that holds the profiler must outlast dlclose(), since its threads run on.
POSIX_LINK_OPTIONS = $(shell echo -Wl -z nodelete $(POSIX_ALWAYS_LINKED:%=--undefined=%) \
    $(POSIX_WRAPPED:%=--wrap=%) | tr ' ' ,)
write_pc = sed -e 's|@PREFIX@|$(1)|' -e 's|@VERSION@|$(VERSION)|' \
    -e 's|@LINK_OPTIONS@|$(POSIX_LINK_OPTIONS)|' target/os/posix/rtgprof.pc.in
# For programs in this tree, which use the library as an installed one.
LIBRARY_FLAGS = $(shell PKG_CONFIG_PATH=$(dir $(LIBRARY_PC)) pkg-config --cflags --libs rtgprof)

ifneq ($(filter x86-64 aarch64,$(POSIX_CPU)),)
all: $(LIBRARY) $(LIBRARY_PC)
install: install-library
endif

.PHONY: library install-library demo
library: $(LIBRARY) $(LIBRARY_PC)

$(BUILD)/posix/%.o: %
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(POSIX_CPPFLAGS) $(call posix_features,$<) $(CPPFLAGS) $(WARNINGS) $(POSIX_CFLAGS) \
	    $(SANITIZE) -MMD -MP -c $< -o $@

$(LIBRARY): $(POSIX_OBJECTS)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

install_headers = install -D -m 644 -t "$(1)/include/rtgprof" $(POSIX_HEADERS) && \
    install -m 644 target/compat/qprofiler.h "$(1)/include"

$(LIBRARY_PC): target/os/posix/rtgprof.pc.in $(wildcard target/os/posix/wrap_*.c) \
    $(POSIX_HEADERS) target/compat/qprofiler.h mk/library.mk
	@mkdir -p $(@D)
	@$(call install_headers,$(BUILD))
	@$(call write_pc,$${pcfiledir}/../..) >$@

install-library: $(LIBRARY)
	$(call install_headers,$(DESTDIR)$(PREFIX))
	install -D -m 644 $(LIBRARY) "$(DESTDIR)$(PREFIX)/lib/librtgprof.a"
	install -d "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	@$(call write_pc,$(shell realpath -ms "$(PREFIX)" | sed 's/ /\\\\ /g')) \
	    >"$(DESTDIR)$(PREFIX)/lib/pkgconfig/rtgprof.pc"
	@chmod 644 "$(DESTDIR)$(PREFIX)/lib/pkgconfig/rtgprof.pc"

DEMO := $(BUILD)/demo/zlib_demo
demo:
	@scripts/install-packages build demo
	@+$(SUBMAKE) $(RTGPROF) $(DEMO)
	@PATH="$(abspath $(dir $(RTGPROF))):$$PATH" examples/zlib/fetch-and-report $(DEMO)

$(DEMO): examples/zlib/zlib_demo.c $(LIBRARY) $(LIBRARY_PC)
	@mkdir -p $(@D)
	$(CC) -O2 -g -pg $< $(LIBRARY_FLAGS) -l:libz.a -o $@

-include $(POSIX_OBJECTS:.o=.d)
