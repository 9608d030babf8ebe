# The ways a snapshot travels: TFTP, the console and GDB.

SERVED_FILES_SOURCES := tftpd/files.c tftpd/words.c
# Add one adapter, tftpd/udp_*.c, and unless it is udp_lwip_raw.c, tftpd/serve.c.
TFTPD_SOURCES := $(SERVED_FILES_SOURCES) tftpd/server.c
CONSOLE_SOURCES := $(SERVED_FILES_SOURCES) target/console/console.c

TIDY_SOURCES += $(TFTPD_SOURCES) $(CONSOLE_SOURCES) tftpd/serve.c
$(BUILD)/tidy/tftpd/% $(BUILD)/tidy/target/console/%: TIDY_FLAGS = $(CORE_CPPFLAGS) \
    --target=thumbv7m-none-eabi -ffreestanding

TIDY_SOURCES += tftpd/udp_socket.c
$(BUILD)/tidy/tftpd/udp_socket.c: TIDY_FLAGS = $(CORE_CPPFLAGS)

# Debian's lwIP for Linux checks the adapters, its threaded form included.
LWIP_HOST_CPPFLAGS := -isystem /usr/include/lwip
LINT_PACKAGES += link
TIDY_SOURCES += tftpd/udp_lwip_raw.c tftpd/udp_lwip_netconn.c
$(BUILD)/tidy/tftpd/udp_lwip_%: TIDY_FLAGS = $(CORE_CPPFLAGS) $(LWIP_HOST_CPPFLAGS)

# The command carries the GDB script inside it; the installed copy names the installed command.
GDB_SCRIPT := gdb/rtgprof.gdb
$(BUILD)/generated/rtgprof_gdb.inc: $(GDB_SCRIPT)
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
$(BUILD)/host/host/fetch/gdb.o $(BUILD)/tidy/host/fetch/gdb.c: $(BUILD)/generated/rtgprof_gdb.inc

INSTALLS += install-gdb-script
install-gdb-script:
	install -d "$(DESTDIR)$(PREFIX)/share/rtgprof"
	sed 's|RTGPROF:-rtgprof|RTGPROF:-$(PREFIX)/bin/rtgprof|' $(GDB_SCRIPT) \
	    >"$(DESTDIR)$(PREFIX)/share/rtgprof/rtgprof.gdb"
	chmod 644 "$(DESTDIR)$(PREFIX)/share/rtgprof/rtgprof.gdb"

QUICK_TEST_PACKAGES += link
HEAVY_TEST_PACKAGES += link-boards
QUICK_TEST_INPUTS += $(BUILD)/tests/worker
TIDY_SOURCES += tests/system/transports/worker.c
$(BUILD)/tidy/tests/system/transports/%: TIDY_FLAGS = $(CORE_CPPFLAGS)
# mk/posix.mk is read later, so its LIBRARY and LIBRARY_PC are spelled out.
$(BUILD)/tests/worker: tests/system/transports/worker.c $(BUILD)/lib/librtgprof.a \
    $(BUILD)/lib/pkgconfig/rtgprof.pc
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) -O2 -g -pg $(WARNINGS) $< $(LIBRARY_FLAGS) -o $@

# The unit tests, with firmware's defaults and then with each option the other way.
TRANSPORT_TEST_SOURCES := $(wildcard tests/unit/transports/*.c)
TRANSPORT_TEST_OPTIONS := -DRTGPROF_TFTP_BLKSIZE=512 -DRTGPROF_TFTP_CLIENTS=1
$(BUILD)/unit/transports-options: TRANSPORT_TEST_OPTIONS := -DRTGPROF_TFTP_BLKSIZE=1468 \
    -DRTGPROF_TFTP_CLIENTS=3 -DRTGPROF_REMOTE_RESET=0 -DRTGPROF_GMON_CLEARS=1
UNIT_TESTS += $(BUILD)/unit/transports $(BUILD)/unit/transports-options
$(BUILD)/unit/transports $(BUILD)/unit/transports-options: $(TRANSPORT_TEST_SOURCES) \
    $(sort $(TFTPD_SOURCES) $(CONSOLE_SOURCES)) $(CORE_SOURCES) tests/unit/harness.c \
    tests/unit/core/machine.c $(HOST_ARCHIVE) \
    $(wildcard tftpd/*.h gmon/*.h target/core/*.h tests/unit/core/*.h tests/unit/transports/*.h)
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(CORE_TEST_FLAGS) $(TRANSPORT_TEST_OPTIONS) $(WARNINGS) $(CFLAGS) -O0 $(SANITIZE) \
	    $(LDFLAGS) $(filter %.c,$^) $(HOST_ARCHIVE) $(HOST_LIBS) -lcunit -o $@

TIDY_SOURCES += $(TRANSPORT_TEST_SOURCES)
$(BUILD)/tidy/tests/unit/transports/%: TIDY_FLAGS = $(CORE_TEST_FLAGS) $(TRANSPORT_TEST_OPTIONS)

# Debian's lwIP has its own thread, and asserts its threading rules.
UNIT_TESTS += $(BUILD)/unit/netconn
$(BUILD)/unit/netconn: tests/unit/netconn.c $(TFTPD_SOURCES) tftpd/serve.c \
    tftpd/udp_lwip_netconn.c $(CORE_SOURCES) tests/unit/harness.c tests/unit/core/machine.c \
    $(HOST_ARCHIVE) $(wildcard tftpd/*.h gmon/*.h target/core/*.h tests/unit/core/*.h)
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(CORE_TEST_FLAGS) $(LWIP_HOST_CPPFLAGS) $(WARNINGS) $(CFLAGS) -O0 $(SANITIZE) \
	    $(LDFLAGS) $(filter %.c,$^) $(HOST_ARCHIVE) $(HOST_LIBS) -llwip -lcunit -o $@
TIDY_SOURCES += tests/unit/netconn.c
$(BUILD)/tidy/tests/unit/netconn.c: TIDY_FLAGS = $(CORE_TEST_FLAGS) $(LWIP_HOST_CPPFLAGS)

# The hardest build for GDB: small, optimised at link time, and without debug information.
include mk/firmware/rules.mk
$(eval $(call firmware_variant,mps2-an385-lto,mps2-an385,-Os -flto -g0))
$(eval $(call firmware,bare-metal,mps2-an385-lto,$(call with_pg,examples/bare-metal/main.c)))
# GCC applies -pg to link-time optimised code only if the link has it too.
$(FIRMWARE)/mps2-an385-lto/examples/bare-metal/main.pg.o: FIRMWARE_CFLAGS += -fno-lto
HEAVY_TEST_INPUTS += $(FIRMWARE)/mps2-an385-lto/bare-metal.elf
