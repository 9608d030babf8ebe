# The rtgprof command.

HOST_LIBRARIES := glib-2.0 jansson libcurl libdw zlib
# Expanded when used, which is after `make test` has installed the libraries.
HOST_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -I. -Ihost -I$(BUILD)/generated \
    -DRTGPROF_VERSION='"$(VERSION)"' \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(HOST_LIBRARIES)))
# libbfd is static because its shared library is renamed with every binutils release.
HOST_LIBS = -l:libbfd.a $(shell $(CC) -print-file-name=libsframe.a | grep /) -liberty -lzstd \
    $(shell pkg-config --libs $(HOST_LIBRARIES)) -ldl -lm

HOST_SOURCES := $(sort $(wildcard host/*/*.c host/*/*/*.c))
HOST_OBJECTS := $(HOST_SOURCES:%.c=$(BUILD)/host/%.o)
HOST_ARCHIVE := $(BUILD)/host/libhost.a
HOST_TEST_SOURCES := $(wildcard tests/unit/host/*.c) tests/unit/harness.c
HOST_TEST_OBJECTS := $(HOST_TEST_SOURCES:%.c=$(BUILD)/host/%.o)
RTGPROF := $(BUILD)/bin/rtgprof

PRODUCTS += $(RTGPROF)
INSTALLS += install-host
UNIT_TESTS += $(BUILD)/unit/host

$(BUILD)/host/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(HOST_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

$(HOST_ARCHIVE): $(filter-out %/cli/main.o,$(HOST_OBJECTS))
	@rm -f $@
	@$(AR) rcs $@ $^

$(RTGPROF): $(HOST_OBJECTS)
$(BUILD)/unit/host: $(HOST_TEST_OBJECTS) $(HOST_ARCHIVE)
$(BUILD)/unit/host: LDLIBS += -lcunit
$(RTGPROF) $(BUILD)/unit/host:
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) $(LDLIBS) -o $@

install-host: $(RTGPROF)
	install -D $(RTGPROF) "$(DESTDIR)$(PREFIX)/bin/rtgprof"

TIDY_SOURCES += $(HOST_SOURCES) $(HOST_TEST_SOURCES)
$(BUILD)/tidy/host/% $(BUILD)/tidy/tests/unit/host/%: TIDY_FLAGS = $(HOST_CPPFLAGS)

-include $(HOST_OBJECTS:.o=.d) $(HOST_TEST_OBJECTS:.o=.d)
