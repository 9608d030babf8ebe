# What is installed beside the command and the library; the source tarball; the Debian package.

MANUAL := $(BUILD)/man/rtgprof.1
SHARE = $(DESTDIR)$(PREFIX)/share
TARBALL := $(BUILD)/rtgprof-$(VERSION).tar.gz
FIRMWARE_FOLDER := $(BUILD)/firmware-folder/rtgprof
FIRMWARE_HEADERS = $(shell find $(addprefix target/,include core arch compat/cyg os/freertos) gmon \
    tftpd -name '*.h')
DEB_STAGE := $(abspath $(BUILD))/deb

PRODUCTS += $(MANUAL)
INSTALLS += install-manual install-firmware-sources
QUICK_TEST_PACKAGES += packaging-test
HEAVY_TEST_PACKAGES += deb

$(MANUAL): $(RTGPROF) packaging/write-manual packaging/rtgprof.1.in
	@mkdir -p $(@D)
	@packaging/write-manual $(RTGPROF) >$@

# $(1) under $(2), readable by all whatever the umask was, without what an example has built.
install_tree = install -d "$(2)" && tar -c --exclude=build --mode=a+rX,go-w $(1) | \
    tar -xp --no-same-owner -C "$(2)"

install-manual: $(MANUAL)
	install -D -m 644 $(MANUAL) "$(SHARE)/man/man1/rtgprof.1"
	install -D -m 644 packaging/rtgprof.bash "$(SHARE)/bash-completion/completions/rtgprof"
	$(call install_tree,README.md LICENSE docs,$(SHARE)/doc/rtgprof)

install-firmware-sources:
	$(call install_tree,LICENSE target gmon tftpd examples,$(SHARE)/rtgprof)

.PHONY: dist deb firmware-folder
# For an IDE that compiles every C file it finds.
firmware-folder:
	@rm -rf $(FIRMWARE_FOLDER)
	@$(call install_tree,LICENSE $(FIRMWARE_LIBRARY_SOURCES) $(FIRMWARE_HEADERS),$(FIRMWARE_FOLDER))
	@echo "Copy $(FIRMWARE_FOLDER) into your project, and add its target/include to the include path."

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=rtgprof-$(VERSION)/ -o $(TARBALL) HEAD

deb:
	@scripts/install-packages build deb
	@rm -rf $(DEB_STAGE)
	@+$(SUBMAKE) install PREFIX=/usr DESTDIR=$(DEB_STAGE)/debian/rtgprof
	@packaging/build-deb $(DEB_STAGE) $(VERSION)
