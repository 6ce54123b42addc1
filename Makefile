# SPDX-License-Identifier: GPL-2.0-or-later
# `make` only builds. README.md lists the other targets.

VERSION := 1.0.0
BUILD ?= build
SO ?= netdev_times.so
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
CRASH ?= crash
CRASH_INCLUDE ?= /usr/include/crash

# defs.h wants the name that crash's own build gives the architecture.
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
CRASH_TARGET_x86_64 := X86_64
CRASH_TARGET_aarch64 := ARM64
CRASH_TARGET_powerpc64le := PPC64
CRASH_TARGET_ppc64le := PPC64
CRASH_TARGET_s390x := S390X
CRASH_TARGET_arm64 := ARM64
CRASH_TARGET_ppc64 := PPC64
# TARGET is for a crash that was built here for another machine's dumps, with `make target=`.
ifeq ($(origin TARGET),command line)
MACHINE := $(shell echo '$(TARGET)' | tr A-Z a-z)
endif
CRASH_TARGET ?= $(CRASH_TARGET_$(MACHINE))
CRASH_VERSION ?= $(or $(shell $(CRASH) --version 2>/dev/null | sed -n 's/^crash \([^ ]*\).*/\1/p'),unknown)

TEP_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libtraceevent 2>/dev/null))
TEP_LIBS := $(or $(shell $(PKG_CONFIG) --libs libtraceevent 2>/dev/null),-ltraceevent)
ifeq ($(STATIC),1)
SO_LIBS := -Wl,-Bstatic $(TEP_LIBS) -Wl,-Bdynamic -ldl
else
SO_LIBS := $(TEP_LIBS)
endif

PROJECT_CFLAGS := -std=gnu11 -Wall -Wextra -Iextension $(TEP_CFLAGS) \
	-DVERSION='"$(VERSION)"' -DBUILT_FOR_CRASH='"$(CRASH_VERSION)"'
# Only extension/crash/ gets the path to defs.h.
CRASH_CFLAGS := -isystem $(CRASH_INCLUDE) -D$(CRASH_TARGET)
LTO ?= -flto=auto

PROGRAM_SOURCES := $(sort $(wildcard extension/program/*.c))
SOURCES := $(filter-out $(PROGRAM_SOURCES),$(sort $(wildcard extension/*/*.c extension/*/*/*.c)))
CORE_SOURCES := $(filter-out extension/crash/%,$(SOURCES))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
# Sources that take in another file with EMBED_TEXT, and those files.
EMBEDDING := $(shell grep -l '^EMBED_TEXT' $(SOURCES))
EMBEDDED := $(shell sed -n 's/^EMBED_TEXT(.*"\(.*\)");/\1/p' $(SOURCES))

PROGRAM ?= $(if $(filter build,$(BUILD)),packaging,$(BUILD))/netdev-times
PROGRAM_LIBRARIES := libkdumpfile libarchive libtracecmd libelf libcjson
PROGRAM_PACKAGES := libkdumpfile-dev libarchive-dev libtracecmd-dev libtracefs-dev libelf-dev \
	libcjson-dev
PROGRAM_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PROGRAM_LIBRARIES) 2>/dev/null))
PROGRAM_LIBS := $(shell $(PKG_CONFIG) --libs $(PROGRAM_LIBRARIES) 2>/dev/null)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all clean build-packages demo force
.DELETE_ON_ERROR:

ifneq ($(PROGRAM_LIBS),)
all: $(SO) $(PROGRAM)
else
all: $(SO)
	@echo "netdev-times is left out, as it needs: $(PROGRAM_LIBRARIES)." \
		"'make build-packages' installs them." >&2
endif

# $(call link_program,FILE,EXTENSION) links it for the extension at that path. A path that is not
# absolute counts from the program's own folder.
link_program = $(CC) $(CFLAGS) $(LTO) $(LDFLAGS) -o $(1) '-DEXTENSION_PATH="$(2)"' \
	packaging/extension_path.c $(PROGRAM_OBJECTS) $(CORE_SOURCES:%.c=$(BUILD)/%.o) \
	$(PROGRAM_LIBS) $(TEP_LIBS)

$(PROGRAM): $(PROGRAM_OBJECTS) $(CORE_SOURCES:%.c=$(BUILD)/%.o) packaging/extension_path.c
	$(call link_program,$(BUILD)/program.$$$$,$(shell realpath -m --relative-to=$(@D) $(SO))) && \
		mv -f $(BUILD)/program.$$$$ $@

# Linked under another name first, because a running crash may have the old file mapped.
$(SO): $(OBJECTS) extension/exports.map $(BUILD)/link-flags
	$(CC) $(CFLAGS) $(LTO) $(LDFLAGS) -shared -Wl,--version-script=extension/exports.map \
		-o $(BUILD)/linked.$$$$ $(OBJECTS) $(SO_LIBS) && mv -f $(BUILD)/linked.$$$$ $@

$(BUILD)/extension/crash/%.o: EXTRA_CFLAGS := $(CRASH_CFLAGS)
$(BUILD)/extension/program/%.o: EXTRA_CFLAGS := $(PROGRAM_CFLAGS)
# The link-time optimiser cannot see symbols that are defined in assembly.
$(EMBEDDING:%.c=$(BUILD)/%.o): EXTRA_CFLAGS := -fno-lto
$(EMBEDDING:%.c=$(BUILD)/%.o): $(EMBEDDED)

$(BUILD)/extension/%.o: extension/%.c $(BUILD)/compile-flags
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LTO) $(EXTRA_CFLAGS) -fPIC \
		-fvisibility=hidden -MMD -MP -c -o $@ $<

# These change only when the flags do, so that `make STATIC=1` after `make` links again.
remember = mkdir -p $(@D); echo '$(subst ',,$(1))' | cmp -s - $@ || echo '$(subst ',,$(1))' >$@

$(BUILD)/compile-flags: force
	@test -n '$(CRASH_TARGET)' || { echo "No compiler, or no known crash target for" \
		"'$(MACHINE)'; TARGET is X86_64, ARM64, PPC64 or S390X." >&2; exit 1; }
	@test -f $(CRASH_INCLUDE)/defs.h -a -n '$(TEP_CFLAGS)' || { echo "Building needs crash's" \
		"defs.h and libtraceevent: run 'make build-packages', or set CRASH_INCLUDE." >&2; exit 1; }
	@$(call remember,$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LTO) $(CRASH_TARGET))

$(BUILD)/link-flags: force
	@$(call remember,$(LDFLAGS) $(SO_LIBS))

build-packages:
	@tests/need-packages gcc libc6-dev pkg-config crash libtraceevent-dev zlib1g-dev xz-utils \
		$(PROGRAM_PACKAGES)

# A new make, because this one looked for the compiler and libraries before they were installed.
demo: build-packages
	@$(MAKE) -s all unpack-samples
	@tests/demo $(abspath $(SO)) build/samples/vmlinux build/samples/tx-hang.vmcore

clean:
	rm -rf $(BUILD) $(SO) $(PROGRAM)

-include $(OBJECTS:.o=.d) $(PROGRAM_OBJECTS:.o=.d)
include $(wildcard tests/*.mk tests/*/*.mk) packaging/packaging.mk
