# SPDX-License-Identifier: GPL-2.0-or-later
# Everything but extension/crash/, run against a kernel that is built in memory.

FAKE_SOURCES := $(wildcard tests/unit/fake/*.c)
UNIT_SOURCES := $(CORE_SOURCES) $(FAKE_SOURCES) $(wildcard tests/unit/*.c tests/unit/rules/*.c \
	tests/unit/drivers/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/unit/%.o)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
UNIT_CFLAGS ?= -Og -g $(SANITIZERS)
# A glob for the names of the tests to run.
TESTS ?= *

CROSS_PACKAGES := debian-archive-keyring python3 qemu-user \
	$(patsubst %,gcc-%-linux-gnu,aarch64 s390x powerpc64le) \
	$(patsubst %,libc6-dev-%-cross,arm64 s390x ppc64el)

.PHONY: test-unit run-unit test-cross

test-unit: build-packages
	@tests/need-packages libcjson-dev libcmocka-dev
	@$(MAKE) --no-print-directory run-unit

test-cross: build-packages
	@tests/need-packages $(CROSS_PACKAGES)
	+@PYTHONPATH=tests/vm /usr/bin/python3 tests/unit/cross.py $(BUILD)/cross

run-unit: $(BUILD)/unit/tests-program
	$(UNIT_RUNNER) $< '$(TESTS)'

# The allocator is wrapped so that a test can make it fail.
$(BUILD)/unit/tests-program: $(UNIT_OBJECTS)
	@$(CC) $(UNIT_CFLAGS) $(LDFLAGS) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc -o $@ $^ \
		$(TEP_LIBS) -lcmocka -lcjson

$(EMBEDDING:%.c=$(BUILD)/unit/%.o): $(EMBEDDED)

$(BUILD)/unit/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(PROJECT_CFLAGS) -Itests/unit $(CPPFLAGS) $(UNIT_CFLAGS) -MMD -MP -c -o $@ $<

-include $(UNIT_OBJECTS:.o=.d)
