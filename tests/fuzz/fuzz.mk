# SPDX-License-Identifier: GPL-2.0-or-later
# libFuzzer targets. Each writes its own seeds; an input that fails is kept beside its program.

FUZZ_TARGETS ?= page ring records options headers symbols
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ := $(BUILD)/fuzz
FUZZ_CFLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SHARED := $(patsubst %.c,$(FUZZ)/%.o,$(CORE_SOURCES) $(wildcard tests/unit/fake/*.c) \
	tests/fuzz/harness.c)
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(FUZZ)/fuzz-%)
# A few seconds each. Counts, not times, so that a run can be repeated.
QUICK_RUNS_page := 500000
QUICK_RUNS_ring := 10000
QUICK_RUNS_records := 1000
QUICK_RUNS_options := 10000
QUICK_RUNS_headers := 100000
QUICK_RUNS_symbols := 20000

.PHONY: fuzz fuzz-quick fuzz-programs
.SECONDARY: $(FUZZ_SHARED) $(FUZZ_TARGETS:%=$(FUZZ)/tests/fuzz/%.o)

fuzz-programs: build-packages
	@tests/need-packages clang libclang-rt-dev libcjson-dev
	@$(MAKE) -s $(FUZZ_PROGRAMS)

# $(call run_fuzzer,TARGET,CORPUS,OPTIONS). Saving each allocation's whole stack is slow.
define run_fuzzer
	@mkdir -p $(2)
	@ASAN_OPTIONS=malloc_context_size=2 $(FUZZ)/fuzz-$(1) --seeds=$(2) -max_len=4200 -timeout=60 \
		-artifact_prefix=$(FUZZ)/$(1)- $(3) $(2) 2>$(FUZZ)/$(1).log || \
		{ tail -n 60 $(FUZZ)/$(1).log; exit 1; }
	@echo "fuzz-$(1): $$(tail -n 1 $(FUZZ)/$(1).log)"

endef

fuzz: fuzz-programs
	$(foreach target,$(FUZZ_TARGETS),$(call run_fuzzer,$(target),$(FUZZ)/corpus/$(target), \
		-max_total_time=$(FUZZ_SECONDS)))

fuzz-quick: fuzz-programs
	@rm -rf $(FUZZ)/quick
	$(foreach target,$(FUZZ_TARGETS),$(call run_fuzzer,$(target),$(FUZZ)/quick/$(target), \
		-seed=1 -reload=0 -runs=$(QUICK_RUNS_$(target))))

$(FUZZ)/fuzz-%: $(FUZZ)/tests/fuzz/%.o $(FUZZ_SHARED)
	$(FUZZ_CC) $(FUZZ_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(TEP_LIBS) -lcjson

# Only the extension's own coverage guides the search.
$(FUZZ)/extension/%.o: FUZZ_COVERAGE := -fsanitize=fuzzer-no-link
$(EMBEDDING:%.c=$(FUZZ)/%.o): $(EMBEDDED)

$(FUZZ)/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(PROJECT_CFLAGS) -Itests/unit $(FUZZ_CFLAGS) $(FUZZ_COVERAGE) -MMD -MP -c -o $@ $<

-include $(FUZZ_SHARED:.o=.d) $(wildcard $(FUZZ)/tests/fuzz/*.d)
