# SPDX-License-Identifier: GPL-2.0-or-later
# Recordings of the fault lab's dumps, which docs/replays.md describes.

REPLAY := $(BUILD)/replay
REPLAY_SHARED := tests/replay/recording.c tests/replay/recorded_target.c
REPLAY_CORE := $(CORE_SOURCES:%.c=$(BUILD)/%.o)
REPLAY_OBJECTS := $(REPLAY_SHARED:%.c=$(BUILD)/%.o)

.PHONY: replay-programs test-replays

replay-programs: $(REPLAY)/replay $(REPLAY)/recorder.so

$(BUILD)/tests/replay/recorder.o: EXTRA_CFLAGS := $(CRASH_CFLAGS)

$(BUILD)/tests/replay/%.o: tests/replay/%.c $(BUILD)/compile-flags
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LTO) $(EXTRA_CFLAGS) -fPIC \
		-fvisibility=hidden -MMD -MP -c -o $@ $<

$(REPLAY)/replay: $(BUILD)/tests/replay/replay.o $(REPLAY_OBJECTS) $(REPLAY_CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LTO) $(LDFLAGS) -o $@ $^ $(TEP_LIBS)

$(REPLAY)/recorder.so: $(BUILD)/tests/replay/recorder.o $(REPLAY_OBJECTS) \
		$(filter-out %/crash/plugin.o,$(OBJECTS))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LTO) $(LDFLAGS) -shared -o $@ $^ $(TEP_LIBS)

# It shares the unit tests' objects, which are built with the sanitizers.
$(REPLAY)/corrupt: $(patsubst %.c,$(BUILD)/unit/%.o,tests/replay/corrupt.c $(REPLAY_SHARED) \
		$(CORE_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(UNIT_CFLAGS) $(LDFLAGS) -o $@ $^ $(TEP_LIBS) -lcjson

test-replays: build-packages
	@tests/need-packages libcjson-dev python3-pytest python3-pytest-xdist
	@$(MAKE) -s -j$(JOBS) all replay-programs $(REPLAY)/corrupt
	$(TEST_PYTEST) tests/replay

-include $(wildcard $(BUILD)/tests/replay/*.d $(BUILD)/unit/tests/replay/*.d)
