// SPDX-License-Identifier: GPL-2.0-or-later
/* Any field of any record, for showing it as it is. */
#pragma once

#include "events/trace.h"

enum value_type {
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_ADDRESS,
	VALUE_TEXT,
	VALUE_BYTES,
};

struct field_value {
	enum value_type type;
	uint64_t number;
	/* For text and bytes. Text is raw, and need not end in a NUL. */
	const unsigned char *bytes;
	size_t size;
};

struct field_value field_value(const struct trace *trace, const struct record *record,
			       const struct tep_format_field *field);

const char *softirq_name(uint32_t vec);
