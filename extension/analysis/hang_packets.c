// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/hang_packets.h"

#include "analysis/log_clock.h"
#include "analysis/tx.h"
#include "events/cursor.h"

#define MAX_HELD 65536
/* A probe and its tracepoint fire together, but for interrupts and a hypervisor's pauses. */
#define PROBE_DISTANCE (100 * NS_PER_MS)

struct search {
	struct trace *trace;
	const struct clock_offset *clock;
	const struct hang *hang;
	uint64_t long_wait;
	/* When the first of the packets that waited long was let go; NO_TIME if none was. */
	uint64_t release;
	bool any_waited_long;
	struct held_packets held;
};

static bool is_on_the_queue(const struct search *search, const struct tx_packet *packet)
{
	const struct hang *hang = search->hang;

	return trace_device(search->trace, packet->dev) == hang->device &&
	       (hang->queue == NO_INDEX || packet->queue == hang->queue);
}

static bool waited_long(const struct search *search, const struct tx_packet *packet)
{
	const struct hang *hang = search->hang;
	uint64_t first = to_log_clock(search->clock, tx_time(packet));
	uint64_t last = to_log_clock(search->clock, packet->ended);

	/* Its free may be missing, so it counts only if it came to a queue that was known to hang.
	 */
	if (last == NO_TIME && (!tx_is_unfinished(packet) || packet->uncovered))
		return hang->queue != NO_INDEX && !packet->looped_back && first < hang->until &&
		       to_log_clock(search->clock,
				    known_max(packet->queued, tx_handed_at(packet))) >= hang->since;
	if (last == NO_TIME)
		last = to_log_clock(search->clock, search->trace->last_time);
	return at_least(elapsed(max_u64(first, hang->since), min_u64(last, hang->until)),
			search->long_wait);
}

static void find_release(void *context, const struct tx_packet *packet)
{
	struct search *search = context;

	if (!is_on_the_queue(search, packet) || !waited_long(search, packet))
		return;
	search->any_waited_long = true;
	search->release = min_u64(search->release, packet->ended);
}

/* One that came late in the hang did not wait long, but it stood behind those that did. */
static bool stood_behind(const struct search *search, const struct tx_packet *packet)
{
	uint64_t first = to_log_clock(search->clock, tx_time(packet));

	if (search->hang->queue == NO_INDEX || first < search->hang->since ||
	    first >= search->hang->until || tx_time(packet) > search->release)
		return false;
	return packet->ended == NO_TIME ? tx_is_unfinished(packet)
					: packet->ended >= search->release;
}

static void keep_held(void *context, const struct tx_packet *packet)
{
	struct search *search = context;

	if (!is_on_the_queue(search, packet) ||
	    !(waited_long(search, packet) || stood_behind(search, packet)))
		return;
	if (search->held.all.count == MAX_HELD)
		search->held.left_out++;
	else
		*vec_push(search->trace->scope, &search->held.all) =
			(struct held_packet){ .traced = *packet, .saved_at = NO_TIME };
}

static void feed(void *tracker, const struct event *event)
{
	tx_feed(tracker, event);
}

/* A buffer that wrapped during the hang may have its start on only some CPUs. */
static void each_packet(struct search *search, tx_sink *sink)
{
	struct tx_tracker *tracker = tx_open(search->trace, search->trace->devices, sink, search);

	tx_keep_while_blind(tracker);
	pass_run(search->trace, TX_KINDS, feed, tracker);
	tx_finish(tracker);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a == NO_TIME || b == NO_TIME ? NO_TIME : max_u64(a, b) - min_u64(a, b);
}

/* The probe may come before or after net_dev_queue, and again on each device of a stack. */
static void offer_header(struct trace *trace, struct held_packet *packet, const struct event *event,
			 const struct record *record)
{
	const struct tx_packet *traced = &packet->traced;
	const struct probe_layout *layout = trace->decoders[record->format->id].probe;
	uint64_t apart = distance(event->time, traced->queued);

	if (!layout || event->cpu != traced->cpu || event->len != traced->len ||
	    event->flow != traced->flow || apart > PROBE_DISTANCE ||
	    apart >= distance(packet->saved_at, traced->queued))
		return;
	probe_read(layout, record, true, &packet->saved);
	packet->saved_at = event->time;
}

static void find_headers(struct trace *trace, struct held_packets *held)
{
	struct stream *stream = stream_open(trace, KIND(EV_TX_HEADER) | KIND(EV_OTHER));
	struct held_packet *next = held->all.items, *end = next + held->all.count;
	/* Of the packets that were queued up to about now, the latest at each address. */
	struct map by_address = { 0 };

	for (const struct event *event; (event = stream_next(stream));) {
		if (event->kind != EV_TX_HEADER)
			continue;
		for (; next < end && tx_time(&next->traced) <= event->time + PROBE_DISTANCE; next++)
			map_put(trace->scope, &by_address, next->traced.address, next);

		struct held_packet *packet = map_get(&by_address, event->address);

		if (packet)
			offer_header(trace, packet, event, stream_record(stream));
	}
	stream_close(stream);
}

static int oldest_first(const void *a, const void *b)
{
	return compare_u64(tx_time(&((const struct held_packet *)a)->traced),
			   tx_time(&((const struct held_packet *)b)->traced));
}

struct held_packets held_in_trace(struct trace *trace, const struct clock_offset *clock,
				  const struct hang *hang, uint64_t stall)
{
	struct search search = { trace, clock, hang, stall / 2, .release = NO_TIME };

	trace_plan_passes(trace, 3);
	each_packet(&search, find_release);
	if (!search.any_waited_long)
		return search.held;
	each_packet(&search, keep_held);
	vec_sort(&search.held.all, oldest_first);
	if (trace_records(trace, EV_TX_HEADER))
		find_headers(trace, &search.held);
	return search.held;
}
