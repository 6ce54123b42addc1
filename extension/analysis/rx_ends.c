// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/rx_ends.h"

#include "events/cursor.h"
#include "util/pool.h"

/* A GSO segment is never queued, so only its start shows that an address changed hands. */
#define WATCHED_KINDS (RX_END_KINDS | KIND(EV_START_XMIT))

struct packed_end {
	uint32_t delay_low_bits;
	uint32_t description; /* 0 for not seen */
};

struct cpu_ends {
	/* Only up to the last packet that ended. */
	struct packed_end *items;
	size_t count, capacity;
	size_t arrivals;
};

struct rx_ends {
	struct trace *trace;
	struct blindness blind;
	struct map open;
	struct pool pool;
	bool keeps_ends;
	struct cpu_ends *by_cpu;
	struct intern_table descriptions;
};

struct rx_ends *rx_ends_open(struct trace *trace, bool keep)
{
	struct rx_ends *ends = scope_new(trace->scope, struct rx_ends);

	ends->trace = trace;
	ends->keeps_ends = keep;
	ends->by_cpu = scope_array(trace->scope, trace->target->cpu_count, struct cpu_ends);
	return ends;
}

static void set_end(struct rx_ends *ends, const struct rx_open *packet, enum rx_end_kind kind,
		    const struct event *event)
{
	if (!ends->keeps_ends)
		return;

	uint64_t delay = elapsed(packet->time, event->time);
	bool by_task = kind != RX_END_FORWARDED && !(event->flags & (IN_HARDIRQ | IN_SOFTIRQ));
	struct rx_end end = {
		.kind = kind,
		.pid = by_task ? event->pid : ABSENT,
		.location = kind == RX_END_DROPPED ? event->location : 0,
		.reason = kind == RX_END_DROPPED ? event->reason : ABSENT,
		.to_dev = kind == RX_END_FORWARDED ? event->name : 0,
		.delay_high_bits = delay >> 32,
	};

	*vec_reach(ends->trace->scope, &ends->by_cpu[packet->arrival.cpu],
		   packet->ordinal) = (struct packed_end){
		(uint32_t)delay,
		kind ? intern(ends->trace->scope, &ends->descriptions, &end, sizeof(end)) : 0,
	};
}

static struct rx_open *add_open(struct rx_ends *ends, uint64_t address)
{
	struct rx_open *packet = pool_take(ends->trace->scope, &ends->pool, sizeof(*packet));

	map_put(ends->trace->scope, &ends->open, address, packet);
	return packet;
}

static void forget(struct rx_ends *ends, struct rx_open *packet)
{
	map_remove(&ends->open, packet->address);
	pool_give(&ends->pool, packet);
}

void rx_ends_forget_open(struct rx_ends *ends)
{
	map_clear(ends->trace->scope, &ends->open);
	pool_clear(ends->trace->scope, &ends->pool);
}

static void on_arrival(struct rx_ends *ends, struct rx_open *packet, const struct event *event)
{
	size_t ordinal = ends->by_cpu[event->cpu].arrivals++;

	if (ends->blind.cpus)
		return;
	if (!packet)
		packet = add_open(ends, event->address);
	*packet = (struct rx_open){ .address = event->address,
				    .arrival = arrival_of(event),
				    .time = event->time,
				    .ordinal = ordinal };
}

/* Returns whether the packet is worth watching further. */
static bool on_passed_on(struct rx_ends *ends, struct rx_open *packet, const struct event *event)
{
	if (!packet->forwarded) {
		packet->forwarded = arrival_continues(ends->trace, packet->arrival, event);
		if (packet->forwarded)
			set_end(ends, packet, RX_END_FORWARDED, event);
		return packet->forwarded;
	}

	bool same_poll = event->cpu == packet->arrival.cpu && event->epoch == packet->arrival.epoch;

	/* An answer sent through a bond or VLAN shows what it is only on the way down. */
	if (same_poll && event->kind == EV_QUEUE &&
	    may_be_an_answer(ends->trace, packet->arrival, event))
		set_end(ends, packet, RX_END_NOT_SEEN, event);
	return same_poll;
}

void rx_ends_feed(struct rx_ends *ends, const struct event *event)
{
	if (KIND(event->kind) & GAP_KINDS) {
		if (blindness_update(&ends->blind, ends->trace, event))
			rx_ends_forget_open(ends);
		return;
	}
	if (!(KIND(event->kind) & WATCHED_KINDS))
		return;

	struct rx_open *packet = map_get(&ends->open, event->address);

	if (event->kind == EV_START_XMIT) {
		if (packet && !packet->forwarded)
			forget(ends, packet);
	} else if (event->kind == EV_RECEIVE) {
		if (packet)
			on_passed_on(ends, packet, event);
		on_arrival(ends, packet, event);
	} else if (packet && (event->kind == EV_QUEUE || event->kind == EV_NETIF_RX)) {
		if (!on_passed_on(ends, packet, event))
			forget(ends, packet);
	} else if (packet) {
		if (!packet->forwarded && arrival_ends_with(ends->trace, packet->arrival, event))
			set_end(ends, packet,
				event->kind == EV_COPY	    ? RX_END_READ
				: event->kind == EV_CONSUME ? RX_END_CONSUMED
							    : RX_END_DROPPED,
				event);
		forget(ends, packet);
	}
}

const struct rx_open *rx_ends_find(struct rx_ends *ends, const struct event *event)
{
	const struct rx_open *packet = map_get(&ends->open, event->address);

	return packet && !packet->forwarded &&
			       arrival_ends_with(ends->trace, packet->arrival, event)
		       ? packet
		       : NULL;
}

static void feed(void *ends, const struct event *event)
{
	rx_ends_feed(ends, event);
}

struct rx_ends *rx_ends_collect(struct trace *trace)
{
	struct rx_ends *ends = rx_ends_open(trace, true);

	pass_run(trace, WATCHED_KINDS, feed, ends);
	rx_ends_forget_open(ends);
	return ends;
}

const struct rx_end *rx_ends_get(const struct rx_ends *ends, uint32_t cpu, size_t ordinal,
				 uint64_t *delay)
{
	static const struct rx_end not_seen = { .pid = ABSENT, .reason = ABSENT };
	const struct cpu_ends *all = &ends->by_cpu[cpu];

	*delay = NO_TIME;
	if (ordinal >= all->count || !all->items[ordinal].description)
		return &not_seen;

	const struct rx_end *end =
		intern_bytes(&ends->descriptions, all->items[ordinal].description);

	*delay = end->delay_high_bits << 32 | all->items[ordinal].delay_low_bits;
	return end;
}
