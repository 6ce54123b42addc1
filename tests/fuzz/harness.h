// SPDX-License-Identifier: GPL-2.0-or-later
/* What the fuzz targets share. Each defines the first two functions. */
#pragma once

#include "fake/fake.h"

/* Builds the target's kernels, and hands its first inputs to add_seed(). */
void set_up(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void add_seed(const void *data, size_t size);

/* Unlike assert(), it cannot be compiled out. */
#define require(condition) ((condition) ? (void)0 : requirement_failed(#condition))
_Noreturn void requirement_failed(const char *condition);

/* No control bytes, and if it starts like JSON, one whole document. */
void check_output(const char *text);

#define MACHINE_COUNT 4

/* One of a few kernels that differ in layout, word size and byte order. */
struct fake *boot_machine(unsigned number, size_t ring_pages);

/* One of each event, in a likely order, within a millisecond from `time`. */
void emit_traffic(struct fake *kernel, uint64_t time);

/* The top buffer, opened in `scope`. */
struct tracing *open_tracing(struct fake *kernel, struct scope *scope);
