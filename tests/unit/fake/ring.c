// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes and consumes records by the rules of the kernel's ring buffer. */
#include "fake/parts.h"

#define DELTA_BITS 27
#define DELTA_MASK ((UINT64_C(1) << DELTA_BITS) - 1)
#define LONGEST_SHORT_PAYLOAD 112

static size_t header_size(const struct fake *kernel)
{
	return 8 + kernel->machine.word_size;
}

struct fake_ring *fake_ring(struct fake *kernel, unsigned order)
{
	const struct fake_machine *machine = &kernel->machine;
	struct fake_ring *ring = scope_new(&kernel->scope, struct fake_ring);
	uint64_t table = fake_alloc(kernel, machine->cpus * machine->word_size, 8);

	*ring = (struct fake_ring){
		.address = fake_new(kernel, "trace_buffer"),
		.pages = machine->ring_pages,
		.subbuffer_size = machine->page_size << order,
		.overwrite = true,
		.changed = true,
		.cpus = scope_array(&kernel->scope, machine->cpus, struct fake_cpu),
	};
	fake_set(kernel, ring->address, "trace_buffer.buffers", table);
	if (order)
		fake_set(kernel, ring->address, "trace_buffer.subbuf_order", order);
	for (uint32_t number = 0; number < machine->cpus; number++) {
		struct fake_cpu *cpu = &ring->cpus[number];
		size_t node_size = fake_sizeof(kernel, "buffer_page");
		uint64_t nodes = fake_alloc(kernel, (ring->pages + 1) * node_size, 8);

		cpu->address = fake_new(kernel, "ring_buffer_per_cpu");
		cpu->circle = scope_array(&kernel->scope, ring->pages, struct fake_page);
		fake_put(kernel, table + number * machine->word_size, machine->word_size,
			 cpu->address);
		for (size_t i = 0; i <= ring->pages; i++)
			*(i < ring->pages ? &cpu->circle[i] : &cpu->reader) = (struct fake_page){
				.node = nodes + i * node_size,
				.data = fake_alloc(kernel, ring->subbuffer_size,
						   machine->page_size),
			};
	}
	*vec_push(&kernel->scope, &kernel->rings) = ring;
	return ring;
}

static struct fake_page *tail_of(struct fake_cpu *cpu)
{
	return cpu->tail == FAKE_ON_READER ? &cpu->reader : &cpu->circle[cpu->tail];
}

static void put_word(struct fake *kernel, struct fake_page *page, uint64_t word)
{
	fake_put(kernel, page->data + header_size(kernel) + page->written, 4, word);
	page->written += 4;
}

static void put_header(struct fake *kernel, struct fake_page *page, uint64_t type, uint64_t delta)
{
	delta &= DELTA_MASK;
	put_word(kernel, page,
		 kernel->machine.big_endian ? type << DELTA_BITS | delta : delta << 5 | type);
}

/* The body of a page is left as it is, so old records stay behind the new ones. */
static void reset(struct fake_page *page)
{
	page->written = page->events = page->read = 0;
}

void fake_clear(struct fake *kernel)
{
	struct fake_ring *ring = kernel->instance->ring;

	ring->changed = true;
	for (struct fake_cpu *cpu = ring->cpus; cpu < ring->cpus + kernel->machine.cpus; cpu++) {
		*cpu = (struct fake_cpu){ .address = cpu->address,
					  .circle = cpu->circle,
					  .reader = cpu->reader };
		reset(&cpu->reader);
		for (size_t i = 0; i < ring->pages; i++)
			reset(&cpu->circle[i]);
	}
}

static bool move_tail(struct fake *kernel, struct fake_ring *ring, struct fake_cpu *cpu)
{
	struct fake_page *full = tail_of(cpu);
	size_t room = ring->subbuffer_size - header_size(kernel) - full->written;
	size_t next = cpu->tail == FAKE_ON_READER ? cpu->head : (cpu->tail + 1) % ring->pages;
	bool meets_head = cpu->tail != FAKE_ON_READER && next == cpu->head;

	if (room >= 8) {
		put_header(kernel, full, RECORD_PADDING, 1);
		put_word(kernel, full, room - 4);
		full->written += (uint32_t)room - 8;
	}
	if (meets_head && !ring->overwrite)
		return false;
	if (meets_head) {
		cpu->overrun += cpu->circle[next].events;
		cpu->head = (next + 1) % ring->pages;
	}
	cpu->tail = next;
	cpu->touched++;
	reset(&cpu->circle[next]);
	return true;
}

void fake_ring_write(struct fake *kernel, uint32_t number, uint64_t time, unsigned type,
		     const void *payload, size_t size)
{
	struct fake_ring *ring = kernel->instance->ring;
	struct fake_cpu *cpu = &ring->cpus[number];
	size_t padded = (size + 3) / 4 * 4;
	bool is_short = !type && padded <= LONGEST_SHORT_PAYLOAD;
	uint64_t delta = time - cpu->time;
	size_t needed = (delta > DELTA_MASK ? 8 : 0) + (is_short ? 4 : 8) + padded;

	if (time < cpu->time)
		fake_misuse("time runs", "backwards");
	ring->changed = true;
	if (header_size(kernel) + tail_of(cpu)->written + needed > ring->subbuffer_size &&
	    !move_tail(kernel, ring, cpu)) {
		cpu->dropped++;
		return;
	}

	struct fake_page *page = tail_of(cpu);

	cpu->time = time;
	if (!page->written) {
		fake_put(kernel, page->data, 8, time);
		delta = 0;
	}
	if (type == RECORD_TIME_STAMP) {
		put_header(kernel, page, type, time);
		put_word(kernel, page, time >> DELTA_BITS);
		return;
	}
	if (delta > DELTA_MASK) {
		put_header(kernel, page, RECORD_TIME_EXTEND, delta);
		put_word(kernel, page, delta >> DELTA_BITS);
		delta = 0;
	}
	put_header(kernel, page, is_short ? padded / 4 : type, delta);
	if (!is_short)
		put_word(kernel, page, padded + 4);
	memcpy(fake_bytes(kernel, page->data + header_size(kernel) + page->written), payload, size);
	page->written += (uint32_t)padded;
	page->events += !type;
	cpu->entries += !type;
}

