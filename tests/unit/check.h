// SPDX-License-Identifier: GPL-2.0-or-later
/* What every test uses: its kernel, and assertions about a command's output. */
#pragma once

#include "fake/fake.h"

#include <cjson/cJSON.h>
#include <cmocka.h>

void register_test(const char *name, CMUnitTestFunction function);

#define TEST(name)                                                                                 \
	static void name(void **state __attribute__((unused)));                                    \
	static void __attribute__((constructor)) register_##name(void)                             \
	{                                                                                          \
		register_test(#name, name);                                                        \
	}                                                                                          \
	static void name(void **state __attribute__((unused)))

/* The running test's kernel. It, and whatever the functions below return, last until the next. */
extern struct fake *kernel;

/* Takes the members of a struct fake_machine, and adds a device eth0 with one queue. */
#define BOOT(...) boot((struct fake_machine){ __VA_ARGS__ })
void boot(struct fake_machine machine);

#define emit(...) fake_emit(kernel, __VA_ARGS__)
const char *text_of(const char *format, ...) PRINTF_LIKE(1);

/* Both fail the test if a byte of the output is neither printable ASCII nor a newline. */
const char *run(const char *command);
/* Adds the word json, and fails unless the output is one document with no key given twice. */
const cJSON *run_json(const char *command);

const cJSON *parse_json(const char *output);

/* The value at a path such as "runs.0.packets"; fails if there is none. */
const cJSON *at(const cJSON *json, const char *path);
/* A line for each item of the array at `path`, with the values at the paths in `columns`. */
const char *table(const cJSON *json, const char *path, const char *columns);
/* One such line, for the value at `path`. */
const char *row(const cJSON *json, const char *path, const char *columns);
/* The document's warnings, one a line. */
const char *warnings_of(const cJSON *json);

void check_text(const char *text, const char *part, bool wanted, const char *file, int line);
#define assert_has(text, part) check_text(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_text(text, part, false, __FILE__, __LINE__)

/* A packet's queue, start and xmit events at `time`, +10 and +20. */
void emit_send(uint64_t time, unsigned cpu, unsigned skb, const char *dev, unsigned len);
/* An interrupt that raises NET_RX at `time`, +10 and +20, and the softirq's entry at +30. */
void emit_irq(uint64_t time, unsigned cpu, const char *name);

/* The same numbers for the same seed, on every machine. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

/* Numbered packets received on eth0, each `len` its number and each at 1000 times that. */
void emit_numbered(unsigned cpu, unsigned first, unsigned last);
/* The numbers that `events` then lists, as ranges: "1-140 281-500". Checks their times too. */
const char *numbers_found(const char *options);
