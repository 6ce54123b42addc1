// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/rx_ends.h"

#include "events/cursor.h"
#include "util/pool.h"
#include "util/shelf.h"
#include "util/sort.h"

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
	/* An open packet is in one of these two. */
	struct map recent;
	struct shelf older;
	struct pool pool;
	bool keeps_ends;
	struct cpu_ends *by_cpu;
	struct intern_table descriptions;
};

struct rx_ends *rx_ends_open(struct trace *trace, bool keep)
{
	struct rx_ends *ends = scope_new(trace->scope, struct rx_ends);

	ends->trace = trace;
	ends->older = shelf_of(trace->scope, sizeof(struct rx_open));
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

static struct rx_open *add_recent(struct rx_ends *ends, uint64_t address)
{
	struct rx_open *packet = pool_take(ends->trace->scope, &ends->pool, sizeof(*packet));

	map_put(ends->trace->scope, &ends->recent, address, packet);
	return packet;
}

static struct rx_open *unshelve(struct rx_ends *ends, uint64_t address)
{
	struct rx_open record;

	if (!shelf_take(&ends->older, address, &record))
		return NULL;
	return memcpy(add_recent(ends, address), &record, sizeof(record));
}

static inline struct rx_open *find_open(struct rx_ends *ends, uint64_t address)
{
	struct rx_open *packet = map_get(&ends->recent, address);

	return packet || !ends->older.count ? packet : unshelve(ends, address);
}

/* One CPU's packets have the most in common. Any other order would only take more room. */
static uint64_t packing_order(const void *value)
{
	const struct rx_open *packet = value;

	return (uint64_t)packet->arrival.cpu << 32 | (uint32_t)packet->ordinal;
}

static void shelve_recent(struct rx_ends *ends)
{
	const size_t count = ends->recent.count;
	struct keyed *packets = sort_out_of_map(ends->trace->scope, &ends->recent, packing_order);

	for (size_t i = 0; i < count; i++) {
		shelf_put(&ends->older, packets[i].value);
		pool_give(&ends->pool, packets[i].value);
	}
	scope_free(ends->trace->scope, packets);
	shelf_index(&ends->older);
}

static void forget(struct rx_ends *ends, struct rx_open *packet)
{
	map_remove(&ends->recent, packet->address);
	pool_give(&ends->pool, packet);
}

void rx_ends_forget_open(struct rx_ends *ends)
{
	map_clear(ends->trace->scope, &ends->recent);
	pool_clear(ends->trace->scope, &ends->pool);
	shelf_clear(&ends->older);
}

static void on_arrival(struct rx_ends *ends, struct rx_open *packet, const struct event *event)
{
	size_t ordinal = ends->by_cpu[event->cpu].arrivals++;

	if (ends->blind.cpus)
		return;
	if (!packet)
		packet = add_recent(ends, event->address);
	*packet = (struct rx_open){ .address = event->address,
				    .arrival = arrival_of(event),
				    .time = event->time,
				    .ordinal = ordinal,
				    .flow = event->flow };
	if (ends->recent.count >= MOST_UNSHELVED)
		shelve_recent(ends);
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

void rx_ends_feed(struct rx_ends *ends, const struct event *event)
{
	if (KIND(event->kind) & GAP_KINDS) {
		if (blindness_update(&ends->blind, ends->trace, event))
			rx_ends_forget_open(ends);
		return;
	}
	if (!(KIND(event->kind) & WATCHED_KINDS))
		return;

	struct rx_open *packet = find_open(ends, event->address);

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
		if (!packet->forwarded)
			set_end(ends, packet,
				event->kind == EV_COPY	    ? RX_END_READ
				: event->kind == EV_CONSUME ? RX_END_CONSUMED
							    : RX_END_DROPPED,
				event);
		forget(ends, packet);
	}
}

void rx_ends_expect(const struct rx_ends *ends, const struct event *event)
{
	map_expect(&ends->recent, event->address);
	shelf_expect(&ends->older, event->address);
}

const struct rx_open *rx_ends_find(struct rx_ends *ends, uint64_t address)
{
	const struct rx_open *packet = find_open(ends, address);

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
