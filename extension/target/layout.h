// SPDX-License-Identifier: GPL-2.0-or-later
/* Members of kernel structures, looked up in the dump's own types by the rows of layout.def. */
#pragma once

#include "util/base.h"

struct scope;
struct target;

#define NEEDED_FOR(purpose)

enum field {
#define FIELD(id, paths) id,
#include "target/layout.def"
#undef FIELD
	FIELD_COUNT
};

struct member {
	size_t offset, size;
};

struct layout_cache {
	struct member members[FIELD_COUNT];
	bool probed[FIELD_COUNT], present[FIELD_COUNT];
	/* Every known kernel has it, and this one has the struct without it. */
	bool gone[FIELD_COUNT];
};

/* NULL if this kernel has none of the field's forms. */
const struct member *field_member(struct target *target, enum field field);
const char *field_paths(enum field field);
/* Its newest form, as "net_device.dev.parent". */
const char *field_name(struct scope *scope, enum field field);
/* Whether some kernel or configuration is known to do without it. */
bool field_is_optional(enum field field);
/* The text of the NEEDED_FOR above its row. */
const char *field_purpose(enum field field);

static inline bool field_exists(struct target *target, enum field field)
{
	return field_member(target, field) != NULL;
}

/*
 * The readers take the address of the structure. They give 0, UNKNOWN or NULL for a NULL
 * structure, a missing member or unreadable memory, so that calls can be chained.
 */
uint64_t field_address(struct target *target, uint64_t base, enum field field);
struct maybe field_read(struct target *target, uint64_t base, enum field field);
/* The string that a pointer member points to, and one held in an array member; both escaped. */
const char *field_string(struct target *target, uint64_t base, enum field field);
const char *field_chars(struct target *target, uint64_t base, enum field field);

static inline uint64_t field_pointer(struct target *target, uint64_t base, enum field field)
{
	return field_read(target, base, field).value;
}

/* The structure around a member at `address`. */
uint64_t field_container(struct target *target, uint64_t address, enum field field);

/* Reads a member from a local copy of the first `size` bytes of the structure. */
struct maybe field_pick(struct target *target, const void *copy, size_t size, enum field field);
