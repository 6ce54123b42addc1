// SPDX-License-Identifier: GPL-2.0-or-later
/* What the rules may look at, and how they report. A rule neither reads memory nor prints. */
#pragma once

#include "analysis/activity.h"
#include "diagnose/finding.h"
#include "diagnose/thresholds.h"
#include "util/text.h"

struct stall;

struct inquiry {
	struct scope *scope;
	const struct snapshot *snapshot;
	struct thresholds thresholds;
	const struct filter *filter;
	struct diagnosis *diagnosis;

	/* Both NULL without a trace that counts time. */
	struct trace *trace;
	struct activity *activity;
	/* Until when the trace is known to have been recording, and whether that is the dump. */
	uint64_t trace_end;
	bool trace_is_current;
	bool frees_are_deferred;
	/* When the panic began, or else the time of the dump; on the log's clock. */
	uint64_t end;

	VEC(struct stall *) stalls;
	struct map ongoing_stalls; /* the first of each device */
	VEC(struct finding *) found;
};

/* Sets the members above that say how far the trace reaches. */
void inquiry_set_times(struct inquiry *inquiry);

/* An age at the dump, less the time that the panic itself took. */
uint64_t age_before_panic(const struct inquiry *inquiry, uint64_t age);

static inline bool is_long(const struct inquiry *inquiry, uint64_t duration)
{
	return at_least(duration, inquiry->thresholds.stall);
}

/*
 * For how long nothing can have happened unseen since `time`, which is NO_TIME for something that
 * the trace never saw. Counts only the time at the end in which every CPU is covered.
 */
uint64_t silent_for(const struct inquiry *inquiry, uint64_t time);

/* Whether something last seen at `time` was going on at the dump, as far as the trace tells. */
struct maybe lasted_to_the_dump(const struct inquiry *inquiry, uint64_t time);

/* Whether there is a trace, and it hides none of `kinds` about `key`: see trace_sees_all(). */
bool sees(const struct inquiry *inquiry, uint32_t kinds, const char *key);
bool sees_sends(const struct inquiry *inquiry, const struct net_device *device);
bool sees_interrupts(const struct inquiry *inquiry, const struct net_device *device);

/* NULL without a trace, or if the trace cannot tell the device from another of its name. */
struct device_activity *traced_device(const struct inquiry *inquiry,
				      const struct net_device *device);
const struct napi_activity *traced_napi(const struct inquiry *inquiry, const struct napi *napi);

/* The one device that the trace can mean by a name, or NULL. */
const struct net_device *device_of_name(const struct inquiry *inquiry, uint32_t name);

bool napis_are_idle(const struct net_device *device);

/* The finding starts out as ongoing, with no time and no queue. */
struct finding *report(struct inquiry *inquiry, enum hang_class class,
		       const struct net_device *device, const char *summary_format, ...)
	PRINTF_LIKE(4);

/* Dates a finding by an age at the dump, which is a lower bound, and by an episode of the trace. */
void date_by_age(const struct inquiry *inquiry, struct finding *finding, uint64_t age);
void date_by_episode(const struct inquiry *inquiry, struct finding *finding,
		     struct episode episode);

static inline void rate(struct finding *finding, enum confidence confidence, const char *reason)
{
	finding->confidence = confidence;
	finding->confidence_reason = reason;
}

#define cite(inquiry, finding, witness, ...)                                                       \
	lines_add((inquiry)->scope, &(finding)->evidence[witness], __VA_ARGS__)
#define suggest_check(inquiry, finding, ...)                                                       \
	lines_add((inquiry)->scope, &(finding)->checks, __VA_ARGS__)

void rule_out(struct inquiry *inquiry, struct finding *finding, const char *text);
void leave_open(struct inquiry *inquiry, struct finding *finding, const char *id, const char *text);

/* Quotes the first and the last of the log's lines of these kinds (a mask), from `since` on. */
void cite_log(struct inquiry *inquiry, struct finding *finding, unsigned kinds, uint64_t since);
#define LOGGED(kind) (1U << (kind))

/* A doubt turns `clear` into `unknown`; a note does not. `device` may be NULL. */
void doubt(struct inquiry *inquiry, const struct net_device *device, const char *format, ...)
	PRINTF_LIKE(3);
void note(struct inquiry *inquiry, const struct net_device *device, const char *format, ...)
	PRINTF_LIKE(3);

/* "123:name" */
const char *say_task(const struct inquiry *inquiry, const struct task *task);
