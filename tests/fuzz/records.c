// SPDX-License-Identifier: GPL-2.0-or-later
/* Records of any content in sound pages, decoded, paired and shown by each view. */
#include "harness.h"

#include "events/cursor.h"
#include "events/survey.h"

#define TYPE_BYTES 2

static const char *const commands[] = {
	"rx tx",
	"rx tx json",
	"events info",
	"events info json",
	"drops stats diagnose",
	"drops stats diagnose json",
	"rx tx style=perf debug",
	"rx tx drops loose dev=eth* slower=1us port=0",
	"rx tx events dev=eth0 queue=0 last=1s",
};

/* The input is a byte for the machine, one for the command, then these with their records. */
struct frame {
	uint8_t cpu, delay_bits, event, size;
};

static struct fake *kernels[MACHINE_COUNT];

static void add_seeds(uint8_t number)
{
	struct fake *kernel = kernels[number];
	struct scope scope = { 0 };
	unsigned char seed[4096] = { number };
	size_t size = 2;

	emit_traffic(kernel, NS_PER_SEC);

	struct tracing *tracing = open_tracing(kernel, &scope);
	struct stream *stream =
		stream_open(trace_open(tracing, tracing->buffers.items), ALL_KINDS & ~GAP_KINDS);

	for (const struct event *event; (event = stream_next(stream));) {
		const struct record *record = stream_record(stream);
		struct frame frame = { (uint8_t)event->cpu, 10,
				       (uint8_t)(record->format->id - kernel->formats.items[0]->id),
				       (uint8_t)(record->size - TYPE_BYTES) };

		memcpy(seed + size, &frame, sizeof(frame));
		memcpy(seed + size + sizeof(frame), record->data + TYPE_BYTES, frame.size);
		size += sizeof(frame) + frame.size;
	}
	for (; seed[1] < COUNT_OF(commands); seed[1]++)
		add_seed(seed, size);
	scope_release(&scope);
}

void set_up(void)
{
	for (uint8_t number = 0; number < MACHINE_COUNT; number++) {
		kernels[number] = boot_machine(number, 2);
		add_seeds(number);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return 0;

	struct fake *kernel = kernels[data[0] % MACHINE_COUNT];
	uint64_t time = 0;
	struct frame frame;

	fake_clear(kernel);
	fake_clock(kernel, data[0] & 0x80 ? "counter" : "local");
	for (size_t at = 2; at + sizeof(frame) <= size; at += sizeof(frame) + frame.size) {
		unsigned char record[TYPE_BYTES + UINT8_MAX];

		memcpy(&frame, data + at, sizeof(frame));
		frame.size = (uint8_t)min_u64(frame.size, size - at - sizeof(frame));
		fake_store(kernel, record, TYPE_BYTES,
			   kernel->formats.items[frame.event % kernel->formats.count]->id);
		memcpy(record + TYPE_BYTES, data + at + sizeof(frame), frame.size);
		time += (UINT64_C(1) << frame.delay_bits % 40) - 1;
		fake_ring_write(kernel, frame.cpu % kernel->machine.cpus, time, 0, record,
				TYPE_BYTES + frame.size);
	}
	check_output(fake_run(kernel, commands[data[1] % COUNT_OF(commands)]));
	return 0;
}
