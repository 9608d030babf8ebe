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
