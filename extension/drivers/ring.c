// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/ring.h"

#define MAX_SHARERS 1024
/* No device has more slots than this. A ring that counts bytes may be larger. */
#define MAX_SLOTS 131072

uint64_t ring_distance(const struct reading *reading, uint64_t from, uint64_t to)
{
	unsigned bits = reading->layout->index_bits;
	uint32_t size = reading->ring.size;

	if (bits)
		return (to - from) & ((UINT64_C(1) << bits) - 1);
	return size ? (to % size + size - from % size) % size : 0;
}

void ring_set_indexes(struct reading *reading, uint64_t producer, uint64_t consumer)
{
	struct ring *ring = &reading->ring;

	ring->producer = known(producer);
	ring->consumer = known(consumer);
	ring->outstanding = known(ring_distance(reading, consumer, producer));
	reading->descriptors.next = ring->size ? consumer % ring->size : 0;
	reading->damaged |=
		ring->outstanding.value > ring->size ||
		(!reading->layout->index_bits && max_u64(producer, consumer) >= ring->size);
}

int32_t irq_with_dev_id(const struct reading *reading, uint64_t dev_id)
{
	struct target *target = reading->target;

	vec_each(line, &reading->device->irqs) {
		uint64_t action = field_pointer(target, line->address, IRQ_ACTION);

		for (unsigned i = 0; dev_id && action && i < MAX_SHARERS; i++) {
			if (field_pointer(target, action, ACTION_COOKIE) == dev_id)
				return line->number;
			action = field_pointer(target, action, ACTION_NEXT);
		}
	}
	return NO_INDEX;
}

bool ring_is_allocated(struct reading *reading)
{
	struct object ring = row_object(reading, ROW_RING, 0);

	return !ring.behind_null && (!ring.type || ring.type->shape.kind != SHAPE_POINTER ||
				     !known_zero(object_number(ring)));
}

static bool is_done(struct reading *reading, uint64_t index)
{
	const struct ring_layout *layout = reading->layout;
	uint64_t value = entry_bits(reading, &reading->descriptors, index, layout->done);

	return !reading->damaged &&
	       (layout->done_value.known ? value == layout->done_value.value : value != 0);
}

void done_by_descriptor(struct reading *reading)
{
	uint64_t done = 0;

	while (done < reading->ring.outstanding.value &&
	       is_done(reading, reading->descriptors.next + done))
		done++;
	reading->ring.done = known(done);
}

/* Unknown while a CPU is filling the slot in, or has cleaned it and not yet moved the index. */
static struct maybe last_of_packet(struct reading *reading, uint64_t first)
{
	const struct entries *descriptors = &reading->descriptors;
	struct object object = row_object(reading, ROW_LAST, first);
	uint64_t last = row_number(reading, ROW_LAST, first);

	if (object.type && object.type->shape.kind == SHAPE_POINTER) {
		if (!last)
			return UNKNOWN;
		last = (last - descriptors->base) / descriptors->stride;
	} else if (known_zero(row_maybe(reading, ROW_STAMP, first))) {
		return UNKNOWN;
	}
	reading->damaged |= last >= descriptors->size;
	return known(last);
}

void done_by_packet(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t done = 0;

	while (done < ring->outstanding.value) {
		uint64_t first = (reading->descriptors.next + done) % ring->size;
		struct maybe last = last_of_packet(reading, first);
		uint64_t length = ring_distance(reading, first, last.value) + 1;

		if (!last.known && !done)
			return;
		if (!last.known || done + length > ring->outstanding.value ||
		    !is_done(reading, last.value))
			break;
		done += length;
	}
	ring->done = known(done);
}

void done_up_to(struct reading *reading, uint64_t index)
{
	struct ring *ring = &reading->ring;

	ring->device_index = known(index);
	ring->done = known(ring_distance(reading, ring->consumer.value, index));
	reading->damaged |= !reading->layout->index_bits && index >= ring->size;
}

void done_by_index(struct reading *reading)
{
	done_up_to(reading, row_number(reading, ROW_DEVICE_INDEX, 0));
}

void done_short_of_tail(struct reading *reading, uint64_t untold)
{
	struct ring *ring = &reading->ring;

	done_by_descriptor(reading);
	ring->is_full = ring->done.value && ring->done.value + untold >= ring->outstanding.value;
}

uint64_t completions_count_if(struct reading *reading, written_test *is_written)
{
	const struct entries *queue = &reading->completions;
	uint64_t at = queue->next;

	reading->damaged |= queue->next >= queue->size || queue->size > MAX_RING_SIZE;
	while (!reading->damaged && at - queue->next < min_u64(queue->size, MAX_SLOTS) &&
	       is_written(reading, at))
		at++;
	reading->completions_ready = (uint32_t)(at - queue->next);
	return at - 1;
}

