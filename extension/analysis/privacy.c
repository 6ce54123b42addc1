// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/privacy.h"

#include "analysis/masked_headers.h"
#include "events/marks.h"

#define PLAIN_DESCRIPTOR 16

/* What is to be done to the records of one event. */
struct treatment {
	/* For each byte of the fixed part: 0xff if it is copied as it is, else 0. */
	unsigned char *mask;
	/* Its last field runs on to the end of the record; and that field, if it is a string. */
	bool is_open_ended;
	const struct tep_format_field *last_text;
	/* Of a probe. Without a layout, none of its words are shown. */
	VEC(const struct tep_format_field *) words;
	const struct probe_layout *layout;
	bool outgoing;
};

struct privacy {
	struct trace *trace;
	bool payload, left_some_out;
	struct map treatments;
	struct record record;
	unsigned char *bytes;
	size_t room;
};

size_t privacy_limit(const struct headers *headers, size_t size, bool payload)
{
	return payload ? size : min_u64(size, headers->extent);
}

size_t privacy_copy_frame(struct target *target, const struct frame *frame, bool payload,
			  unsigned char *bytes, size_t room)
{
	size_t size =
		skb_copy(target, &frame->skb, frame->start, bytes,
			 min_u64(room, privacy_limit(&frame->headers, frame->length, payload)));

	if (target->mask)
		headers_mask(target->mask, &frame->headers, bytes, size);
	return size;
}

void privacy_trim_probed(struct mask *mask, struct probed *packet, bool payload)
{
	packet->size =
		(uint16_t)(packet->start +
			   privacy_limit(&packet->headers, packet->size - packet->start, payload));
	memset(packet->bytes + packet->size, 0, sizeof(packet->bytes) - packet->size);
	if (!mask)
		return;
	memset(packet->bytes, 0, packet->start);
	headers_mask(mask, &packet->headers, packet->bytes + packet->start,
		     packet->size - packet->start);
}

/*
 * mlx4 and mlx5 copy short packets into their wide transmit descriptors, where earlier laps have
 * left others. Only the oldest outstanding slot is known to begin with a control segment.
 */
size_t privacy_descriptor_limit(const struct ring *ring, size_t size, bool is_consumer)
{
	if (!ring->tx || size <= PLAIN_DESCRIPTOR)
		return size;
	return is_consumer && ring->outstanding.value ? PLAIN_DESCRIPTOR : 0;
}

struct privacy *privacy_open(struct trace *trace, bool payload)
{
	struct privacy *privacy = scope_new(trace->scope, struct privacy);

	privacy->trace = trace;
	privacy->payload = payload;
	return privacy;
}

static void add_fields(struct scope *scope, struct treatment *treatment,
		       const struct format *format, const struct tep_format_field *field,
		       bool is_probe)
{
	for (; field; field = field->next) {
		size_t from = min_u64((size_t)field->offset, format->min_size);

		if (is_probe && probe_word_of(field).known)
			*vec_push(scope, &treatment->words) = field;
		else
			memset(treatment->mask + from, 0xff,
			       min_u64((size_t)field->size, format->min_size - from));
		/* ftrace's own arrays, such as a stack trace, may be longer than they are declared.
		 */
		treatment->is_open_ended |= !field->size || (same_text(format->system, "ftrace") &&
							     (field->flags & TEP_FIELD_IS_ARRAY));
	}
}

static struct treatment *treatment_of(struct trace *trace, const struct format *format)
{
	struct treatment *treatment = scope_new(trace->scope, struct treatment);
	struct tep_event *event = format->event;
	enum event_kind kind = schema_kind(format);
	/* A probe whose name is damaged is still known by its fields. */
	bool is_probe = (KIND(kind) & HEADER_KINDS) ||
			(tep_find_field(event, "skbaddr") && tep_find_field(event, "w0"));

	treatment->mask = scope_alloc(trace->scope, format->min_size + 1, 1);
	add_fields(trace->scope, treatment, format, event->format.common_fields, false);
	add_fields(trace->scope, treatment, format, event->format.fields, is_probe);
	if (KIND(kind) & HEADER_KINDS)
		treatment->layout = probe_layout_of(trace->formats, format);
	treatment->outgoing = kind == EV_TX_HEADER;
	if (same_text(format->system, "ftrace") && same_text(format->name, "print"))
		treatment->last_text = tep_find_field(event, "buf");
	return treatment;
}

/* The kernel does not clear a record's padding, and an earlier lap's probe may have been there. */
static void copy_fields(const struct treatment *treatment, const struct record *record,
			unsigned char *bytes)
{
	const struct format *format = record->format;
	const size_t fixed = format->min_size;

	for (size_t i = 0; i < fixed; i++)
		bytes[i] = record->data[i] & treatment->mask[i];
	if (treatment->is_open_ended)
		memcpy(bytes + fixed, record->data + fixed, record->size - fixed);
	else
		memset(bytes + fixed, 0, record->size - fixed);
	vec_each(field, &format->dynamic) {
		struct span span = dynamic_span(*field, record->data);

		if (span.size)
			memcpy(bytes + span.offset, record->data + span.offset, span.size);
	}
	if (treatment->last_text) {
		size_t end = min_u64((size_t)treatment->last_text->offset, record->size);

		end += strnlen((const char *)bytes + end, record->size - end);
		memset(bytes + end, 0, record->size - end);
	}
}

static void copy_words(struct privacy *privacy, const struct treatment *treatment,
		       const struct record *record)
{
	struct probed packet;

	probe_read(treatment->layout, record, treatment->outgoing, &packet);
	privacy_trim_probed(privacy->trace->target->mask, &packet, privacy->payload);
	vec_each(field, &treatment->words) {
		uint64_t word = probe_word_of(*field).value;

		if (word < PROBE_WORDS && (*field)->size == 8)
			memcpy(privacy->bytes + (*field)->offset, packet.bytes + 8 * word, 8);
	}
}

bool privacy_allows(struct privacy *privacy, const struct record *record)
{
	struct trace *trace = privacy->trace;
	struct mark mark;

	if (!trace->target->mask || schema_kind(record->format) != EV_OTHER ||
	    mark_read(trace, record, &mark))
		return true;
	if (!privacy->left_some_out)
		warn(trace->target->warnings, "mask left out the events that are not the "
					      "network's, as they may hold anything");
	privacy->left_some_out = true;
	return false;
}

const struct record *privacy_record(struct privacy *privacy, const struct record *record)
{
	struct scope *scope = privacy->trace->scope;
	struct treatment *treatment = map_get(&privacy->treatments, record->format->id);

	if (!treatment) {
		treatment = treatment_of(privacy->trace, record->format);
		map_put(scope, &privacy->treatments, record->format->id, treatment);
	}
	if (privacy->room < record->size + RECORD_TAILROOM) {
		privacy->room = record->size + RECORD_TAILROOM;
		scope_free(scope, privacy->bytes);
		privacy->bytes = scope_alloc(scope, privacy->room, 1);
	}
	copy_fields(treatment, record, privacy->bytes);
	if (treatment->layout)
		copy_words(privacy, treatment, record);
	privacy->record = *record;
	privacy->record.data = privacy->bytes;
	return &privacy->record;
}
