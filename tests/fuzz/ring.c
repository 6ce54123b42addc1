// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is one CPU's buffer_page structs and its ring_buffer_per_cpu, which lie together. */
#include "harness.h"

#define RING_PAGES 5
#define MAX_BYTES 1024

static struct {
	struct fake *kernel;
	struct tracing *tracing;
	unsigned char *memory;
	size_t size;
	unsigned char intact[MAX_BYTES];
} machines[MACHINE_COUNT];

static void keep_seed(uint8_t number)
{
	unsigned char seed[1 + MAX_BYTES] = { number };

	fake_sync(machines[number].kernel);
	memcpy(machines[number].intact, machines[number].memory, machines[number].size);
	memcpy(seed + 1, machines[number].memory, machines[number].size);
	add_seed(seed, 1 + machines[number].size);
}

void set_up(void)
{
	for (uint8_t number = 0; number < MACHINE_COUNT; number++) {
		struct fake *kernel = boot_machine(number, RING_PAGES);
		const struct fake_cpu *cpu = kernel->top->ring->cpus;

		machines[number].kernel = kernel;
		machines[number].memory = fake_bytes(kernel, cpu->circle[0].node);
		machines[number].size = cpu->address + fake_sizeof(kernel, "ring_buffer_per_cpu") -
					cpu->circle[0].node;
		require(machines[number].size <= MAX_BYTES);
		/* From empty to wrapped, with a reader that starts at a different time on each. */
		for (uint64_t round = 0; round <= 48; round++) {
			if (round % 12 == 0)
				keep_seed(number);
			if (round == UINT64_C(20) * number)
				fake_consume(kernel, 0, 30);
			emit_traffic(kernel, round * NS_PER_SEC);
		}
		keep_seed(number);

		/* The formats are read once, which makes each input many times quicker. */
		struct tracing *tracing = open_tracing(kernel, &kernel->scope);

		vec_each(format, &kernel->formats)
			if (!tracing->formats->by_id[(*format)->id]->loaded)
				format_load(tracing->formats,
					    tracing->formats->by_id[(*format)->id]);
		machines[number].tracing = tracing;
	}
}

static void read_ring(struct tracing *tracing, struct cpu_ring *ring)
{
	struct reader *reader = reader_open(tracing->formats, ring);
	struct record record;
	uint64_t events = 0;
	bool in_gap = false;

	for (enum read_step step; (step = reader_next(reader, &record)) != READ_END;) {
		require(in_gap == (step == READ_GAP_END));
		in_gap = step == READ_GAP_BEGIN;
		events += step == READ_RECORD;
	}
	require(events == ring->events_found);
	/* Nothing goes missing without a word. */
	require(!ring->damaged || warnings_count(tracing->target->warnings));
	require(ring->damaged || ring->being_written || !ring_unread(ring).known ||
		ring_unread(ring).value == events);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;

	unsigned number = data[0] % MACHINE_COUNT;
	struct tracing *tracing = machines[number].tracing;
	const struct cpu_ring *intact = tracing->buffers.items[0].cpus.items;
	struct cpu_ring ring = { .address = intact->address, .shape = intact->shape };
	struct scope scope = { 0 };
	struct warnings warnings = { .scope = &scope };

	tracing->target->scope = &scope;
	tracing->target->warnings = &warnings;
	memcpy(machines[number].memory, machines[number].intact, machines[number].size);
	memcpy(machines[number].memory, data + 1, min_u64(size - 1, machines[number].size));
	ring_read_counters(tracing->target, &ring);
	ring_index_pages(tracing->target, &ring);
	ring_find_times(tracing->formats, &ring);
	read_ring(tracing, &ring);
	scope_release(&scope);
	return 0;
}
