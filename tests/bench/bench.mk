# SPDX-License-Identifier: GPL-2.0-or-later
# The benchmark that docs/performance.md reports.

BENCH_CORE := $(filter-out %/crash/plugin.o,$(OBJECTS))
BENCH_PYTHON := NETDEV_TIMES_SO=$(abspath $(SO)) NETDEV_TIMES_BUILD=$(abspath $(BUILD)) \
	/usr/bin/python3

.PHONY: bench run-bench bench-programs

bench: build-packages vm-packages
	@tests/need-packages trace-cmd
	@$(MAKE) --no-print-directory run-bench

# A missed target fails the run, but only after everything has been measured.
run-bench: bench-programs
	@status=0; \
	$(BENCH_PYTHON) tests/bench/whole_process.py $(BENCH_OPTIONS) || status=1; \
	$(BENCH_PYTHON) tests/bench/speed.py $(abspath $(BUILD))/bench $(BENCH_OPTIONS) || status=1; \
	$(BENCH_PYTHON) tests/bench/stuck.py $(abspath $(BUILD))/bench || status=1; \
	$(BENCH_PYTHON) tests/bench/large_host.py $(abspath $(BUILD))/bench $(BENCH_OPTIONS) || status=1; \
	$(BENCH_PYTHON) tests/bench/large_tables.py $(abspath $(BUILD))/bench $(BENCH_OPTIONS) || status=1; \
	$(BENCH_PYTHON) tests/bench/recorder.py || status=1; \
	exit $$status

bench-programs: $(SO) $(PROGRAM) $(BUILD)/bench/stopwatch.so

$(BUILD)/bench/stopwatch.so: tests/bench/stopwatch.c $(BENCH_CORE)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CRASH_CFLAGS) $(CFLAGS) $(LTO) -fPIC -fvisibility=hidden -shared \
		-o $@ $^ $(TEP_LIBS)
