// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/cursor.h"

#include "events/identity.h"
#include "events/segment.h"

#define LOOKAHEAD 32
#define EARLY_HEADERS 4
#define SOFTIRQ_BOUNDS (KIND(EV_SOFTIRQ_ENTRY) | KIND(EV_SOFTIRQ_EXIT))
#define EPOCH_KINDS (KIND(EV_POLL) | SOFTIRQ_BOUNDS)

/*
 * A probe's header record comes just after its tracepoint's, or before it when the tracepoint has
 * a filter or the probe is a kprobe. Interrupts may come between the two.
 */
struct header_matcher {
	struct event ahead[LOOKAHEAD];
	size_t first, count;
	struct event early[EARLY_HEADERS];
	size_t next_early;
};

struct cursor {
	struct trace *trace;
	struct reader *reader;
	uint32_t cpu, kinds, epoch, receives;
	/* A softirq has ended and no other has begun, where the records' flag cannot tell. */
	bool between_softirqs;
	struct record record;
	struct event event;
	struct header_matcher *matcher;
	/*
	 * Where names are shared, either the resolver draws on this cursor and `wanted` is picked
	 * from what it gives, or, since a raw record does not outlast reading ahead, `twin` has the
	 * names.
	 */
	struct resolver *resolver;
	uint32_t wanted;
	struct cursor *twin;
};

static const struct event *next_unresolved(void *context);

static struct cursor *open_plain(struct trace *trace, struct cpu_ring *ring, uint32_t kinds)
{
	struct cursor *cursor = scope_new(trace->scope, struct cursor);

	cursor->trace = trace;
	cursor->reader = reader_open(trace->formats, ring);
	cursor->cpu = ring->cpu;
	cursor->kinds = kinds;
	if ((trace->recorded & HEADER_KINDS) && !(kinds & KIND(EV_OTHER)))
		cursor->matcher = scope_new(trace->scope, struct header_matcher);
	return cursor;
}

struct cursor *cursor_open(struct trace *trace, struct cpu_ring *ring, uint32_t kinds)
{
	struct cursor *cursor = open_plain(trace, ring, kinds), *resolved = cursor;

	if (!trace->has_shared_names || !(kinds & DEVICE_KINDS))
		return cursor;
	if (kinds & KIND(EV_OTHER))
		resolved = cursor->twin = open_plain(trace, ring, kinds & DEVICE_KINDS);
	resolved->resolver = resolver_open(trace, next_unresolved, resolved);
	resolved->wanted = resolved->kinds;
	resolved->kinds |= IDENTITY_KINDS;
	return cursor;
}

void cursor_close(struct cursor *cursor)
{
	for (struct cursor *twin; cursor; cursor = twin) {
		twin = cursor->twin;
		if (cursor->resolver)
			resolver_close(cursor->resolver);
		reader_close(cursor->reader);
		scope_free(cursor->trace->scope, cursor->matcher);
		scope_free(cursor->trace->scope, cursor);
	}
}

static void bind(struct trace *trace, const struct format *format, struct decoder *decoder)
{
	decoder->binding = schema_bind(trace->formats, format);
	if (decoder->binding->blank.kind == EV_KFREE)
		trace->reasons.kfree = format;
	if (KIND(decoder->binding->blank.kind) & HEADER_KINDS)
		decoder->probe = probe_layout_of(trace->formats, format);
}

static inline uint32_t name_id(struct trace *trace, const unsigned char *bytes, size_t size)
{
	if (!names_fit_words(size))
		return names_intern(trace->scope, &trace->names, bytes, size);
	return names_id(trace->scope, &trace->raw_names, &trace->names, names_pack(bytes, size));
}

static void read_header(struct trace *trace, const struct probe_layout *layout,
			const struct record *record, struct event *event)
{
	struct probed packet;
	const struct flow *flow = &packet.headers.flow;

	probe_read(layout, record, event->kind == EV_TX_HEADER, &packet);
	event->flow = flow->version ? intern(trace->scope, &trace->flows, flow, sizeof(*flow)) : 0;
	event->segment = segment_read(&packet, event->len);
}

