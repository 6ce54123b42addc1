// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * All that a check may look at: the state, the log and the trace, joined by device and queue and
 * put on the log's clock. It holds facts, and judges none of them.
 */
#pragma once

#include "analysis/thresholds.h"
#include "netdev/snapshot.h"
#include "util/text.h"

/* A line of the log that is about the network. */
struct logged {
	uint64_t time;
	enum log_kind kind;
	const struct net_device *device; /* NULL if it is about the machine, or is ambiguous */
	int32_t queue;
	const char *text;
	size_t index;	       /* in the snapshot's log */
	enum limit_kind limit; /* of a LOG_LIMIT */
};

struct logged_lines {
	const struct logged **items;
	size_t count, capacity;
};

/* By how much a device's counters grew in the second before `time`, as the recorder saw it. */
struct counter_step {
	uint64_t time;
	uint64_t rx_packets, tx_packets, rx_missed, rx_pause, carrier_changes;
};

/* A stall that the recorder's watcher saw. */
struct watcher_report {
	int32_t queue;
	uint64_t from, until;
};

struct host_irq {
	const struct irq_line *state;
	/* The NAPI that it schedules, if that is known and is one alone. */
	const struct host_napi *napi;
	bool serves_napi;
	int32_t cpu, queue;
	struct irq_activity *activity; /* NULL with no trace, here and below */
};

struct host_napi {
	const struct napi *state;
	const struct host_irq *irq;
	/* The transmit queue that it cleans, where the device has several NAPIs; else NO_INDEX. */
	int32_t queue;
	struct napi_activity *activity;
};

/* What the skbs in a queue's ring and qdisc say of themselves. */
struct queued_skbs {
	/* Since TCP sent its first in the ring, and whether that cannot have waited in a qdisc. */
	struct age in_ring;
	bool only_in_ring;
	/* The oldest in a qdisc that sends whenever it can. */
	struct age in_qdisc;
	/* Of the ring's first; 0 and NULL if it has none. */
	uint64_t first;
	const char *first_text;
	const struct stream_key *first_stream;
	bool first_has_gso;
};

/* A transmit queue, with the ring, the NAPI and the interrupt that serve it if those are known. */
struct channel {
	const struct tx_queue *queue;
	const struct ring *ring;
	const struct host_napi *napi;
	const struct host_irq *irq;
	/* Whether packets wait for the device; unsure with neither BQL nor a ring. */
	struct truth in_flight;
	/* Whether it would be stuck if it stayed like this. Only then is `skbs` read. */
	bool has_work;
	struct queued_skbs skbs;
	/* By trans_start. */
	struct age idle_for;
	struct queue_activity *activity;
};

/* When a NIC or a bond lost its carrier. */
struct carrier_history {
	VEC(uint64_t) losses;
	bool from_recorder;
	/* Since it lost the carrier that it lacks now. */
	struct age down_for;
	bool had_carrier;
};

struct host_device {
	const struct net_device *state;
	VEC(struct channel) channels;
	VEC(struct host_napi) napis;
	VEC(struct host_irq) irqs;
	struct logged_lines log;
	VEC(struct counter_step) counters;
	VEC(struct watcher_report) watcher_reports;
	struct carrier_history carrier;
	/* It is a NIC, or is stacked on one. */
	bool is_on_wire;
	struct device_activity *activity;
};

/* A stretch of time, and how often something happened in it. Empty while `count` is 0. */
struct streak {
	uint64_t from, until, count;
};

struct drop_burst {
	const struct net_device *device; /* NULL if it is not known */
	enum overload {
		NO_OVERLOAD,
		QDISC_FULL,
		BACKLOG_FULL,
		RING_FULL,
		NO_MEMORY
	} overload;
	const char *reason, *place;
	struct streak drops;
	struct maybe packets; /* that came the same way meanwhile */
};

/* How far the trace reaches, on the log's clock. */
struct coverage {
	/* Why there is no trace to argue from; NULL if there is one. */
	const char *absence;
	/* Of all CPUs. NO_TIME if they are never all covered. */
	uint64_t from, until;
	uint64_t first_event, last_event;
	/* It was recording until the dump, or less than the stall time before it. */
	bool current, damaged, has_drops;
	/* Add this to a time of the trace. Unless `offset_known`, that gives only a latest bound.
	 */
	int64_t offset;
	uint64_t clock_error;
	bool offset_known;
};

struct host {
	struct scope *scope;
	const struct snapshot *state;
	/* The same, for a flow's path, which reads the rules and routes that it comes to. */
	struct snapshot *reader;
	struct thresholds thresholds;
	/* Where all ages end: when the machine stopped, or failing that the trace's last event. */
	uint64_t end;
	struct coverage coverage;
	/* In the order of the snapshot's. */
	VEC(struct host_device) devices;
	VEC(struct logged) log;
	/* Those of its lines that are about no one device. */
	struct logged_lines machine_log;
	VEC(struct drop_burst) drop_bursts;
	/* What is damaged or could not be read, in words. */
	struct lines gaps;
	bool left_episodes_out;
	struct activity *activity;
};

static inline struct host_device *host_device(const struct host *host,
					      const struct net_device *device)
{
	return device ? &host->devices.items[device - host->state->devices->all.items] : NULL;
}

/* Since any of its queues was last given a packet. */
static inline struct age device_idle_for(const struct host_device *device)
{
	struct age idle_for = unknown_age(NULL);

	vec_each(channel, &device->channels)
		idle_for = shorter_of(idle_for, channel->idle_for);
	return idle_for;
}

static inline struct truth is_stall(const struct host *host, struct age age)
{
	return older_than(age, host->thresholds.stall);
}

/* Whether two points of the log's clock are known to be a stall time apart. */
static inline bool spans_stall(const struct host *host, uint64_t from, uint64_t until)
{
	return from != NO_TIME && until != NO_TIME &&
	       elapsed(from, until) >= host->thresholds.stall;
}

/* How long before the machine stopped a point of the log's clock was. */
static inline struct age age_of(const struct host *host, uint64_t time)
{
	return time == NO_TIME || host->end == NO_TIME ? unknown_age("nothing dates it")
						       : exact_age(elapsed(time, host->end));
}

static inline bool is_recent(const struct host *host, uint64_t time)
{
	return surely_not(older_than(age_of(host, time), host->thresholds.recent + 1));
}

static inline uint64_t shifted(uint64_t time, int64_t offset)
{
	if (time == NO_TIME)
		return NO_TIME;
	return offset < 0 ? elapsed(-(uint64_t)offset, time) : time + (uint64_t)offset;
}

static inline uint64_t on_log_clock(const struct coverage *coverage, uint64_t time)
{
	return shifted(time, coverage->offset);
}

static inline uint64_t on_trace_clock(const struct coverage *coverage, uint64_t time)
{
	return shifted(time, (int64_t) - (uint64_t)coverage->offset);
}
