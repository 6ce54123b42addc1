// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/ring.h"

/* The low bits of a next pointer describe the page that it points to. */
#define LINK_HEAD 1
#define LINK_RECYCLING 2
#define LINK_FLAGS UINT64_C(3)
/* Above these bits, `write` and `entries` count nested writers. */
#define COUNTER_MASK 0xfffff
#define NOT_FOUND SIZE_MAX

/* A struct buffer_page. */
struct node {
	uint64_t address, next, prev, data;
	uint32_t events, bytes, consumed_bytes;
	uint8_t link_flags;
	bool after_hole;
};

struct circle {
	struct node *items;
	size_t count, capacity;
};

void ring_read_counters(struct target *target, struct cpu_ring *ring)
{
	ring->written = field_read(target, ring->address, CPU_RING_ENTRIES);
	ring->overrun = field_read(target, ring->address, CPU_RING_OVERRUN);
	ring->consumed = field_read(target, ring->address, CPU_RING_READ);
	ring->refused = field_read(target, ring->address, CPU_RING_DROPPED);
	ring->lost_nested = field_read(target, ring->address, CPU_RING_COMMIT_OVERRUN);
	ring->pages_touched = field_read(target, ring->address, CPU_RING_TOUCHED);
	ring->being_written = field_read(target, ring->address, CPU_RING_COMMITTING).value;
	ring->disabled = field_read(target, ring->address, CPU_RING_DISABLED).value;
}

struct maybe ring_unread(const struct cpu_ring *ring)
{
	uint64_t gone = ring->overrun.value + ring->consumed.value;

	if (!ring->written.known || !ring->overrun.known || gone > ring->written.value)
		return UNKNOWN;
	return known(ring->written.value - gone);
}

static bool read_node(struct target *target, uint64_t address, struct node *node)
{
	const struct member *last = field_member(target, PAGE_DATA);
	size_t word = target->word_size;
	unsigned char copy[256];
	size_t size = last ? last->offset + last->size : 0;

	if (size < 2 * word || size > sizeof(copy) || !target_read(target, address, copy, size))
		return false;

	uint64_t next = load_uint(copy, word, target->swap);

	*node = (struct node){
		.address = address,
		.next = next & ~LINK_FLAGS,
		.link_flags = next & LINK_FLAGS,
		.prev = load_uint(copy + word, word, target->swap) & ~LINK_FLAGS,
		.data = field_pick(target, copy, size, PAGE_DATA).value,
		.events = field_pick(target, copy, size, PAGE_ENTRIES).value & COUNTER_MASK,
		.bytes = field_pick(target, copy, size, PAGE_WRITE).value & COUNTER_MASK,
		.consumed_bytes = (uint32_t)field_pick(target, copy, size, PAGE_READ).value,
	};
	return true;
}

/*
 * Appends the nodes after `start`, or before it. A step counts only if both nodes agree on it, so
 * the walk can come back to no node but `start`. Returns whether it did.
 */
static bool follow(struct target *target, struct node start, bool forward, struct circle *circle)
{
	struct node from = start;
	struct node to;

	while (circle->count < MAX_RING_PAGES) {
		if (!read_node(target, forward ? from.next : from.prev, &to) ||
		    (forward ? to.prev : to.next) != from.address)
			return false;
		if (to.address == start.address)
			return true;
		*vec_push(target->scope, circle) = from = to;
		if (circle->count % 1024 == 0 && target_cancelled(target))
			break;
	}
	return false;
}

/* Fetches what lies behind a bad link by going round the other way. */
static void close_from_behind(struct target *target, struct cpu_ring *ring, struct circle *circle)
{
	struct circle behind = { 0 };
	struct node last = *vec_last(circle);
	size_t break_at = circle->count;

	follow(target, circle->items[0], false, &behind);
	while (behind.count)
		*vec_push(target->scope, circle) = behind.items[--behind.count];
	scope_free(target->scope, behind.items);

	struct node *resumed = &circle->items[break_at % circle->count];

	resumed->after_hole = last.next != resumed->address && resumed->prev != last.address;
	if (last.next != resumed->address)
		circle->items[break_at - 1].link_flags = 0;
	ring->damaged = true;
	warn(target->warnings,
	     "CPU %u: the page list is broken or loops after page 0x%" PRIx64
	     " (buffer_page 0x%" PRIx64 "); %s",
	     ring->cpu, last.data, last.address,
	     resumed->after_hole ? "pages behind it are lost" : "its back links led to the rest");
}

static bool find_anchor(struct target *target, const struct cpu_ring *ring, uint64_t reader,
			struct node *anchor)
{
	static const enum field pointers[] = { CPU_RING_PAGES, CPU_RING_HEAD, CPU_RING_TAIL };

	for (size_t i = 0; i < COUNT_OF(pointers); i++) {
		uint64_t address = field_pointer(target, ring->address, pointers[i]);
		struct node other;

		if (address == reader || !read_node(target, address, anchor))
			continue;
		if ((read_node(target, anchor->next, &other) && other.prev == address) ||
		    (read_node(target, anchor->prev, &other) && other.next == address))
			return true;
	}
	return false;
}

