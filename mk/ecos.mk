# The eCos port, and the package in which eCos's own tools install it.

ECOS_EPK := $(BUILD)/rtgprof-$(VERSION).epk
ECOS_STAGE := $(BUILD)/ecos-package
ECOS_FOLDER := $(ECOS_STAGE)/services/profile/rtgprof/v$(subst .,_,$(VERSION))

ECOS_SOURCES = $(CORE_SOURCES) $(CONSOLE_SOURCES) target/os/bare/firmware.c \
    target/os/ecos/hal_timer.c target/os/ecos/tick_clock.c
ECOS_TFTP_SOURCES = $(filter-out $(CONSOLE_SOURCES),$(TFTPD_SOURCES)) tftpd/serve.c \
    tftpd/udp_socket.c
ECOS_FILES = $(sort $(ECOS_SOURCES) $(ECOS_TFTP_SOURCES) $(filter-out tftpd/udp_lwip%,$(wildcard \
    gmon/*.h tftpd/*.h target/core/*.h target/arch/*.h target/os/ecos/*.[ch])))
ECOS_HEADERS := $(addprefix target/include/rtgprof/,board.h config.h console.h port.h profile.h)

.PHONY: ecos-package
ecos-package:
	@rm -rf $(ECOS_STAGE)
	@mkdir -p $(addprefix $(ECOS_FOLDER)/,cdl src include/rtgprof include/cyg/profile)
	@cp --parents $(ECOS_FILES) $(ECOS_FOLDER)/src
	@cp $(ECOS_HEADERS) $(ECOS_FOLDER)/include/rtgprof
	@cp target/compat/cyg/profile/profile.h $(ECOS_FOLDER)/include/cyg/profile
	@cp LICENSE $(ECOS_FOLDER)
	@cp target/os/ecos/pkgadd.db $(ECOS_STAGE)
	@sed 's|@SOURCES@|$(ECOS_SOURCES)|; s|@TFTP_SOURCES@|$(ECOS_TFTP_SOURCES)|' \
	    target/os/ecos/rtgprof.cdl >$(ECOS_FOLDER)/cdl/rtgprof.cdl
	tar -czf $(ECOS_EPK) --format=ustar -C $(ECOS_STAGE) pkgadd.db services
