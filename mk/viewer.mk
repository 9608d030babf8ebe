# The viewer: its sources are embedded in rtgprof. Only linting and testing it need Node.

# Without their imports the modules make one, which main.js ends.
VIEWER_SCRIPTS := $(filter-out %/main.js,$(sort $(wildcard host/viewer/*.js))) host/viewer/main.js
VIEWER_STYLES := $(addprefix host/viewer/,page.css timeline.css panels.css overlays.css)
NODE_TOOLS := node_modules/.package-lock.json
# Other builds of Node bring their own npm, and conflict with Debian's.
NODE_PACKAGES := $(if $(shell command -v npm),,node)

$(BUILD)/generated/viewer.html: host/viewer/page.html $(VIEWER_STYLES) $(VIEWER_SCRIPTS)
	@mkdir -p $(@D)
	@set -e; { sed '/<\/head>/,$$d' $<; \
	    echo '<style>'; cat $(VIEWER_STYLES); echo '</style><script type="module">'; \
	    sed -e '/^import .*;$$/d' -e '/^import {$$/,/^} from /d' $(VIEWER_SCRIPTS); \
	    echo '</script>'; sed -n '/<\/head>/,$$p' $<; } >$@

$(BUILD)/generated/viewer.inc: $(BUILD)/generated/viewer.html
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(BUILD)/host/host/report/page/page.o $(BUILD)/tidy/host/report/page/page.c: \
    $(BUILD)/generated/viewer.inc

$(NODE_TOOLS): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

LINT_PACKAGES += $(NODE_PACKAGES)
LINTS += lint-viewer
lint-viewer: $(NODE_TOOLS)
	npm run --silent lint

QUICK_TEST_PACKAGES += exports
HEAVY_TEST_PACKAGES += browser $(NODE_PACKAGES)
HEAVY_TEST_INPUTS += $(NODE_TOOLS)
