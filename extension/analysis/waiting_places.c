// SPDX-License-Identifier: GPL-2.0-or-later
/* Going through every place where packets wait. */
#include "analysis/waiting.h"

#include "drivers/drivers.h"
#include "netdev/qdisc_walk.h"
#include "netdev/skb_lists.h"

struct device_walk {
	struct waiting *waiting;
	const struct net_device *device;
};

const char *where_name(enum where where)
{
	static const char *const names[] = { "ring", "qdisc", "neighbour", "backlog", "socket" };

	return names[where];
}

static void open_place(struct waiting *waiting, struct place place)
{
	struct scope *scope = waiting->snapshot->target->scope;
	struct place *kept = scope_new(scope, struct place);

	*kept = place;
	kept->first = waiting->packets.count;
	*vec_push(scope, &waiting->places) = kept;
}

static void add_skb(void *context, uint64_t skb, uint64_t age)
{
	struct waiting *waiting = context;

	*vec_push(waiting->snapshot->target->scope, &waiting->packets) =
		(struct waiting_packet){ .skb = skb, .age = age };
	(*vec_last(&waiting->places))->count++;
}

static void add_store(void *context, const struct qdisc_store *store)
{
	const struct device_walk *walk = context;
	struct waiting *waiting = walk->waiting;

	open_place(waiting, (struct place){ IN_QDISC, FRAME_OUTGOING, store->name, store->qdisc,
					    walk->device, .queue = store->queue });
	vec_each(skb, &store->skbs)
		add_skb(waiting, *skb, qdisc_skb_age(waiting->snapshot, store->stamp, *skb));
}

static void walk_qdiscs(struct waiting *waiting, const struct net_device *device)
{
	struct lines mismatches = qdiscs_walk(waiting->snapshot, device, add_store,
					      &(struct device_walk){ waiting, device });

	vec_each(line, &mismatches)
		*vec_push(waiting->snapshot->target->scope, &waiting->gaps) = *line;
}

static bool is_in_driver(const struct traced_skb *traced, const struct net_device *device,
			 const struct tx_queue *queue)
{
	return traced->device == device && traced->in_driver &&
	       (traced->queue == queue->index || device->queues.count == 1);
}

/* Where no ring can be read, the trace's packets stand in if BQL counts just their bytes. */
static bool add_traced(struct waiting *waiting, const struct net_device *device,
		       const struct tx_queue *queue)
{
	struct scope *scope = waiting->snapshot->target->scope;
	uint64_t held = queue->bytes_in_flight.value, bytes = 0, spare = 0;

	vec_each(traced, &waiting->traced.all) {
		if (is_in_driver(traced, device, queue)) {
			bytes += traced->len;
			spare += traced->uncounted;
		}
	}
	if (held < bytes || held > bytes + spare)
		return false;
	open_place(waiting, (struct place){ IN_RING, FRAME_OUTGOING,
					    scope_printf(scope, "of txq %d", queue->index),
					    queue->address, device, .queue = queue->index });
	vec_each(traced, &waiting->traced.all)
		if (is_in_driver(traced, device, queue))
			add_skb(waiting, traced->skb, NO_TIME);
	return true;
}

static void walk_rings(struct waiting *waiting, const struct net_device *device)
{
	const struct hardware *hardware = &device->hardware;
	bool has_tx_ring = false, may_hold_more = false;

	vec_each(ring, &hardware->rings) {
		has_tx_ring |= ring->tx;
		if (ring->queue == NO_INDEX || !ring->outstanding.value)
			continue;
		open_place(waiting,
			   (struct place){ IN_RING, ring->tx ? FRAME_OUTGOING : FRAME_RECEIVED,
					   ring->name, ring->address, device, ring,
					   .queue = ring->tx ? ring->queue : NO_INDEX });
		ring_each_skb(waiting->snapshot, device, ring, add_skb, waiting);
	}
	if (known_zero(device->up) ||
	    (!hardware->rings_problem && (has_tx_ring || !device->bus_address)))
		return;
	vec_each(queue, &device->queues)
		if (!known_zero(queue->bytes_in_flight))
			may_hold_more |= has_tx_ring || !queue->bytes_in_flight.known ||
					 !add_traced(waiting, device, queue);
	if (may_hold_more)
		lines_add(waiting->snapshot->target->scope, &waiting->gaps,
			  "%s: packets in its rings are not listed: %s", device->name,
			  hardware->rings_problem ? hardware->rings_problem
						  : "there is no reader for this driver");
}

