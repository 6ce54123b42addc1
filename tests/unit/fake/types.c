// SPDX-License-Identifier: GPL-2.0-or-later
#include "fake/parts.h"

struct fake_member {
	const char *name, *shown_as, *declared;
	struct member place;
};

struct fake_type {
	const char *name, *shown_as;
	size_t size;
	VEC(struct fake_member) members;
};

/* The type that `path` starts with. */
static struct fake_type *find_type(struct fake *kernel, const char *path)
{
	size_t length = strcspn(path, ".[");

	vec_each(type, &kernel->types)
		if (strncmp((*type)->name, path, length) == 0 && !(*type)->name[length])
			return *type;
	return NULL;
}

static struct fake_member *find_member(struct fake *kernel, const char *path)
{
	struct fake_type *type = find_type(kernel, path);

	if (type)
		vec_each(member, &type->members)
			if (same_text(member->name, path + strlen(type->name) + 1))
				return member;
	fake_misuse("no such member", path);
}

size_t fake_sizeof(struct fake *kernel, const char *name)
{
	const struct fake_type *type = find_type(kernel, name);
	size_t word = kernel->machine.word_size;

	if (!type)
		fake_misuse("no such type", name);
	return (type->size + word - 1) / word * word;
}

static size_t item_size(struct fake *kernel, const char *text)
{
	size_t word = kernel->machine.word_size;

	if (*text >= '0' && *text <= '9')
		return strtoul(text, NULL, 10);
	if (*text == '*' || (*text == 'w' && (!text[1] || text[1] == '[')))
		return word;
	return starts_with(text, "list") ? 2 * word : fake_sizeof(kernel, text);
}

void fake_members(struct fake *kernel, const char *name, const char *members)
{
	struct scope *scope = &kernel->scope;
	struct fake_type *type = find_type(kernel, name);
	char *rest = scope_printf(scope, "%s", members);

	if (!type) {
		type = scope_new(scope, struct fake_type);
		type->name = type->shown_as = name;
		*vec_push(scope, &kernel->types) = type;
	}
	while (rest) {
		char *size_text = strsep(&rest, " ");
		char *names = strsep(&size_text, ":");
		const char *count = strchr(size_text, '[');
		size_t size = item_size(kernel, size_text);
		size_t alignment = min_u64(size, kernel->machine.word_size);
		struct member place = { (type->size + alignment - 1) / alignment * alignment,
					size * (count ? strtoul(count + 1, NULL, 10) : 1) };

		for (const char *member; (member = strsep(&names, "|"));)
			*vec_push(scope, &type->members) =
				(struct fake_member){ member, member, size_text, place };
		type->size = place.offset + place.size;
	}
}

void fake_rename(struct fake *kernel, const char *path, const char *name)
{
	if (strchr(path, '.'))
		find_member(kernel, path)->shown_as = name;
	else
		find_type(kernel, path)->shown_as = name;
}

uint64_t fake_new(struct fake *kernel, const char *type)
{
	return fake_alloc(kernel, fake_sizeof(kernel, type), 8);
}

uint64_t fake_at(struct fake *kernel, uint64_t base, const char *path)
{
	return base + find_member(kernel, path)->place.offset;
}

void fake_set(struct fake *kernel, uint64_t base, const char *path, uint64_t value)
{
	struct member place = find_member(kernel, path)->place;

	fake_put(kernel, base + place.offset, place.size, value);
}

uint64_t fake_value(struct fake *kernel, uint64_t base, const char *path)
{
	struct member place = find_member(kernel, path)->place;

	return fake_get(kernel, base + place.offset, place.size);
}

static struct fake_type *find_shown(struct fake *kernel, const char *name)
{
	vec_each(type, &kernel->types)
		if (same_text((*type)->shown_as, name))
			return *type;
	return NULL;
}

bool types_member(void *context, const char *type_name, const char *name, struct member *place)
{
	const struct fake_type *type = find_shown(context, type_name);

	for (size_t i = 0; type && i < type->members.count; i++) {
		*place = type->members.items[i].place;
		if (same_text(type->members.items[i].shown_as, name))
			return true;
	}
	return false;
}

bool types_size(void *context, const char *name, size_t *size)
{
	const struct fake_type *type = find_shown(context, name);

	if (type)
		*size = fake_sizeof(context, type->name);
	return type != NULL;
}

/* Takes one step into what `declared` stands for. */
static const char *step_into(struct fake *kernel, struct scope *scope, const char *declared,
			     const char *step, struct shape *shape)
{
	const char *count = strchr(declared, '[');
	const struct fake_type *type = count ? NULL : find_type(kernel, declared);

	shape->bit_offset = 0;
	if (same_text(step, "[]") && count)
		return scope_printf(scope, "%.*s", (int)(count - declared), declared);
	if (same_text(step, "[]"))
		return *declared == '*' ? declared + 1 : NULL;
	for (size_t i = 0; type && i < type->members.count; i++) {
		const struct fake_member *member = &type->members.items[i];

		shape->bit_offset = 8 * member->place.offset;
		if (same_text(member->shown_as, step + 1))
			return member->declared;
	}
	return NULL;
}

bool types_describe(void *context, struct scope *scope, const struct type_home *home,
		    const char *path, struct shape *shape)
{
	size_t length = strcspn(path, ".[");
	const struct fake_type *root =
		find_shown(context, scope_printf(scope, "%.*s", (int)length, path));
	const char *declared = root ? root->name : NULL;

	(void)home;
	*shape = (struct shape){ .kind = SHAPE_NUMBER };
	for (path += length; declared && *path; path += length) {
		length = 1 + strcspn(path + 1, ".[");
		declared = step_into(context, scope, declared,
				     scope_printf(scope, "%.*s", (int)length, path), shape);
	}
	if (!declared)
		return false;

	const char *count = strchr(declared, '[');

	shape->size = item_size(context, declared) * (count ? strtoul(count + 1, NULL, 10) : 1);
	if (count || *declared == '*') {
		shape->kind = count ? SHAPE_ARRAY : SHAPE_POINTER;
	} else if (find_type(context, declared)) {
		shape->kind = SHAPE_STRUCT;
		snprintf(shape->name, sizeof(shape->name), "%s", declared);
	}
	return true;
}
