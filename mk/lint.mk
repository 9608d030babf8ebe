# A part adds its C files to TIDY_SOURCES and sets TIDY_FLAGS for $(BUILD)/tidy/PATH.

files_named = $(sort $(shell find $(wildcard host target gmon tftpd examples tests scripts packaging \
    eclipse-plugin) -name node_modules -prune -o -type f \( $(1) \) -print))
C_FILES = $(call files_named,-name '*.[ch]' -o -name '*.cpp')
SHELL_FILES = .ci/run packaging/rtgprof.bash \
    $(shell grep -lE '^\#!.*\b(ba)?sh\b' $(call files_named,-perm -u+x))
# Test cases need no type annotations; the tools that they and users run do.
TYPED_PYTHON = $(filter-out tests/system/%,$(call files_named,-name '*.py'))
TIDY_STAMPS := $(addprefix $(BUILD)/tidy/,$(sort $(TIDY_SOURCES)))
UNTIDIED = $(filter-out $(TIDY_SOURCES) %.h,$(C_FILES))

.PHONY: lint format lint-format lint-layers lint-tidy lint-scripts $(LINTS)
lint:
	@scripts/install-packages $(LINT_PACKAGES)
	@+$(SUBMAKE) lint-format lint-layers lint-scripts $(LINTS) lint-tidy

format:
	clang-format -i $(C_FILES)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	@scripts/check-layers

lint-scripts:
	@shellcheck $(SHELL_FILES)
	$(PYTHON) -m flake8
	@$(if $(TYPED_PYTHON),$(PYTHON) -m mypy $(TYPED_PYTHON))

lint-tidy: $(TIDY_STAMPS)
	@test -z "$(UNTIDIED)" || { echo "Missing from TIDY_SOURCES: $(UNTIDIED)"; exit 1; }

$(TIDY_STAMPS): $(BUILD)/tidy/%: % .clang-tidy
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@
