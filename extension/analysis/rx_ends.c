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
	struct packed_end *items;
	size_t count, capacity;
};

struct rx_ends {
	struct trace *trace;
	struct blindness blind;
	struct map open;
	struct pool pool;
	struct cpu_ends *by_cpu; /* NULL if ends are not kept */
	struct intern_table descriptions;
};

struct rx_ends *rx_ends_open(struct trace *trace, bool keep)
{
	struct rx_ends *ends = scope_new(trace->scope, struct rx_ends);

	ends->trace = trace;
	if (keep)
		ends->by_cpu = scope_array(trace->scope, trace->target->cpu_count, struct cpu_ends);
	return ends;
}

static void set_end(struct rx_ends *ends, const struct rx_open *packet, enum rx_end_kind kind,
		    const struct event *event)
{
	if (!ends->by_cpu)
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

	ends->by_cpu[packet->arrival.cpu].items[packet->ordinal] = (struct packed_end){
		(uint32_t)delay,
		kind ? intern(ends->trace->scope, &ends->descriptions, &end, sizeof(end)) : 0,
	};
}

static void forget(struct rx_ends *ends, struct rx_open *packet, uint64_t address)
{
	map_remove(&ends->open, address);
	pool_give(&ends->pool, packet);
}

static void on_arrival(struct rx_ends *ends, struct rx_open *packet, const struct event *event)
{
	struct scope *scope = ends->trace->scope;
	size_t ordinal = 0;

	if (ends->by_cpu) {
		ordinal = ends->by_cpu[event->cpu].count;
		*vec_push(scope, &ends->by_cpu[event->cpu]) = (struct packed_end){ 0 };
	}
	if (ends->blind.cpus)
		return;
	if (!packet) {
		packet = pool_take(scope, &ends->pool, sizeof(*packet));
		map_put(scope, &ends->open, event->address, packet);
	}
	*packet = (struct rx_open){ arrival_of(event), event->time, ordinal, event->flow, false };
}

/* Returns whether the packet is worth watching further. */
static bool on_passed_on(struct rx_ends *ends, struct rx_open *packet, const struct event *event)
{
	if (!packet->forwarded) {
		packet->forwarded = arrival_continues(packet->arrival, event);
		if (packet->forwarded)
			set_end(ends, packet, RX_END_FORWARDED, event);
		return packet->forwarded;
	}

	bool same_poll = event->cpu == packet->arrival.cpu && event->epoch == packet->arrival.epoch;

	/* An answer sent through a bond or VLAN shows what it is only on the way down. */
	if (same_poll && event->kind == EV_QUEUE && may_be_an_answer(packet->arrival, event))
		set_end(ends, packet, RX_END_NOT_SEEN, event);
	return same_poll;
}

static void on_gap(struct rx_ends *ends, const struct event *event)
{
	if (!blindness_update(&ends->blind, ends->trace, event))
		return;
	for (size_t i = 0; i < ends->open.capacity; i++)
		if (ends->open.slots[i].value)
			pool_give(&ends->pool, ends->open.slots[i].value);
	map_clear(ends->trace->scope, &ends->open);
}

void rx_ends_feed(struct rx_ends *ends, const struct event *event)
{
	if (KIND(event->kind) & GAP_KINDS) {
		on_gap(ends, event);
		return;
	}
	if (!(KIND(event->kind) & WATCHED_KINDS))
		return;

	struct rx_open *packet = map_get(&ends->open, event->address);

	if (event->kind == EV_START_XMIT) {
		if (packet && !packet->forwarded)
			forget(ends, packet, event->address);
	} else if (event->kind == EV_RECEIVE) {
		if (packet)
			on_passed_on(ends, packet, event);
		on_arrival(ends, packet, event);
	} else if (packet && (event->kind == EV_QUEUE || event->kind == EV_NETIF_RX)) {
		if (!on_passed_on(ends, packet, event))
			forget(ends, packet, event->address);
	} else if (packet) {
		if (!packet->forwarded)
			set_end(ends, packet,
				event->kind == EV_COPY	    ? RX_END_READ
				: event->kind == EV_CONSUME ? RX_END_CONSUMED
							    : RX_END_DROPPED,
				event);
		forget(ends, packet, event->address);
	}
}

void rx_ends_expect(const struct rx_ends *ends, const struct event *event)
{
	map_expect(&ends->open, event->address);
}

const struct rx_open *rx_ends_find(const struct rx_ends *ends, uint64_t address)
{
	const struct rx_open *packet = map_get(&ends->open, address);

	return packet && !packet->forwarded ? packet : NULL;
}

struct rx_ends *rx_ends_collect(struct trace *trace)
{
	struct rx_ends *ends = rx_ends_open(trace, true);
	struct stream *stream = stream_open(trace, WATCHED_KINDS);

	for (const struct event *event; (event = stream_next(stream));) {
		rx_ends_expect(ends, stream_upcoming(stream));
		rx_ends_feed(ends, event);
	}
	stream_close(stream);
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
