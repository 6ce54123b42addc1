# SPDX-License-Identifier: GPL-2.0-or-later
# The tests that need no guest, and the linters.

TEST_PACKAGES := binutils busybox-static jq parallel python3-pexpect python3-pytest \
	python3-pytest-xdist trace-cmd linux-perf chromium scdoc less procps tshark zstd \
	makedumpfile
LINT_PACKAGES := clang-format clang-tidy flake8 libcjson-dev libcmocka-dev shellcheck
JOBS ?= $(shell nproc)
TEST_PYTEST = NETDEV_TIMES_SO=$(abspath $(SO)) NETDEV_TIMES_BUILD=$(abspath $(BUILD)) \
	/usr/bin/python3 -m pytest -n $(JOBS) --dist loadfile

.PHONY: test lint threshold-tables

test: build-packages
	@tests/need-packages $(TEST_PACKAGES)
	@$(MAKE) -s -j$(JOBS) all unpack-samples
	@$(MAKE) -s -j$(JOBS) test-unit
	@$(MAKE) -s -j$(JOBS) replay-programs $(REPLAY)/corrupt
	$(TEST_PYTEST) tests/replay tests/crash tests/recorder

threshold-tables:
	/usr/bin/python3 tests/support/threshold_tables.py

lint: build-packages
	@tests/need-packages $(LINT_PACKAGES)
	@$(MAKE) -s -j$(JOBS) run-lint

# The guest's kernel module needs a kernel's headers, so only its layout is checked here.
LINT_C := $(sort $(SOURCES) $(PROGRAM_SOURCES) $(filter-out tests/vm/guest/faults/%,$(shell find tests -name '*.c')))
LINT_SHELL := $(shell find .ci kernel packaging tests vmcores-sample -type f ! -name '*.xz' \
	! -name '*.pyc' -exec grep -IlE '^(\#!/.*/(env )?(ba)?sh|\# shellcheck shell=)' {} + 2>/dev/null)
LINT_FLAGS = $(PROJECT_CFLAGS) $(CRASH_CFLAGS) $(PROGRAM_CFLAGS) -Itests/unit

.PHONY: run-lint lint-layout lint-scripts lint-warnings lint-calls $(LINT_C:%=tidy/%)

run-lint: lint-layout lint-scripts lint-calls $(LINT_C:%=tidy/%)
	@echo "lint: no findings"

lint-layout:
	find extension packaging tests -name '*.[ch]' -exec clang-format --dry-run --Werror {} +
	tests/check-includes

lint-scripts:
	shellcheck $(LINT_SHELL)
	flake8 tests tests/replay/record

lint-warnings:
	$(MAKE) BUILD=$(BUILD)/lint SO=$(BUILD)/lint/netdev_times.so CFLAGS='-O2 -Werror' LTO= all

lint-calls: lint-warnings
	tests/check-calls $(patsubst %.c,$(BUILD)/lint/%.o,$(SOURCES) $(PROGRAM_SOURCES))

$(LINT_C:%=tidy/%): tidy/%:
	clang-tidy --quiet $* -- $(LINT_FLAGS) 2>/dev/null
