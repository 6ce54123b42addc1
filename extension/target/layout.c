// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/layout.h"

#include <stdio.h>
#include <stdlib.h>

#include "target/types.h"
#include "util/text.h"

#define MAX_NAME_LENGTH 1024

static const char *const paths_of[] = {
#define FIELD(id, paths) [id] = (paths),
#include "target/layout.def"
#undef FIELD
};

/* A text for each NEEDED_FOR, and NULL for each row below it. */
static const char *const purposes[] = {
#undef NEEDED_FOR
#define NEEDED_FOR(purpose) (purpose),
#define FIELD(id, paths) NULL,
#include "target/layout.def"
#undef FIELD
};

bool field_is_optional(enum field field)
{
	return *paths_of[field] == '?';
}

const char *field_paths(enum field field)
{
	return paths_of[field] + field_is_optional(field);
}

const char *field_name(struct scope *scope, enum field field)
{
	const char *step = field_paths(field);
	const char *name = scope_printf(scope, "%.*s", (int)strcspn(step, "@."), step);

	do {
		step = strchr(step, '.');
		name = scope_printf(scope, "%s%.*s", name, (int)strcspn(step, "+: "), step);
		step += strcspn(step, "+ ");
	} while (*step == '+');
	return name;
}

const char *field_purpose(enum field field)
{
	const char *purpose = NULL;

	for (size_t i = 0, rows = 0; rows <= field; i++) {
		purpose = purposes[i] ? purposes[i] : purpose;
		rows += !purposes[i];
	}
	return purpose;
}

static bool is_gone(struct target *target, enum field field)
{
	const char *path = field_paths(field);
	char type[64];

	snprintf(type, sizeof(type), "%.*s", (int)strcspn(path, "@."), path);
	return !field_is_optional(field) && !target->has_few_types &&
	       target_type_size(target, type);
}

static bool resolve_path(struct target *target, char *path, struct member *found)
{
	char *width = strchr(path, ':');
	char *rest;

	if (width)
		*width++ = '\0';
	*found = (struct member){ 0 };
	for (char *step = strtok_r(path, "+", &rest); step; step = strtok_r(NULL, "+", &rest)) {
		char *name = strchr(step, '.');
		char *module = strchr(step, '@');
		struct member member;

		*name++ = '\0';
		if (module)
			*module++ = '\0';
		if (!type_place(target, module, step, name, &member))
			return false;
		found->offset += member.offset;
		found->size = member.size;
	}
	if (width)
		found->size = *width == 'w' ? target->word_size : strtoul(width, NULL, 10);
	return true;
}

const struct member *field_member(struct target *target, enum field field)
{
	struct layout_cache *cache = &target->learned->layout;

	if (!cache->probed[field]) {
		char paths[512];
		char *rest;

		snprintf(paths, sizeof(paths), "%s", field_paths(field));
		for (char *path = strtok_r(paths, " ", &rest); path && !cache->present[field];
		     path = strtok_r(NULL, " ", &rest))
			cache->present[field] = resolve_path(target, path, &cache->members[field]);
		cache->gone[field] = !cache->present[field] && is_gone(target, field);
		cache->probed[field] = true;
	}
	if (cache->gone[field] && !target->named_as_gone[field]) {
		target->named_as_gone[field] = true;
		warn(target->warnings, "this kernel has no %s, so %s may be unknown",
		     field_name(target->scope, field), field_purpose(field));
	}
	return cache->present[field] ? &cache->members[field] : NULL;
}

uint64_t field_address(struct target *target, uint64_t base, enum field field)
{
	const struct member *member = base ? field_member(target, field) : NULL;

	return member ? base + member->offset : 0;
}

uint64_t field_container(struct target *target, uint64_t address, enum field field)
{
	const struct member *member = address ? field_member(target, field) : NULL;

	return member ? address - member->offset : 0;
}

struct maybe field_read(struct target *target, uint64_t base, enum field field)
{
	const struct member *member = base ? field_member(target, field) : NULL;

	return member ? target_uint(target, base + member->offset, member->size) : UNKNOWN;
}

const char *field_string(struct target *target, uint64_t base, enum field field)
{
	return target_string(target, field_pointer(target, base, field), MAX_NAME_LENGTH);
}

const char *field_chars(struct target *target, uint64_t base, enum field field)
{
	const struct member *member = base ? field_member(target, field) : NULL;
	char raw[MAX_NAME_LENGTH];

	if (!member || member->size > sizeof(raw) ||
	    !target_read(target, base + member->offset, raw, member->size))
		return NULL;
	return text_escape(target->scope, raw, member->size);
}

struct maybe field_pick(struct target *target, const void *copy, size_t size, enum field field)
{
	const struct member *member = field_member(target, field);

	if (!member || !is_integer_size(member->size) || member->offset + member->size > size)
		return UNKNOWN;
	return known(load_uint((const char *)copy + member->offset, member->size, target->swap));
}
