// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/waiting.h"

#include <netinet/in.h>

#include "analysis/log_clock.h"

#define TSTAMP_CLOCK_ERROR (100 * NS_PER_MS)
#define MAX_TRACED 65536
#define SHORTEST_FRAME 60
#define PACKETS_BETWEEN_CANCEL_CHECKS 1024

void traced_skbs_add(void *traced_skbs, const struct tx_packet *packet)
{
	struct traced_skbs *traced = traced_skbs;

	if (!tx_is_unfinished(packet) || packet->lower_dev || traced->all.count == MAX_TRACED)
		return;
	*vec_push(traced->trace->scope, &traced->all) = (struct traced_skb){
		.skb = packet->address,
		.queued = packet->queued,
		.handed = tx_handed_at(packet),
		.device = trace_device(traced->trace, packet->dev),
		.len = packet->len,
		.uncounted = tx_most_uncounted(packet),
		.sender = packet->sent_by_task ? packet->pid : NO_INDEX,
		.queue = packet->queue,
		.in_driver = packet->outcome == TX_IN_DRIVER,
	};
}

/* A driver may pad a short frame, and the core may put a VLAN tag into it. */
static bool has_length(const struct skb *skb, uint32_t traced)
{
	return skb->len == traced || skb->len == traced + VLAN_TAG ||
	       (skb->len > traced && skb->len == SHORTEST_FRAME);
}

static uint64_t group_of(const struct traced_skb *traced)
{
	return (traced->device ? traced->device->address : 0) + traced->in_driver;
}

/*
 * The kernel soon uses an address again, and the trace may have stopped long before the dump. So a
 * packet is the traced one only if all that the trace left in that driver, or qdisc, are there too.
 */
static void confirm_traced(struct waiting *waiting)
{
	struct target *target = waiting->snapshot->target;
	struct map moved_on = { 0 };
	struct skb skb;

	vec_each(traced, &waiting->traced.all)
		map_put(target->scope, &waiting->traced_by_skb, traced->skb, traced);
	vec_each(place, &waiting->places) {
		for (size_t i = 0; i < (*place)->count && waiting->traced.all.count; i++) {
			uint64_t address = waiting->packets.items[(*place)->first + i].skb;
			struct traced_skb *traced = map_get(&waiting->traced_by_skb, address);

			if (traced && traced->device && traced->device == (*place)->device &&
			    skb_read(target, address, &skb))
				traced->is_confirmed = has_length(&skb, traced->len);
		}
	}
	vec_each(traced, &waiting->traced.all)
		if (!traced->is_confirmed)
			map_mark(target->scope, &moved_on, group_of(traced));
	vec_each(traced, &waiting->traced.all)
		if (map_get(&moved_on, group_of(traced)))
			map_remove(&waiting->traced_by_skb, traced->skb);
}

static const struct net_device *device_of(const struct waiting *waiting, const struct place *place,
					  const struct skb *skb, const struct net_device *likely)
{
	const struct devices *devices = waiting->snapshot->devices;

	if (place->where != IN_SOCKET)
		return place->device ? place->device : map_get(&devices->by_address, skb->dev);

	uint64_t net = field_pointer(waiting->snapshot->target, place->address, SOCK_NET);

	if (likely && likely->net == net && likely->ifindex.value == skb->ifindex)
		return likely;
	vec_each(device, &devices->all)
		if (device->net == net && device->ifindex.value == skb->ifindex)
			return device;
	return NULL;
}

static void parse(const struct waiting *waiting, const struct place *place,
		  const struct net_device *device, struct frame *frame)
{
	struct target *target = waiting->snapshot->target;

	frame_parse(target, device, place->stage, frame);
	/* TCP repacks a full queue into skbs that have no headers, only what is left of others. */
	if (place->where == IN_SOCKET &&
	    frame->headers.flow.destination_port !=
		    field_read(target, place->address, SOCK_PORT).value) {
		frame->headers = (struct headers){ 0 };
		frame->is_ethernet = false;
		frame->start = frame->skb.data;
		frame->length = frame->skb.len;
	}
}

bool waiting_frame(const struct waiting *waiting, const struct waiting_packet *packet,
		   struct frame *frame)
{
	const struct stream_key *stream = stream_of(waiting, packet);

	if (!skb_read(waiting->snapshot->target, packet->skb, &frame->skb))
		return false;
	parse(waiting, stream->place, stream->device, frame);
	return true;
}

static const struct owner *owner_of(struct waiting *waiting, const struct place *place,
				    const struct frame *frame)
{
	const struct traced_skb *traced = map_get(&waiting->traced_by_skb, frame->skb.address);

	if (place->stage == FRAME_DELIVERED)
		return owner_of_socket(&waiting->owners, place->address);

	const struct owner *owner = owner_of_sent(
		&waiting->owners, place->stage == FRAME_RECEIVED ? NULL : place->device, frame);

	if (owner || !traced || traced->sender == NO_INDEX)
		return owner;
	return owner_from_trace(&waiting->owners, waiting->traced.trace, traced->sender);
}

/* TCP stamps what it sends by the monotonic clock, and a receiver may by the wall clock. */
static uint64_t age_by_tstamp(const struct snapshot *snapshot, const struct place *place,
			      const struct frame *frame)
{
	const struct headers *headers = &frame->headers;
	uint64_t stamp = frame->skb.tstamp, boot = snapshot->wall.value - snapshot->monotonic.value;

	if (place->stage >= FRAME_RECEIVED)
		return boot > snapshot->monotonic.value && stamp > boot
			       ? clock_monotonic_age(snapshot, stamp - boot)
			       : NO_TIME;
	if (frame->skb.ifindex ||
	    (headers->inner.version ? headers->inner : headers->flow).protocol != IPPROTO_TCP)
		return NO_TIME;
	return clock_monotonic_age(snapshot, stamp);
}

