// SPDX-License-Identifier: GPL-2.0-or-later
/* What the slots of a ring hold. */
#include "drivers/rows.h"

#define MAX_ENTRY_SHOWN 64
#define SLOTS_BETWEEN_CANCEL_CHECKS 1024

struct held {
	uint64_t skb, age;
	uint64_t tstamp; /* the skb's own, if the ring does not know the order */
};

struct held_skbs {
	struct scope *scope;
	VEC(struct held) all;
};

static struct held held_in(const struct reading *reading, uint64_t slot)
{
	struct object last = row_object(reading, ROW_LAST, slot);
	/* Drivers that point to the last descriptor clear that pointer, and leave the skb's. */
	bool is_stale = last.type && last.type->shape.kind == SHAPE_POINTER &&
			!object_number(last).value && !reading->layout->skb_in_last_slot;

	if (is_stale || row_maybe(reading, ROW_NOT_SKB, slot).value & reading->layout->not_skb_mask)
		return (struct held){ .age = NO_TIME };
	return (struct held){ .skb = row_maybe(reading, ROW_SKB, slot).value,
			      .age = clock_age(reading->snapshot,
					       row_maybe(reading, ROW_STAMP, slot)) };
}

/* TCP stamps an skb as it sends it. One with no stamp comes last, as it dates nothing. */
static int oldest_first(const void *a, const void *b)
{
	const struct held *first = a, *second = b;
	int order = compare_u64(second->age, first->age);

	if (!order)
		order = compare_u64(first->tstamp - 1, second->tstamp - 1);
	return order ? order : compare_u64(first->skb, second->skb);
}

static void hold(void *context, uint64_t skb, uint64_t age)
{
	struct held_skbs *found = context;

	*vec_push(found->scope, &found->all) = (struct held){ .skb = skb, .age = age };
}

static void each_skb_by_rows(const struct reading *reading, skb_sink *sink, void *context)
{
	const struct ring *ring = &reading->ring;
	uint64_t count = reading->layout->skbs_by_id ? ring->size : ring->outstanding.value;

	for (uint64_t i = 0; i < count; i++) {
		struct held held = held_in(reading, (reading->descriptors.next + i) % ring->size);

		if (held.skb)
			sink(context, held.skb, held.age);
		if ((i + 1) % SLOTS_BETWEEN_CANCEL_CHECKS == 0 && target_cancelled(reading->target))
			break;
	}
}

void ring_each_skb(struct snapshot *snapshot, const struct net_device *device,
		   const struct ring *ring, skb_sink *sink, void *context)
{
	const struct reading *reading = ring->source;
	struct held_skbs found = { snapshot->target->scope, { 0 } };
	uint64_t previous = 0;

	(void)device;
	if (!reading || !ring->outstanding.value || reading->layout->for_xdp)
		return;
	if (reading->layout->each_skb)
		reading->layout->each_skb(reading, hold, &found);
	else if (reading->layout->rows[ROW_SKB])
		each_skb_by_rows(reading, hold, &found);
	if (reading->layout->skbs_by_id && !reading->layout->knows_order) {
		vec_each(held, &found.all)
			held->tstamp = field_read(snapshot->target, held->skb, SKB_TSTAMP).value;
		vec_sort(&found.all, oldest_first);
	}
	vec_each(held, &found.all) {
		/* Each part of a packet may have an id of its own. */
		if (held->skb != previous || !reading->layout->skbs_by_id)
			sink(context, held->skb, held->age);
		previous = held->skb;
	}
	scope_free(found.scope, found.all.items);
}

static void decode(const struct reading *reading, const struct entries *entries,
		   struct ring_slot *slot)
{
	struct scope *scope = reading->target->scope;
	size_t size = min_u64(entries->stride, MAX_ENTRY_SHOWN);
	unsigned char bytes[MAX_ENTRY_SHOWN];

	if (!target_read(reading->target, slot->address, bytes, size))
		return;
	slot->bytes = slot->fields = "";
	for (size_t i = 0; i < size; i++)
		slot->bytes = scope_printf(scope, "%s%02x", slot->bytes, bytes[i]);
	for (const struct bits *field = entries->fields; field && field->name; field++)
		slot->fields =
			scope_printf(scope, field->hex ? "%s%s%s 0x%" PRIx64 : "%s%s%s %" PRIu64,
				     slot->fields, *slot->fields ? "  " : "", field->name,
				     bits_read(reading->target, slot->address, *field).value);
}

/* How far a slot lies behind the one that the driver looks at next. */
static uint32_t offset_of(const struct entries *entries, const struct ring_slot *slot)
{
	return (slot->index + entries->size - entries->next) % entries->size;
}

static struct ring_slots around_next(const struct reading *reading, const struct entries *entries,
				     uint32_t before, uint32_t after)
{
	struct ring_slots slots = { 0 };

	if (!entries->stride || !entries->size || (!entries->base && !entries->locate))
		return slots;
	before = (uint32_t)min_u64(before, entries->size - 1);
	for (uint32_t i = 0; i < min_u64((uint64_t)before + 1 + after, entries->size); i++) {
		struct ring_slot *slot = vec_push(reading->target->scope, &slots);

		slot->index = (entries->next + entries->size - before + i) % entries->size;
		slot->address = entry_address(reading, entries, slot->index);
		slot->is_consumer = slot->index == entries->next;
		slot->age = NO_TIME;
		decode(reading, entries, slot);
	}
	return slots;
}

struct ring_slots ring_descriptors(const struct ring *ring, uint32_t before, uint32_t after)
{
	const struct reading *reading = ring->source;
	struct ring_slots slots = around_next(reading, &reading->descriptors, before, after);

	vec_each(slot, &slots) {
		uint32_t offset = offset_of(&reading->descriptors, slot);

		if (!ring->outstanding.known)
			continue;
		slot->is_producer =
			ring->producer.known && offset == ring->outstanding.value % ring->size;
		if (offset >= ring->outstanding.value)
			slot->state = SLOT_FREE;
		else if (ring->done.known)
			slot->state = offset < ring->done.value ? SLOT_DONE : SLOT_PENDING;
		if (slot->state != SLOT_FREE && !reading->layout->each_skb &&
		    !reading->layout->skbs_by_id) {
			struct held held = held_in(reading, slot->index);

			slot->skb = held.skb;
			slot->age = held.age;
		}
	}
	return slots;
}

struct ring_slots ring_completions(const struct ring *ring, uint32_t before, uint32_t after)
{
	const struct reading *reading = ring->source;
	struct ring_slots slots = around_next(reading, &reading->completions, before, after);

	vec_each(slot, &slots)
		slot->state = offset_of(&reading->completions, slot) < reading->completions_ready
				      ? SLOT_DONE
				      : SLOT_FREE;
	return slots;
}

struct maybe ring_first_slot(const struct ring *ring)
{
	return ring->source && ring->source->descriptors.stride
		       ? known(ring->source->descriptors.next)
		       : UNKNOWN;
}