static void swap_reader(const struct fake_ring *ring, struct fake_cpu *cpu)
{
	struct fake_page spent = cpu->reader;

	reset(&spent);
	cpu->reader = cpu->circle[cpu->head];
	cpu->circle[cpu->head] = spent;
	if (cpu->tail == cpu->head)
		cpu->tail = FAKE_ON_READER;
	cpu->head = cpu->stale_head = (cpu->head + 1) % ring->pages;
	cpu->last_overrun = cpu->overrun;
}

void fake_consume(struct fake *kernel, uint32_t number, size_t count)
{
	struct fake_ring *ring = kernel->instance->ring;
	struct fake_cpu *cpu = &ring->cpus[number];

	ring->changed = true;
	while (count && cpu->entries > cpu->overrun + cpu->read) {
		if (cpu->reader.read == cpu->reader.written)
			swap_reader(ring, cpu);

		uint64_t at = cpu->reader.data + header_size(kernel) + cpu->reader.read;
		uint64_t header = fake_get(kernel, at, 4);
		uint64_t type = kernel->machine.big_endian ? header >> DELTA_BITS : header & 31;

		if (type > RECORD_PADDING)
			cpu->reader.read += 8;
		else if (type && type != RECORD_PADDING)
			cpu->reader.read += 4 + 4 * (uint32_t)type;
		else
			cpu->reader.read += 4 + (uint32_t)fake_get(kernel, at + 4, 4);
		cpu->read += type < RECORD_PADDING;
		count -= type < RECORD_PADDING;
	}
}

static void sync_page(struct fake *kernel, const struct fake_page *page, uint64_t next,
		      uint64_t prev)
{
	/* `write` and `entries` count nested writers above their low 20 bits. */
	const uint64_t nesting = UINT64_C(3) << 20;
	size_t word = kernel->machine.word_size;

	fake_put(kernel, page->node, word, next);
	fake_put(kernel, page->node + word, word, prev);
	fake_set(kernel, page->node, "buffer_page.write", nesting | page->written);
	fake_set(kernel, page->node, "buffer_page.entries", nesting | page->events);
	fake_set(kernel, page->node, "buffer_page.read", page->read);
	fake_set(kernel, page->node, "buffer_page.page", page->data);
	/* Leaves an unused page untouched, so that it costs no memory. */
	if (fake_get(kernel, page->data + 8, word) != page->written)
		fake_put(kernel, page->data + 8, word, page->written);
}

static void sync_cpu(struct fake *kernel, const struct fake_ring *ring, struct fake_cpu *cpu)
{
	const struct fake_page *circle = cpu->circle;
	const uint64_t at = cpu->address;

	for (size_t i = 0; i < ring->pages; i++) {
		size_t next = (i + 1) % ring->pages;

		sync_page(kernel, &circle[i], circle[next].node | (next == cpu->head),
			  circle[(i + ring->pages - 1) % ring->pages].node);
	}
	sync_page(kernel, &cpu->reader, circle[cpu->head].node, circle[0].node);
	fake_set(kernel, at, "ring_buffer_per_cpu.nr_pages", ring->pages);
	fake_set(kernel, at, "ring_buffer_per_cpu.pages", circle[0].node);
	fake_set(kernel, at, "ring_buffer_per_cpu.head_page", circle[cpu->stale_head].node);
	fake_set(kernel, at, "ring_buffer_per_cpu.tail_page", tail_of(cpu)->node);
	fake_set(kernel, at, "ring_buffer_per_cpu.commit_page", tail_of(cpu)->node);
	fake_set(kernel, at, "ring_buffer_per_cpu.reader_page", cpu->reader.node);
	fake_set(kernel, at, "ring_buffer_per_cpu.entries", cpu->entries);
	fake_set(kernel, at, "ring_buffer_per_cpu.overrun", cpu->overrun);
	fake_set(kernel, at, "ring_buffer_per_cpu.last_overrun", cpu->last_overrun);
	fake_set(kernel, at, "ring_buffer_per_cpu.dropped_events", cpu->dropped);
	fake_set(kernel, at, "ring_buffer_per_cpu.read", cpu->read);
	if (has(kernel, HAS_XMIT_TIMEOUT))
		fake_set(kernel, at, "ring_buffer_per_cpu.pages_touched", cpu->touched);
}

void fake_sync(struct fake *kernel)
{
	vec_each(entry, &kernel->rings) {
		struct fake_ring *ring = *entry;

		if (!ring->changed)
			continue;
		ring->changed = false;
		fake_set(kernel, ring->address, "trace_buffer.flags", ring->overwrite);
		for (uint32_t number = 0; number < kernel->machine.cpus; number++)
			sync_cpu(kernel, ring, &ring->cpus[number]);
	}
}
