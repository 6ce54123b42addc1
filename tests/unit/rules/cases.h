// SPDX-License-Identifier: GPL-2.0-or-later
/* Every rule has a case that it finds, a healthy look-alike, and one about which it cannot tell. */
#pragma once

#include "diagnose/finding.h"
#include "rules/host.h"

struct rule_case {
	const char *name, *rule;
	enum answer_state answer;
	const char *verdict; /* as host_verdict() has it */
	void (*build)(void);
};

void register_case(const struct rule_case *rule_case);
/* Runs it on the plain host and with each variation. */
void check_case(const struct rule_case *rule_case);

/* The body changes a healthy host whose eth0 has two queues. `rule` is a class id. */
#define CASE(name, rule, answer, verdict)                                                          \
	static void build_##name(void);                                                            \
	static const struct rule_case case_##name = { #name, rule, answer, verdict,                \
						      build_##name };                              \
	static void __attribute__((constructor)) register_case_##name(void)                        \
	{                                                                                          \
		register_case(&case_##name);                                                       \
	}                                                                                          \
	TEST(rule_##name)                                                                          \
	{                                                                                          \
		check_case(&case_##name);                                                          \
	}                                                                                          \
	static void build_##name(void)

/* `build` makes a host on which the threshold's quantity has that value, in its own unit. */
struct boundary {
	const char *threshold, *below, *above;
	void (*build)(uint64_t value);
};

void register_boundary(const struct boundary *boundary);
void check_boundary(const struct boundary *boundary);

/*
 * The outcome on each side of a threshold: as host_verdict() has it, then " + note" if there is
 * one. A time comes in nanoseconds.
 */
#define BOUNDARY(threshold, below, above)                                                          \
	static void build_##threshold(uint64_t value);                                             \
	static const struct boundary boundary_##threshold = { #threshold, below, above,            \
							      build_##threshold };                 \
	static void __attribute__((constructor)) register_boundary_##threshold(void)               \
	{                                                                                          \
		register_boundary(&boundary_##threshold);                                          \
	}                                                                                          \
	TEST(threshold_##threshold)                                                                \
	{                                                                                          \
		check_boundary(&boundary_##threshold);                                             \
	}                                                                                          \
	static void build_##threshold(uint64_t value)
