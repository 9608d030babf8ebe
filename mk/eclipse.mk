# The Eclipse plug-in. Only the targets here, `make test` and `make lint` need Java.

ECLIPSE := $(BUILD)/eclipse
ECLIPSE_PLATFORM := $(ECLIPSE)/platform
ECLIPSE_SITE := $(BUILD)/eclipse-site
ECLIPSE_BUNDLE := $(ECLIPSE)/parts/plugins/rtgprof.eclipse.jar
ECLIPSE_FEATURE := $(ECLIPSE)/parts/features/rtgprof.eclipse.feature.jar
GSON := /usr/share/java/gson.jar
P2 := eclipse-plugin/tools/p2 $(ECLIPSE_PLATFORM)
WITH_VERSION := sed 's/@VERSION@/$(VERSION)/'

java_in = $(sort $(shell find $(1) -name '*.java'))
p2_repository = -metadataRepository file:$(abspath $(1)) -artifactRepository file:$(abspath $(1))
# Debian's manifests name jars that are not there, which -Xlint:path would report.
compile_java = javac -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -proc:none -g \
    -Xlint:all,-path $(if $(WERROR),-Werror) -cp '$(ECLIPSE_PLATFORM)/plugins/*:$(GSON)' \
    -d $(1) $(filter %.java,$^)

.PHONY: eclipse-plugin test-eclipse
eclipse-plugin:
	@scripts/install-packages eclipse
	@+$(SUBMAKE) $(ECLIPSE_SITE).zip
	@echo "The update site is $(ECLIPSE_SITE), and $(ECLIPSE_SITE).zip is its archive."

$(ECLIPSE)/assembled: eclipse-plugin/tools/assemble.py
	@rm -rf $(ECLIPSE_PLATFORM)
	$(PYTHON) $< $(ECLIPSE_PLATFORM)
	@touch $@

$(ECLIPSE_BUNDLE): $(call java_in,eclipse-plugin/src) eclipse-plugin/META-INF/MANIFEST.MF \
    eclipse-plugin/plugin.xml $(wildcard eclipse-plugin/icons/*) gdb/rtgprof.gdb $(ECLIPSE)/assembled
	@echo "JAVAC $@"
	@rm -rf $(ECLIPSE)/bundle
	@$(call compile_java,$(ECLIPSE)/bundle)
	@cp -r eclipse-plugin/plugin.xml eclipse-plugin/icons gdb/rtgprof.gdb LICENSE $(GSON) \
	    $(ECLIPSE)/bundle
	@cp /usr/share/common-licenses/Apache-2.0 $(ECLIPSE)/bundle/LICENSE.gson
	@$(WITH_VERSION) eclipse-plugin/META-INF/MANIFEST.MF >$(ECLIPSE)/MANIFEST.MF
	@mkdir -p $(@D)
	@jar cfm $@ $(ECLIPSE)/MANIFEST.MF -C $(ECLIPSE)/bundle .

$(ECLIPSE)/%.xml: eclipse-plugin/site/%.xml Makefile
	@mkdir -p $(@D)
	@$(WITH_VERSION) $< >$@

$(ECLIPSE_FEATURE): $(ECLIPSE)/feature.xml
	@mkdir -p $(@D)
	@jar cfM $@ -C $(<D) $(<F)

$(ECLIPSE_SITE).zip: $(ECLIPSE_BUNDLE) $(ECLIPSE_FEATURE) $(ECLIPSE)/site.xml
	@rm -rf $(ECLIPSE_SITE)
	@$(P2) publisher.FeaturesAndBundlesPublisher $(call p2_repository,$(ECLIPSE_SITE)) \
	    -metadataRepositoryName rtgprof -artifactRepositoryName rtgprof \
	    -source $(abspath $(ECLIPSE))/parts -publishArtifacts
	@$(P2) publisher.CategoryPublisher -metadataRepository file:$(abspath $(ECLIPSE_SITE)) \
	    -categoryDefinition file:$(abspath $(ECLIPSE))/site.xml -categoryQualifier rtgprof
	@jar cfM $@ -C $(ECLIPSE_SITE) .