static bool is_wanted(const struct filter *filter, const struct stream_key *stream)
{
	if (stream->ethertype == ETHERTYPE_ARP && filter_has_addresses(filter))
		return false;
	return (stream->device ? filter_wants(filter, stream->device)
			       : !filter_has_devices(filter)) &&
	       filter_number(filter->queue, stream->queue) &&
	       (!filter->pid.known || owner_has_pid(stream->owner, filter->pid.value)) &&
	       ((stream->inner && filter_flow(filter, stream->inner)) ||
		filter_flow(filter, stream->flow.version ? &stream->flow : NULL));
}

/* Returns whether the filter leaves it in. `stream` comes as that of the packet before. */
static bool read_packet(struct waiting *waiting, struct place *place, struct waiting_packet *packet,
			struct stream_key *stream)
{
	struct target *target = waiting->snapshot->target;
	struct frame frame;

	if (!skb_read(target, packet->skb, &frame.skb)) {
		place->unreadable++;
		return false;
	}

	const struct net_device *device = device_of(waiting, place, &frame.skb, stream->device);

	parse(waiting, place, device, &frame);
	*stream = (struct stream_key){ .place = place,
				       .device = device,
				       .owner = owner_of(waiting, place, &frame),
				       .flow = frame.headers.flow,
				       .queue = place->where == IN_QDISC ? frame.skb.queue
									 : place->queue,
				       .ethertype = frame.headers.ethertype };
	if (frame.headers.inner.version)
		stream->inner = intern_bytes(&waiting->inner_flows,
					     intern(target->scope, &waiting->inner_flows,
						    &frame.headers.inner, sizeof(struct flow)));
	packet->len = frame.skb.len;
	if (packet->age == NO_TIME)
		packet->age = age_by_tstamp(waiting->snapshot, place, &frame);
	if (!is_wanted(waiting->filter, stream))
		return false;
	packet->stream = intern(target->scope, &waiting->streams, stream, sizeof(*stream));
	return true;
}

void waiting_collect(struct waiting *waiting)
{
	size_t kept = 0, places = 0;

	waiting->owners.snapshot = waiting->snapshot;
	waiting_walk(waiting);
	confirm_traced(waiting);
	vec_each(entry, &waiting->places) {
		struct place *place = *entry;
		struct stream_key stream = { .place = place };
		size_t at = place->first, end = at + place->count;

		place->first = kept;
		for (; at < end; at++) {
			struct waiting_packet packet = waiting->packets.items[at];

			if (at % PACKETS_BETWEEN_CANCEL_CHECKS == 0 &&
			    target_cancelled(waiting->snapshot->target))
				break;
			if (!filter_skb(waiting->filter, packet.skb) ||
			    !read_packet(waiting, place, &packet, &stream))
				continue;
			waiting->packets.items[kept++] = packet;
			place->bytes += packet.len;
		}
		place->count = kept - place->first;
		if (place->unreadable)
			lines_add(waiting->snapshot->target->scope, &waiting->gaps,
				  "%s %s 0x%" PRIx64
				  ": left out %zu skb%s, damaged or not in the dump",
				  where_name(place->where), place->name, place->address,
				  place->unreadable, plural(place->unreadable));
		if (place->count)
			waiting->places.items[places++] = place;
	}
	waiting->packets.count = kept;
	waiting->places.count = places;
}

const struct waiting_packet *waiting_find_traced(const struct waiting *waiting, uint64_t skb)
{
	if (map_get(&waiting->traced_by_skb, skb))
		vec_each(packet, &waiting->packets)
			if (packet->skb == skb)
				return packet;
	return NULL;
}

uint64_t waiting_queued_at(const struct waiting *waiting, const struct waiting_packet *packet)
{
	const struct traced_skb *traced = map_get(&waiting->traced_by_skb, packet->skb);

	if (!traced)
		return NO_TIME;

	uint64_t last_seen =
		to_log_clock(waiting->trace_clock, known_max(traced->queued, traced->handed));
	uint64_t traced_age = elapsed(last_seen, dump_moment(waiting->snapshot));

	/* A much later stamp of its own shows that it is another packet at the same address. */
	if (at_least(elapsed(packet->age, traced_age), TSTAMP_CLOCK_ERROR))
		return NO_TIME;
	return to_log_clock(waiting->trace_clock, traced->queued);
}

void waiting_date_by_trace(struct waiting *waiting)
{
	if (!waiting->traced_by_skb.count)
		return;
	waiting->trace_clock = clock_of_trace(waiting->snapshot, waiting->traced.trace);
	vec_each(packet, &waiting->packets) {
		const struct traced_skb *traced = map_get(&waiting->traced_by_skb, packet->skb);

		if (!traced || packet->age != NO_TIME)
			continue;

		bool in_ring = stream_of(waiting, packet)->place->where == IN_RING;

		packet->age = elapsed(to_log_clock(waiting->trace_clock,
						   in_ring ? traced->handed : traced->queued),
				      dump_moment(waiting->snapshot));
	}
}

struct waiting *waiting_on_device(struct snapshot *snapshot, const struct net_device *device,
				  struct traced_skbs traced)
{
	struct scope *scope = snapshot->target->scope;
	struct waiting *waiting = scope_new(scope, struct waiting);
	struct filter *filter = scope_new(scope, struct filter);

	filter_narrow_to(scope, filter, device);
	*waiting = (struct waiting){ snapshot, filter, traced, .only_transmit_queues = true };
	waiting_collect(waiting);
	return waiting;
}
