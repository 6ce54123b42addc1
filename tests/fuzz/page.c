// SPDX-License-Identifier: GPL-2.0-or-later
/* Whatever a page holds, our walk and kbuffer must find just the records that were promised. */
#include <kbuffer.h>

#include "harness.h"

#define PAGE_BYTES 4096

struct input {
	uint8_t machine;
	uint8_t being_written;
	uint16_t events, bytes;
	unsigned char page[PAGE_BYTES];
};

static struct page_shape shapes[MACHINE_COUNT];

void set_up(void)
{
	static const char long_record[200];

	for (uint8_t number = 0; number < MACHINE_COUNT; number++) {
		struct fake *kernel = boot_machine(number, 2);
		const struct fake_page *page = kernel->top->ring->cpus[0].circle;

		shapes[number] = (struct page_shape){ PAGE_BYTES, kernel->machine.word_size,
						      kernel->machine.big_endian };
		for (uint64_t time = NS_PER_SEC; time < 8 * NS_PER_SEC; time *= 2) {
			emit_traffic(kernel, time);
			fake_ring_write(kernel, 0, time + NS_PER_MS, RECORD_PADDING, long_record,
					8);
			fake_ring_write(kernel, 0, time + NS_PER_MS, RECORD_TIME_STAMP, NULL, 0);
			fake_ring_write(kernel, 0, time + NS_PER_MS, 0, long_record, 200);
			fake_sync(kernel);

			struct input seed = { .machine = number,
					      .events = (uint16_t)page->events,
					      .bytes = (uint16_t)page->written };

			memcpy(seed.page, fake_bytes(kernel, page->data), PAGE_BYTES);
			add_seed(&seed, min_u64(sizeof(seed), 32 + page->written));
		}
		fake_free(kernel);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { 0 };

	memcpy(&input, data, min_u64(size, sizeof(input)));

	const struct page_shape *shape = &shapes[input.machine % MACHINE_COUNT];
	struct page_claim claim = { input.events, input.bytes, input.being_written & 1 };
	struct page_verdict verdict = page_validate(input.page, shape, claim);
	const unsigned char *end = input.page + page_header_size(shape) + verdict.bytes;
	struct kbuffer *kbuffer =
		kbuffer_alloc(shape->word_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
			      shape->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	const unsigned char *previous_end = input.page + page_header_size(shape);
	unsigned long long time;
	struct page_walk walk;
	uint32_t events = 0;

	require(page_header_size(shape) + verdict.bytes <= PAGE_BYTES);
	require(verdict.state > PAGE_BAD_COMMIT || claim.being_written ||
		verdict.events == claim.events);
	/* libtraceevent is not built with the sanitizers, so its every step is checked here. */
	kbuffer_load_subbuffer(kbuffer, input.page);
	page_walk_begin(&walk, input.page, shape, verdict);
	for (const unsigned char *record = kbuffer_read_event(kbuffer, &time); record;
	     record = kbuffer_next_event(kbuffer, &time), events++) {
		int length = kbuffer_event_size(kbuffer);

		require(record > previous_end && length >= 4 && length <= end - record);
		require(walk.data == record && walk.size == (uint32_t)length && walk.time == time);
		page_walk_next(&walk);
		previous_end = record + length;
	}
	require(events == verdict.events && !walk.data);
	kbuffer_free(kbuffer);
	return 0;
}
