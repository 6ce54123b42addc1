// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/names.h"

#include "util/text.h"

#define MAX_NAME_BYTES 64
#define FIRST_CAPACITY 256

uint32_t names_intern(struct scope *scope, struct intern_table *escaped, const unsigned char *bytes,
		      size_t size)
{
	char text[ESCAPED_SIZE(MAX_NAME_BYTES)];
	size_t length = text_escape_into(text, bytes, min_u64(size, MAX_NAME_BYTES));

	return intern(scope, escaped, text, length);
}

static void remember(struct scope *scope, struct raw_names *names, struct raw_name name)
{
	if (names->count * 2 >= names->capacity) {
		struct raw_names old = *names;

		names->capacity = max_u64(FIRST_CAPACITY, old.capacity * 2);
		names->slots = scope_array(scope, names->capacity, struct raw_name);
		for (size_t i = 0; i < old.capacity; i++)
			if (old.slots[i].id)
				*names_probe(names, &old.slots[i]) = old.slots[i];
	}
	*names_probe(names, &name) = name;
	names->count++;
}

uint32_t names_add(struct scope *scope, struct raw_names *names, struct intern_table *escaped,
		   struct raw_name name)
{
	unsigned char bytes[sizeof(name.words)];

	memcpy(bytes, &name.words[0], 8);
	if (name.size > 8) {
		memcpy(bytes + (name.size - 8) / 2, &name.words[1], 8);
		memcpy(bytes + name.size - 8, &name.words[2], 8);
	}
	name.id = names_intern(scope, escaped, bytes, name.size);
	remember(scope, names, name);
	return name.id;
}