static void read_circle(struct target *target, struct cpu_ring *ring, uint64_t reader,
			struct circle *circle)
{
	struct maybe claimed = field_read(target, ring->address, CPU_RING_PAGE_COUNT);
	struct node anchor;

	if (!find_anchor(target, ring, reader, &anchor))
		return;
	*vec_push(target->scope, circle) = anchor;
	if (!follow(target, anchor, true, circle) && !target->cancelled)
		close_from_behind(target, ring, circle);
	if (claimed.known && claimed.value != circle->count && !target->cancelled) {
		ring->damaged = true;
		warn(target->warnings,
		     "CPU %u: the page count says %" PRIu64 ", but the list from page 0x%" PRIx64
		     " has %zu pages; following the list",
		     ring->cpu, claimed.value, anchor.data, circle->count);
	}
}

static size_t position_of(struct target *target, const struct cpu_ring *ring,
			  const struct circle *circle, enum field pointer)
{
	uint64_t address = field_pointer(target, ring->address, pointer);

	for (size_t i = 0; i < circle->count; i++)
		if (circle->items[i].address == address)
			return i;
	return NOT_FOUND;
}

/* head_page goes stale as soon as the buffer wraps; the flag in the link does not. */
static size_t find_head(struct target *target, struct cpu_ring *ring, const struct circle *circle)
{
	size_t tail = position_of(target, ring, circle, CPU_RING_TAIL);
	size_t from = tail == NOT_FOUND ? 0 : tail;
	size_t head = NOT_FOUND;

	for (size_t step = 0; step < circle->count; step++) {
		size_t at = (from + step) % circle->count;

		if (circle->items[at].link_flags == LINK_RECYCLING)
			return (at + 2) % circle->count;
		if (circle->items[at].link_flags == LINK_HEAD && head == NOT_FOUND)
			head = (at + 1) % circle->count;
	}
	if (head != NOT_FOUND)
		return head;

	if (!ring->overrun.value || tail == NOT_FOUND)
		head = position_of(target, ring, circle, CPU_RING_HEAD);
	if (head == NOT_FOUND)
		head = (from + 1) % circle->count;
	ring->damaged = true;
	warn(target->warnings,
	     "CPU %u: no page is flagged as the head; starting at page 0x%" PRIx64, ring->cpu,
	     circle->items[head].data);
	return head;
}

static void add_page(struct target *target, struct cpu_ring *ring, const struct node *node,
		     bool after_hole)
{
	*vec_push(target->scope, &ring->pages) = (struct ring_page){
		.data = node->data,
		.claim = { .events = node->events, .bytes = node->bytes },
		.after_hole = after_hole,
	};
}

static void add_circle(struct target *target, struct cpu_ring *ring, const struct circle *circle,
		       bool after_hole)
{
	size_t head = find_head(target, ring, circle);
	size_t last = position_of(target, ring, circle, CPU_RING_COMMIT);

	if (last == NOT_FOUND) {
		last = position_of(target, ring, circle, CPU_RING_TAIL);
		ring->damaged = true;
		ring->ends_early |= last == NOT_FOUND;
		warn(target->warnings,
		     "CPU %u: the newest page (buffer_page 0x%" PRIx64 ") is not on the page list",
		     ring->cpu, field_pointer(target, ring->address, CPU_RING_COMMIT));
	}
	for (size_t step = 0; step < circle->count; step++) {
		size_t at = (head + step) % circle->count;

		add_page(target, ring, &circle->items[at],
			 circle->items[at].after_hole || (after_hole && !step));
		if (at == last)
			break;
	}
}

void ring_index_pages(struct target *target, struct cpu_ring *ring)
{
	uint64_t reader = field_pointer(target, ring->address, CPU_RING_READER);
	uint64_t overrun_seen = field_read(target, ring->address, CPU_RING_LAST_OVERRUN).value;
	/* Writers never recycle the reader page, so it can be far older than the head. */
	bool hole_after_reader = ring->overrun.value != overrun_seen;
	struct circle circle = { 0 };
	struct node node;

	ring->starts_late = ring->consumed.value || overrun_seen;
	ring->ends_early = ring->refused.value || ring->disabled;
	if (read_node(target, reader, &node)) {
		add_page(target, ring, &node, false);
		ring->consumed_bytes = node.consumed_bytes;
	} else {
		ring->damaged = ring->starts_late = true;
		warn(target->warnings,
		     "CPU %u: the reader page (buffer_page 0x%" PRIx64 ") is unreadable", ring->cpu,
		     reader);
	}

	read_circle(target, ring, reader, &circle);
	ring->allocated_pages = circle.count;
	if (!circle.count) {
		ring->damaged = ring->ends_early = true;
		warn(target->warnings,
		     "CPU %u: the page list of ring_buffer_per_cpu 0x%" PRIx64 " is unreadable",
		     ring->cpu, ring->address);
	} else if (field_pointer(target, ring->address, CPU_RING_COMMIT) != reader) {
		add_circle(target, ring, &circle, hole_after_reader);
	}
	if (ring->pages.count)
		vec_last(&ring->pages)->claim.being_written = ring->being_written || target->live;
	scope_free(target->scope, circle.items);
}
