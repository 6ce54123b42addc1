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

const char *field_paths(enum field field)
{
	return paths_of[field];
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

		snprintf(paths, sizeof(paths), "%s", paths_of[field]);
		for (char *path = strtok_r(paths, " ", &rest); path && !cache->present[field];
		     path = strtok_r(NULL, " ", &rest))
			cache->present[field] = resolve_path(target, path, &cache->members[field]);
		cache->probed[field] = true;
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