static bool has_phase(struct reading *reading, uint64_t at)
{
	const struct entries *queue = &reading->completions;

	return entry_bits(reading, queue, at, reading->phase) ==
	       (reading->expected_phase ^ (at >= queue->size));
}

uint64_t completions_count(struct reading *reading, struct bits phase, bool expected)
{
	reading->phase = phase;
	reading->expected_phase = expected;
	return completions_count_if(reading, has_phase);
}

uint64_t completion_bits(struct reading *reading, uint64_t nth, struct bits bits)
{
	return entry_bits(reading, &reading->completions, reading->completions.next + nth, bits);
}

void done_at_most_outstanding(struct reading *reading, uint64_t count)
{
	reading->ring.done = known(min_u64(count, reading->ring.outstanding.value));
}

void rings_fail(const struct reading *reading)
{
	struct hardware *hardware = &reading->device->hardware;
	struct scope *scope = reading->target->scope;
	const char *name = reading->ring.name ? reading->ring.name : "the driver's private data";
	const char *row = reading->missing;
	/* A reset frees the rings and makes new ones, and a running kernel does not hold still. */
	bool in_flux = hardware->resetting || hardware->failed || reading->target->live ||
		       known_zero(reading->device->present);

	hardware->rings_damaged |= !row && !in_flux;
	if (hardware->rings_problem)
		return;
	if (row)
		hardware->rings_problem = scope_printf(
			scope, "this version of %s lays out its rings in an unknown way: no %s",
			hardware->driver->module, row + strspn(row, "?^%"));
	else if (in_flux)
		hardware->rings_problem =
			scope_printf(scope, "%s was changing or had been freed", name);
	else
		hardware->rings_problem = scope_printf(
			scope, "%s is not all in the dump, or holds impossible values", name);
}

static uint64_t read_size(struct reading *reading)
{
	const struct ring_layout *layout = reading->layout;
	uint64_t elements = object_count(row_object(reading, ROW_SIZE, 0));

	if (layout->size || elements)
		return layout->size ? layout->size : elements;
	return layout->rows[ROW_MASK] ? row_number(reading, ROW_MASK, 0) + 1
				      : row_number(reading, ROW_SIZE, 0);
}

static void note_oldest(void *context, uint64_t skb, uint64_t age)
{
	struct ring *ring = context;

	(void)skb;
	ring->oldest_age = known_max(ring->oldest_age, age);
}

static void read_links(struct reading *reading)
{
	struct ring *ring = &reading->ring;
	uint64_t place = reading->second_place;
	uint64_t napi = object_location(row_object(reading, ROW_NAPI, place));
	uint64_t irq = row_maybe(reading, ROW_IRQ, place).value;

	vec_each(listed, &reading->device->napis)
		if (listed->address == napi)
			ring->napi = napi;
	if (irq && irq < MAX_IRQS)
		ring->irq = (int32_t)irq;
	else if (reading->layout->rows[ROW_IRQ_DEV_ID])
		ring->irq = irq_with_dev_id(
			reading, object_location(row_object(reading, ROW_IRQ_DEV_ID, place)));
}

static bool is_plain_member(const char *row)
{
	return row && !strpbrk(row, "?^%.[ ");
}

static void suggest_commands(struct reading *reading)
{
	const char *const *rows = reading->layout->rows;
	struct ring *ring = &reading->ring;
	struct scope *scope = reading->target->scope;
	const char *module = type_module(reading->target, reading->base.type);
	const char *members = "";

	if (is_plain_member(rows[ROW_PRODUCER]) && is_plain_member(rows[ROW_CONSUMER]))
		members = scope_printf(scope, ".%s,%s", rows[ROW_PRODUCER], rows[ROW_CONSUMER]);
	ring->check =
		scope_printf(scope, "struct %s%s 0x%" PRIx64, ring->type, members, ring->address);
	ring->before_check = module ? scope_printf(scope, "mod -s %s", module) : NULL;
}

static void find_ring(struct reading *reading)
{
	const struct ring_layout *layout = reading->layout;

	if (layout->place)
		reading->place = layout->place(reading);
	if (layout->rows[ROW_RING]) {
		row_location(reading, ROW_RING, reading->second_place);
		reading->base = row_object(reading, ROW_RING, reading->second_place);
	}
	if (reading->base.type && reading->base.type->shape.kind == SHAPE_POINTER)
		reading->base = object_element(reading->base, 0);
	reading->cq = row_object(reading, ROW_CQ, reading->second_place);
	reading->ring.address = reading->base.address;
	reading->ring.type = reading->base.type ? reading->base.type->shape.name : NULL;
}

