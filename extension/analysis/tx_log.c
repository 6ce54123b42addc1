// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_log.h"

#include "analysis/tx_progress.h"
#include "events/cursor.h"

/*
 * Each word of a packet is kept as its difference from that of the packet before, without the
 * high bytes that are zero. Four bits a word, at the front, say how many bytes are left.
 */
#define WORDS (sizeof(struct tx_packet) / 8)
#define SIZES_BYTES ((WORDS + 1) / 2)
#define MOST_PACKED (8 + sizeof(struct tx_packet))
/* Even an unfinished packet differs from the one before in its address and a time. */
#define LEAST_PACKED (SIZES_BYTES + 2)
#define PART_BYTES ((size_t)64 << 10)

/* A fixed amount and a share of the buffer, which leaves `rx` its own within the memory bound. */
#define BYTES_ALWAYS_ALLOWED ((size_t)8 << 20)
#define SHARE_OF_BUFFER 10

_Static_assert(sizeof(struct tx_packet) % 8 == 0 && WORDS <= 16, "the sizes fit one word");

struct part {
	unsigned char *bytes;
	size_t used;
};

struct tx_log {
	struct trace *trace;
	VEC(struct part) parts;
	size_t most_bytes;
	bool given_up;
	uint64_t previous[WORDS];
};

struct tx_log *tx_log_open(struct trace *trace, size_t most_bytes)
{
	struct tx_log *log = scope_new(trace->scope, struct tx_log);

	log->trace = trace;
	log->most_bytes = most_bytes;
	return log;
}

/* Gives up unless this much more fits. */
static bool has_room(struct tx_log *log, size_t bytes)
{
	if (!log->given_up && log->parts.count * PART_BYTES + bytes <= log->most_bytes)
		return true;
	vec_each(part, &log->parts)
		scope_free(log->trace->scope, part->bytes);
	log->parts.count = 0;
	log->given_up = true;
	return false;
}

static bool add_part(struct tx_log *log)
{
	struct scope *scope = log->trace->scope;

	if (!has_room(log, PART_BYTES))
		return false;
	vec_push(scope, &log->parts)->bytes = scope_alloc(scope, PART_BYTES, 1);
	return true;
}

void tx_log_add(void *context, const struct tx_packet *packet)
{
	struct tx_log *log = context;

	if ((!log->parts.count || vec_last(&log->parts)->used > PART_BYTES - MOST_PACKED) &&
	    !add_part(log))
		return;

	struct part *part = vec_last(&log->parts);
	unsigned char *start = part->bytes + part->used, *next = start + SIZES_BYTES;
	uint64_t sizes = 0;

	for (size_t i = 0; i < WORDS; i++) {
		uint64_t word = load_uint((const char *)packet + 8 * i, 8, false);
		uint64_t difference = word - log->previous[i];
		/* The sign goes to the lowest bit, so that a small step back is short too. */
		uint64_t folded = difference << 1 ^ -(difference >> 63);
		uint64_t size = (bit_length(folded | 1) + 7) / 8 - !folded;

		store_little_endian(next, folded);
		next += size;
		sizes |= size << 4 * i;
		log->previous[i] = word;
	}
	sizes = load_uint(&sizes, 8, HOST_IS_BIG_ENDIAN);
	memcpy(start, &sizes, SIZES_BYTES);
	part->used += (size_t)(next - start);
}

static const unsigned char *unpack(const unsigned char *next, uint64_t *words)
{
	uint64_t sizes = load_uint(next, 8, HOST_IS_BIG_ENDIAN);

	next += SIZES_BYTES;
	for (size_t i = 0; i < WORDS; i++, sizes >>= 4) {
		size_t size = sizes & 15;
		/* In two steps, since a shift by 64 is undefined. */
		uint64_t folded = load_uint(next, 8, HOST_IS_BIG_ENDIAN) &
				  ~(UINT64_MAX << 4 * size << 4 * size);

		words[i] += folded >> 1 ^ -(folded & 1);
		next += size;
	}
	return next;
}

bool tx_log_replay(const struct tx_log *log, tx_sink *sink, void *context)
{
	uint64_t words[WORDS] = { 0 };
	struct tx_packet packet;
	bool warned = false;

	vec_each(part, &log->parts) {
		if (target_cancelled(log->trace->target))
			break;
		for (const unsigned char *next = part->bytes; next < part->bytes + part->used;) {
			next = unpack(next, words);
			memcpy(&packet, words, sizeof(packet));
			progress_warn_if_deferred(log->trace, &packet, &warned);
			sink(context, &packet);
		}
	}
	return !log->given_up;
}

struct rx_ends *tx_log_collect(struct trace *trace, const struct devices *devices,
			       struct tx_log **log)
{
	size_t buffer_bytes = 0;

	vec_each(ring, &trace->buffer->cpus)
		buffer_bytes += ring->pages.count * ring->shape.size;
	*log = tx_log_open(trace, BYTES_ALWAYS_ALLOWED + buffer_bytes / SHARE_OF_BUFFER);

	struct tx_tracker *tx = tx_open(trace, devices, tx_log_add, *log);
	struct rx_ends *ends = rx_ends_open(trace, true);
	struct stream *stream = stream_open(trace, TX_KINDS | RX_END_KINDS);

	tx_hold_warnings(tx);
	for (const struct event *event; (event = stream_next(stream));) {
		rx_ends_expect(ends, stream_upcoming(stream));
		tx_expect(tx, stream_upcoming(stream));
		rx_ends_feed(ends, event);
		if (!(*log)->given_up)
			tx_feed(tx, event);
	}
	stream_close(stream);
	rx_ends_forget_open(ends);
	if (has_room(*log, tx_in_flight(tx) * LEAST_PACKED))
		tx_finish(tx);
	else
		tx_abandon(tx);
	return ends;
}
