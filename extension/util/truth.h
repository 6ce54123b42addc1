// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Answers and ages that a dump may leave open. Both are structs, so that `if (answer)` and
 * `age < limit` do not compile, and the caller must say what an unknown counts as.
 */
#pragma once

#include "util/base.h"

struct truth {
	enum {
		IS_UNSURE,
		IS_NO,
		IS_YES
	} is;
	/* What the answer rests on, or what is missing. */
	const char *why;
};

static inline struct truth yes(const char *why)
{
	return (struct truth){ IS_YES, why };
}

static inline struct truth no(const char *why)
{
	return (struct truth){ IS_NO, why };
}

static inline struct truth unsure(const char *why)
{
	return (struct truth){ IS_UNSURE, why };
}

static inline struct truth yes_if(bool holds)
{
	return holds ? yes(NULL) : no(NULL);
}

static inline struct truth is_set(struct maybe number, const char *why_unknown)
{
	return number.known ? yes_if(number.value) : unsure(why_unknown);
}

static inline bool surely(struct truth truth)
{
	return truth.is == IS_YES;
}

static inline bool surely_not(struct truth truth)
{
	return truth.is == IS_NO;
}

static inline bool possibly(struct truth truth)
{
	return truth.is != IS_NO;
}

static inline bool is_unsure(struct truth truth)
{
	return truth.is == IS_UNSURE;
}

static inline struct truth negated(struct truth truth)
{
	return is_unsure(truth) ? truth
				: (struct truth){ surely(truth) ? IS_NO : IS_YES, truth.why };
}

static inline struct truth both(struct truth a, struct truth b)
{
	return surely_not(a) || (is_unsure(a) && possibly(b)) ? a : b;
}

#define UNBOUNDED UINT64_MAX

/* In nanoseconds. An exact age has min == max, a bound one open side, and an unknown one both. */
struct age {
	uint64_t min, max;
	const char *why_unknown;
};

static inline struct age exact_age(uint64_t ns)
{
	return (struct age){ ns, ns, NULL };
}

static inline struct age unknown_age(const char *why)
{
	return (struct age){ 0, UNBOUNDED, why };
}

static inline bool is_dated(struct age age)
{
	return age.min || age.max != UNBOUNDED;
}

static inline struct truth older_than(struct age age, uint64_t ns)
{
	if (age.min < ns && age.max >= ns)
		return unsure(age.why_unknown);
	return yes_if(age.min >= ns);
}

/* Two sources date one wait. One that is unknown takes nothing from the other. */
static inline struct age longer_of(struct age a, struct age b)
{
	if (!is_dated(a) || !is_dated(b))
		return is_dated(b) ? b : a;
	return (struct age){ max_u64(a.min, b.min), max_u64(a.max, b.max),
			     a.why_unknown ? a.why_unknown : b.why_unknown };
}

static inline struct age shorter_of(struct age a, struct age b)
{
	if (!is_dated(a) || !is_dated(b))
		return is_dated(b) ? b : a;
	return (struct age){ min_u64(a.min, b.min), min_u64(a.max, b.max),
			     a.why_unknown ? a.why_unknown : b.why_unknown };
}
