// SPDX-License-Identifier: GPL-2.0-or-later
/* Values in the dump that know their type, so that a driver's structs can be walked by name. */
#pragma once

#include "target/types.h"

struct object {
	struct target *target;
	struct type *type; /* NULL if the types have no such thing */
	uint64_t address;  /* 0 behind a NULL pointer, or one that is not in the dump */
	bool behind_null;
};

/* `home` is NULL for a type of vmlinux. */
struct object object_at(struct target *target, const struct type_home *home, const char *type,
			uint64_t address);

/*
 * Follows a path such as "tx_ring[2].q_vector.napi". As in gdb, a dot goes through a pointer too.
 * The path ends at a NUL, space or comma. An index may be "#" for `index`, or "#+1".
 */
struct object object_find(struct object from, const char *path, uint64_t index);

static inline struct object object_get(struct object from, const char *path)
{
	return object_find(from, path, 0);
}

/* Of an array, or of one that a pointer points to. It has no address past a known end. */
struct object object_element(struct object array, uint64_t index);

/* A number, a bit-field or a pointer; or a struct of a number's size, as atomic_t is. */
struct maybe object_number(struct object object);
/* What a pointer points to, or where anything else lies. */
uint64_t object_location(struct object object);
/* The elements of an array; 0 for anything else. */
uint64_t object_count(struct object array);
/* A bit of a number, or of an array of them as test_bit() takes it. */
struct maybe object_bit(struct object bitmap, uint64_t bit);
/* From an array of characters or a pointer to them; escaped. NULL if unreadable. */
const char *object_text(struct object object);