static void read_indexes(struct reading *reading)
{
	const struct ring_layout *layout = reading->layout;
	uint64_t size = read_size(reading);

	reading->ring.size = (uint32_t)size;
	reading->damaged |= !size || size > (layout->stride ? MAX_SLOTS : MAX_RING_SIZE);
	reading->descriptors = (struct entries){ .size = (uint32_t)size,
						 .stride = layout->stride,
						 .fields = layout->fields };
	if (layout->rows[ROW_DESCRIPTORS])
		reading->descriptors.base = row_location(reading, ROW_DESCRIPTORS, 0);
	if (layout->rows[ROW_PRODUCER])
		ring_set_indexes(reading, row_number(reading, ROW_PRODUCER, 0),
				 row_number(reading, ROW_CONSUMER, 0));
}

/* Where the device has got to, if the indexes count what `outstanding` and `done` do. */
static void derive_device_index(struct reading *reading)
{
	struct ring *ring = &reading->ring;

	if (!ring->device_index.known && ring->done.known && ring->producer.known &&
	    ring->outstanding.known &&
	    ring->outstanding.value ==
		    ring_distance(reading, ring->consumer.value, ring->producer.value))
		ring->device_index =
			known(ring_distance(reading, 0, ring->consumer.value + ring->done.value));
}

static uint64_t tx_queue_len(const struct reading *reading)
{
	struct object device =
		object_at(reading->target, NULL, "net_device", reading->device->address);

	return object_number(object_get(device, "tx_queue_len")).value;
}

/*
 * BQL counts every packet that a transmit ring holds. The two differ only while a CPU sends or
 * cleans, during a reset, and by XDP's frames, which some drivers put on the same ring.
 */
static bool contradicts_bql(const struct reading *reading)
{
	const struct net_device *device = reading->device;
	const struct ring *ring = &reading->ring;

	if (!ring->tx || (size_t)ring->queue >= device->queues.count ||
	    ring->outstanding.value <= ring->unreported || !device_should_work(device) ||
	    device->has_xdp || device->hardware.resetting || device->hardware.failed ||
	    (device->hardware.traits & LAZY_TX_CLEAN) || reading->snapshot->rtnl.locked.value)
		return false;
	vec_each(napi, &device->napis)
		if (napi->scheduled && (!ring->napi || ring->napi == napi->address))
			return false;

	const struct tx_queue *queue = &device->queues.items[ring->queue];

	return known_zero(queue->bytes_in_flight) && queue->bql_completed.value &&
	       queue->lock_owner == NO_INDEX;
}

static bool is_report_overdue(const struct reading *reading)
{
	const struct net_device *device = reading->device;
	uint64_t limit = reading->layout->reported_within;
	size_t queue = (size_t)reading->ring.queue;

	return limit && queue < device->queues.count &&
	       surely(older_than(tick_age(&reading->snapshot->dump,
					  device->queues.items[queue].trans_start_age, NULL),
				 limit));
}

void ring_read(const struct reading *device, const struct ring_layout *layout, uint32_t queue)
{
	struct scope *scope = device->target->scope;
	struct reading *reading = scope_new(scope, struct reading);
	struct ring *ring = &reading->ring;

	*reading = *device;
	reading->layout = layout;
	reading->place = queue;
	if (!ring->name) {
		const char *kind = layout->tx ? "tx" : "rx";

		ring->name = scope_printf(scope, "%s-%u", layout->for_xdp ? layout->for_xdp : kind,
					  queue);
		ring->tx = layout->tx;
		ring->for_xdp = layout->for_xdp;
		ring->queue = layout->for_xdp ? NO_INDEX : (int32_t)queue;
	}
	if (layout->exists && !layout->exists(reading))
		return;
	ring->unreported = is_report_overdue(reading) ? 0 : layout->unreported;
	ring->oldest_age = NO_TIME;
	ring->irq = NO_INDEX;
	ring->source = reading;
	find_ring(reading);
	if (layout->sized_by_tx_queue_len && known_zero(row_maybe(reading, ROW_SIZE, 0)) &&
	    !tx_queue_len(reading))
		return;
	flags_read(reading, layout->flags);
	read_indexes(reading);
	read_links(reading);
	if (layout->read && !reading->missing && !reading->damaged)
		layout->read(reading);
	reading->damaged |= !ring->size || ring->outstanding.value > ring->size ||
			    contradicts_bql(reading) ||
			    (ring->outstanding.known && ring->done.value > ring->outstanding.value);
	if (reading->missing || reading->damaged) {
		rings_fail(reading);
		return;
	}
	derive_device_index(reading);
	ring->done_by_dump = ring->tx && ring->queue != NO_INDEX && ring->done.value &&
			     (reading->device->hardware.traits & RESET_COMPLETES) &&
			     !reading->target->live;
	if (layout->rows[ROW_STAMP] && !layout->skbs_by_id)
		ring_each_skb(reading->snapshot, reading->device, ring, note_oldest, ring);
	suggest_commands(reading);
	*vec_push(scope, &reading->device->hardware.rings) = *ring;
}
