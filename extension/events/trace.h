// SPDX-License-Identifier: GPL-2.0-or-later
/* One buffer opened for analysis: its names, its time span, and how far it can be trusted. */
#pragma once

#include "events/flow.h"
#include "events/names.h"
#include "events/probe.h"
#include "events/reasons.h"
#include "events/schema.h"
#include "events/segment.h"
#include "ftrace/tracing.h"
#include "ftrace/comms.h"
#include "netdev/snapshot.h"
#include "util/text.h"

struct decoder {
	struct binding *binding;
	struct probe_layout *probe;
};

/* What a name id stands for. */
struct name_owner {
	const struct net_device *device;
	uint32_t plain; /* for the id of one of several devices of a name, that name's id; else 0 */
	bool ambiguous;
};

struct trace {
	struct target *target;
	struct scope *scope;
	struct formats *formats;
	struct buffer *buffer;
	struct comms comms;
	struct reasons reasons;
	struct decoder *decoders; /* by event id */
	struct intern_table names, flows;
	struct raw_names raw_names;

	/* Set by trace_set_devices(). */
	const struct devices *devices;
	VEC(struct name_owner) owners;
	bool has_shared_names;
	/* What same_name.c has worked out so far. */
	struct intern_table questions;
	VEC(uint32_t) answers;
	struct map napi_owners, names_with_napis_read;

	/* NO_TIME when there are no events. */
	uint64_t first_time, last_time;
	/* From when, and until when, no CPU lacks events for reasons other than damage. */
	uint64_t covered_from, covered_until;
	/* Pair events even while some CPU's are missing. */
	bool loose;

	/* Kinds whose records may be in the buffer, and the switch of each that is still on. */
	uint32_t recorded;
	const struct event_switch *switches[EV_KIND_COUNT];

	/* IN_SOFTIRQ is also set while softirqs are only disabled, and their events can tell. */
	bool corrects_softirq_flag;

	unsigned passes_planned;

	/* Set by trace_survey(). */
	bool surveyed;
	uint32_t kinds_seen;
	struct lines devices_seen;
};

static inline bool trace_records(const struct trace *trace, enum event_kind kind)
{
	return trace->recorded & KIND(kind);
}

/*
 * Whether silence can be argued from: every one of `kinds` was on to the end, and no filter hid a
 * record about `key`, which is a device name or an irq or vector number. NULL asks about all.
 */
bool trace_sees_all(const struct trace *trace, uint32_t kinds, const char *key);

/* The id for a name that is already escaped. */
uint32_t trace_name_id(struct trace *trace, const char *name);

static inline const char *trace_name(const struct trace *trace, uint32_t id)
{
	return id ? intern_bytes(&trace->names, id) : NULL;
}

/* From here on, devices that share a name have ids of their own: see identity.h. */
void trace_set_devices(struct trace *trace, const struct devices *devices);

/* NULL if the name is ambiguous, or no device had it at the dump. */
static inline const struct net_device *trace_device(const struct trace *trace, uint32_t id)
{
	return id < trace->owners.count ? trace->owners.items[id].device : NULL;
}

/* The id of the events that are known to be this device's. */
uint32_t trace_device_id(struct trace *trace, const struct net_device *device);

/* Whether it is the plain id of a name that several devices have. */
static inline bool trace_is_ambiguous(const struct trace *trace, uint32_t id)
{
	return id < trace->owners.count && trace->owners.items[id].ambiguous;
}

static inline uint32_t trace_plain_id(const struct trace *trace, uint32_t id)
{
	return id < trace->owners.count && trace->owners.items[id].plain
		       ? trace->owners.items[id].plain
		       : id;
}

/* For pairing, where one event of a packet may be resolved and another not. */
static inline bool trace_may_be_same(const struct trace *trace, uint32_t a, uint32_t b)
{
	return a == b || trace_plain_id(trace, a) == b || a == trace_plain_id(trace, b);
}

static inline struct maybe trace_netns(const struct trace *trace, uint32_t id)
{
	return trace_device(trace, id) ? trace_device(trace, id)->namespace : UNKNOWN;
}

/* Whether the name alone would pass for the host's device, and it is not known to be that. */
static inline bool trace_needs_label(const struct trace *trace, uint32_t id)
{
	return trace_is_ambiguous(trace, id) ||
	       (trace_plain_id(trace, id) != id &&
		trace_device(trace, id)->net != trace->devices->host_net);
}

/* The name, and if that is shared also "(host)", "(netns 4026532201)" or "(netns unknown)". */
const char *trace_label(const struct trace *trace, uint32_t id);

static inline const struct flow *trace_flow(const struct trace *trace, uint32_t id)
{
	return id ? intern_bytes(&trace->flows, id) : NULL;
}

/* The segment of an event that has a flow, judged by those before it: see segment_follow(). */
struct segment trace_segment(struct trace *trace, struct map *history, const struct event *event);

/* A time of the trace and a duration in it, as ticks if that is what its clock counts. */
struct phrase format_point(const struct trace *trace, uint64_t time);
struct phrase format_span(const struct trace *trace, uint64_t span);

/* Announces passes over the whole buffer, for the progress display. Several keep its pages. */
void trace_plan_passes(struct trace *trace, unsigned passes);