static void walk_queue(struct waiting *waiting, uint64_t head, struct place place)
{
	struct target *target = waiting->snapshot->target;
	struct addresses skbs = { 0 };

	if (!skb_queue_collect(target, head, &skbs))
		lines_add(target->scope, &waiting->gaps,
			  "%s %s: the queue at 0x%" PRIx64
			  " is broken or was changing; %zu packet%s found",
			  where_name(place.where), place.name, head, skbs.count,
			  plural(skbs.count));
	if (skbs.count)
		open_place(waiting, place);
	vec_each(skb, &skbs)
		add_skb(waiting, *skb, NO_TIME);
	scope_free(target->scope, skbs.items);
}

static void walk_neighbours(struct waiting *waiting)
{
	struct snapshot *snapshot = waiting->snapshot;
	struct target *target = snapshot->target;
	const struct table *table = &snapshot->neighbours.table;

	neighbours_read(snapshot);
	if (!table->known || table->damaged)
		lines_add(target->scope, &waiting->gaps,
			  "packets that wait for a neighbour may be missing: %s",
			  table->problem ? table->problem : "its table cannot be read in full");
	vec_each(neighbour, &snapshot->neighbours.all)
		if (neighbour->queued_packets && filter_wants(waiting->filter, neighbour->device))
			walk_queue(
				waiting,
				field_address(target, neighbour->address, NEIGHBOUR_WAITING),
				(struct place){ IN_NEIGHBOUR, FRAME_UNRESOLVED,
						scope_printf(target->scope, "%s",
							     format_address(&neighbour->ip).text),
						neighbour->address, neighbour->device,
						.queue = NO_INDEX });
}

static void walk_backlogs(struct waiting *waiting)
{
	struct target *target = waiting->snapshot->target;

	vec_each(cpu, &waiting->snapshot->cpus) {
		struct place place = { IN_BACKLOG, FRAME_RECEIVED, .address = cpu->softnet,
				       .queue = NO_INDEX };

		if (known_zero(cpu->backlog))
			continue;
		place.name = scope_printf(target->scope, "process_queue of CPU %u", cpu->cpu);
		walk_queue(waiting, field_address(target, cpu->softnet, BACKLOG_PROCESS), place);
		place.name = scope_printf(target->scope, "input_pkt_queue of CPU %u", cpu->cpu);
		walk_queue(waiting, field_address(target, cpu->softnet, BACKLOG_INPUT), place);
	}
}

static void walk_socket(struct waiting *waiting, uint64_t sock)
{
	struct target *target = waiting->snapshot->target;
	const char *protocol =
		field_chars(target, field_pointer(target, sock, SOCK_PROTO), PROTO_NAME);
	struct place place = { IN_SOCKET, FRAME_DELIVERED,
			       scope_printf(target->scope, "%.3s port %" PRIu64,
					    protocol ? protocol : "?",
					    field_read(target, sock, SOCK_PORT).value),
			       sock, .queue = NO_INDEX };
	uint64_t taken = field_address(target, sock, UDP_READER_QUEUE);

	/* A UDP reader moves all that has come to a queue of its own. */
	if (taken && protocol && starts_with(protocol, "UDP"))
		walk_queue(waiting, taken, place);
	walk_queue(waiting, field_address(target, sock, SOCK_QUEUE), place);
}

void waiting_walk(struct waiting *waiting)
{
	vec_each(device, &waiting->snapshot->devices->all) {
		if (!filter_wants(waiting->filter, device) ||
		    target_cancelled(waiting->snapshot->target))
			continue;
		walk_rings(waiting, device);
		if (!device->is_noqueue)
			walk_qdiscs(waiting, device);
	}
	if (waiting->only_transmit_queues)
		return;
	if (!waiting->snapshot->devices->complete)
		*vec_push(waiting->snapshot->target->scope, &waiting->gaps) =
			"not all devices could be listed";
	walk_neighbours(waiting);
	walk_backlogs(waiting);
	vec_each(sock, &waiting->sockets)
		walk_socket(waiting, *sock);
}