static inline bool decode_next(struct cursor *cursor, uint32_t kinds, struct event *event)
{
	struct trace *trace = cursor->trace;
	struct record *record = &cursor->record;

	for (;;) {
		enum read_step step = reader_next(cursor->reader, record);

		if (step == READ_END)
			return false;
		if (step != READ_RECORD) {
			*event = (struct event){
				.kind = step == READ_GAP_BEGIN ? EV_GAP_BEGIN : EV_GAP_END,
				.time = record->time,
				.cpu = cursor->cpu,
				.epoch = ++cursor->epoch,
			};
			cursor->between_softirqs = false;
			if (kinds & KIND(event->kind))
				return true;
			continue;
		}

		struct decoder *decoder = &trace->decoders[record->format->id];

		if (!decoder->binding)
			bind(trace, record->format, decoder);

		uint32_t kind = KIND(decoder->binding->blank.kind);

		cursor->epoch += (kind & EPOCH_KINDS) != 0;
		cursor->receives += kind == KIND(EV_RECEIVE);
		if (trace->corrects_softirq_flag && (kind & SOFTIRQ_BOUNDS))
			cursor->between_softirqs = kind == KIND(EV_SOFTIRQ_EXIT);
		if (!(kinds & kind))
			continue;

		struct span name = schema_decode(decoder->binding, record, event);

		if (cursor->between_softirqs && kind != KIND(EV_SOFTIRQ_EXIT))
			event->flags &= ~IN_SOFTIRQ;
		event->cpu = cursor->cpu;
		event->epoch = cursor->epoch;
		event->receives = cursor->receives;
		if (decoder->binding->has_name)
			event->name = name_id(trace, record->data + (name.size ? name.offset : 0),
					      name.size);
		if (decoder->probe)
			read_header(trace, decoder->probe, record, event);
		return true;
	}
}

static bool describes(const struct event *header, const struct event *packet)
{
	return header->kind == (packet->kind == EV_QUEUE ? EV_TX_HEADER : EV_RX_HEADER) &&
	       header->address == packet->address && header->len == packet->len;
}

/* The event `index` places ahead, or NULL past the end or too far ahead. */
static struct event *peek(struct cursor *cursor, size_t index)
{
	struct header_matcher *matcher = cursor->matcher;
	struct event *event = &matcher->ahead[(matcher->first + index) % LOOKAHEAD];

	if (index == matcher->count && index < LOOKAHEAD && decode_next(cursor, ALL_KINDS, event))
		matcher->count++;
	return index < matcher->count ? event : NULL;
}

static void keep_early_header(struct header_matcher *matcher, const struct event *header)
{
	size_t slot = 0;

	while (slot < EARLY_HEADERS && matcher->early[slot].address != header->address)
		slot++;
	if (slot == EARLY_HEADERS)
		slot = matcher->next_early++ % EARLY_HEADERS;
	matcher->early[slot] = *header;
}

static void find_flow(struct cursor *cursor, struct event *packet, bool header_just_before)
{
	struct header_matcher *matcher = cursor->matcher;
	struct event *next;

	for (size_t slot = 0; slot < EARLY_HEADERS; slot++) {
		if (!describes(&matcher->early[slot], packet))
			continue;
		packet->flow = matcher->early[slot].flow;
		packet->segment = matcher->early[slot].segment;
		matcher->early[slot] = (struct event){ 0 };
		if (header_just_before)
			return;
	}
	for (size_t index = 0; (next = peek(cursor, index)); index++) {
		if (describes(next, packet)) {
			packet->flow = next->flow;
			packet->segment = next->segment;
			next->kind = EV_OTHER;
		}
		if (!(next->flags & IN_HARDIRQ) || next->kind == EV_OTHER)
			return;
	}
}

static const struct event *next_with_flow(struct cursor *cursor)
{
	struct header_matcher *matcher = cursor->matcher;
	struct event *event = &cursor->event;

	for (const struct event *next; (next = peek(cursor, 0));) {
		/* A header right after a gap may belong to a packet that is lost. */
		bool header_just_before = event->kind != EV_GAP_END && describes(event, next);

		*event = *next;
		matcher->first++;
		matcher->count--;
		if (KIND(event->kind) & HEADER_KINDS)
			keep_early_header(matcher, event);
		else if (event->kind == EV_GAP_BEGIN)
			memset(matcher->early, 0, sizeof(matcher->early));
		else if (event->kind == EV_QUEUE || event->kind == EV_RECEIVE)
			find_flow(cursor, event, header_just_before);
		if (cursor->kinds & KIND(event->kind))
			return event;
	}
	return NULL;
}

static const struct event *next_unresolved(void *context)
{
	struct cursor *cursor = context;

	if (cursor->matcher)
		return next_with_flow(cursor);
	return decode_next(cursor, cursor->kinds, &cursor->event) ? &cursor->event : NULL;
}

static const struct event *next_resolved(struct cursor *cursor)
{
	const struct event *event;

	do
		event = resolver_next(cursor->resolver);
	while (event && !(KIND(event->kind) & cursor->wanted));
	return event;
}

const struct event *cursor_next(struct cursor *cursor)
{
	if (cursor->resolver)
		return next_resolved(cursor);

	const struct event *event = next_unresolved(cursor);

	if (event && cursor->twin && (KIND(event->kind) & DEVICE_KINDS)) {
		const struct event *same = next_resolved(cursor->twin);

		/* On a live system the two may read different pages. */
		if (same && same->time == event->time && same->address == event->address)
			cursor->event.name = same->name;
	}
	return event;
}

const struct record *cursor_record(const struct cursor *cursor)
{
	return &cursor->record;
}
