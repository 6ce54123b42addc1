// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/fields.h"

struct field_value field_value(const struct trace *trace, const struct record *record,
			       const struct tep_format_field *field)
{
	struct span span = { (uint32_t)field->offset, (uint32_t)field->size };
	struct dynamic_field dynamic;
	bool is_array = field->flags & TEP_FIELD_IS_ARRAY;

	if (format_dynamic_field(trace->formats, field, &dynamic)) {
		span = dynamic_span(dynamic, record->data);
		is_array = true;
	} else if (!span.size) {
		/* An open-ended array, such as the text of a trace marker. */
		span.size = record->size;
	}
	span.offset = (uint32_t)min_u64(span.offset, record->size);
	span.size = (uint32_t)min_u64(span.size, record->size - span.offset);

	struct field_value value = { VALUE_BYTES, 0, record->data + span.offset, span.size };

	if (is_array || !field->size || !is_integer_size(span.size)) {
		if (strstr(field->type, "char") && !strstr(field->type, "unsigned"))
			value.type = VALUE_TEXT;
		return value;
	}
	value.number = load_uint(value.bytes, value.size, trace->target->swap);
	value.type = VALUE_UNSIGNED;
	if ((field->flags & TEP_FIELD_IS_POINTER) || same_text(field->name, "skbaddr")) {
		value.type = VALUE_ADDRESS;
	} else if (field->flags & TEP_FIELD_IS_SIGNED) {
		value.type = VALUE_SIGNED;
		value.number = (uint64_t)sign_extend(value.number, value.size);
	}
	return value;
}

const char *softirq_name(uint32_t vec)
{
	/* The kernel keeps this numbering fixed for the sake of tools. */
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return vec < COUNT_OF(names) ? names[vec] : NULL;
}
