// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * From the bytes of a name in a record to the id of its escaped text. Nearly every event has a
 * name, so those of up to three words are looked up as they are, with one cache miss at most.
 */
#pragma once

#include "util/intern.h"

struct raw_name {
	uint64_t words[3];
	uint32_t size, id; /* id 0 marks a free slot */
};

/* A zeroed table is empty. */
struct raw_names {
	struct raw_name *slots;
	size_t count, capacity;
};

uint32_t names_intern(struct scope *scope, struct intern_table *escaped, const unsigned char *bytes,
		      size_t size);
uint32_t names_add(struct scope *scope, struct raw_names *names, struct intern_table *escaped,
		   struct raw_name name);

static inline size_t names_home(const struct raw_names *names, const struct raw_name *name)
{
	uint64_t mixed = (name->words[0] * 31 + name->words[1]) * 31 + name->words[2];

	return (size_t)((mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32) &
	       (names->capacity - 1);
}

static inline struct raw_name *names_probe(const struct raw_names *names,
					   const struct raw_name *name)
{
	for (size_t at = names_home(names, name);; at++) {
		struct raw_name *slot = &names->slots[at & (names->capacity - 1)];

		if (!((slot->words[0] ^ name->words[0]) | (slot->words[1] ^ name->words[1]) |
		      (slot->words[2] ^ name->words[2]) | (slot->size ^ name->size)) ||
		    !slot->id)
			return slot;
	}
}

static inline bool names_fit_words(size_t size)
{
	return size && size <= sizeof(((struct raw_name *)0)->words);
}

/* Reads 8 bytes even of a shorter name: see RECORD_TAILROOM. The words of a longer one overlap. */
static inline struct raw_name names_pack(const unsigned char *bytes, size_t size)
{
	struct raw_name name = { { load_uint(bytes, 8, false), 0, 0 }, (uint32_t)size, 0 };

	if (size > 8) {
		name.words[1] = load_uint(bytes + (size - 8) / 2, 8, false);
		name.words[2] = load_uint(bytes + size - 8, 8, false);
	} else {
		name.words[0] &= HOST_IS_BIG_ENDIAN ? UINT64_MAX << (64 - 8 * size)
						    : UINT64_MAX >> (64 - 8 * size);
	}
	return name;
}

static inline uint32_t names_id(struct scope *scope, struct raw_names *names,
				struct intern_table *escaped, struct raw_name name)
{
	uint32_t id = names->count ? names_probe(names, &name)->id : 0;

	return id ? id : names_add(scope, names, escaped, name);
}
