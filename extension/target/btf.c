// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "target/btf.h"

#include <stdio.h>

#include "util/vec.h"

#define MAX_NESTING 32
#define MAX_ANONYMOUS 256

/* The format is part of the kernel's ABI: Documentation/bpf/btf.rst. */
#define MAGIC 0xeb9f
#define HEADER_SIZE 24
#define TYPE_SIZE 12

enum kind {
	KIND_NONE,
	KIND_INT,
	KIND_POINTER,
	KIND_ARRAY,
	KIND_STRUCT,
	KIND_UNION,
	KIND_ENUM,
	KIND_FORWARD,
	KIND_TYPEDEF,
	KIND_VOLATILE,
	KIND_CONST,
	KIND_RESTRICT,
	KIND_FUNCTION,
	KIND_PROTOTYPE,
	KIND_VARIABLE,
	KIND_SECTION,
	KIND_FLOAT,
	KIND_DECL_TAG,
	KIND_TYPE_TAG,
	KIND_ENUM64,
	KIND_COUNT
};

/* The bytes that follow a type: once, and for each of its items. */
static const struct {
	uint8_t once, each;
} trailers[KIND_COUNT] = {
	[KIND_INT] = { 4, 0 },	    [KIND_ARRAY] = { 12, 0 },	[KIND_STRUCT] = { 0, 12 },
	[KIND_UNION] = { 0, 12 },   [KIND_ENUM] = { 0, 8 },	[KIND_PROTOTYPE] = { 0, 8 },
	[KIND_VARIABLE] = { 4, 0 }, [KIND_SECTION] = { 0, 12 }, [KIND_DECL_TAG] = { 4, 0 },
	[KIND_ENUM64] = { 0, 12 },
};

/* A named type, or with `item` counting from 1, an enumerator. */
struct name {
	const char *text;
	uint32_t id, item, next;
};

struct btf {
	const struct btf *base;
	bool swap;
	size_t word_size;
	const char *strings;
	/* A module numbers its types and strings on from those of the kernel. */
	uint32_t first_id, first_string, strings_size;
	VEC(const unsigned char *) types;
	VEC(struct name) names;
	uint32_t *buckets, bucket_count;
};

struct record {
	enum kind kind;
	bool flag;
	uint32_t name, count, size_or_type;
	const unsigned char *items;
};

static uint32_t word(const struct btf *btf, const unsigned char *bytes, size_t index)
{
	return (uint32_t)load_uint(bytes + 4 * index, 4, btf->swap);
}

static struct record record_of(const struct btf *btf, uint32_t id)
{
	if (id < btf->first_id && btf->base)
		btf = btf->base;
	if (id < btf->first_id || id - btf->first_id >= btf->types.count)
		return (struct record){ .kind = KIND_NONE };

	const unsigned char *bytes = btf->types.items[id - btf->first_id];
	uint32_t info = word(btf, bytes, 1);

	return (struct record){ info >> 24 & 0x1f, info >> 31,		word(btf, bytes, 0),
				info & 0xffff,	   word(btf, bytes, 2), bytes + TYPE_SIZE };
}

static const char *string_of(const struct btf *btf, uint32_t offset)
{
	if (offset < btf->first_string)
		btf = btf->base;
	offset -= btf->first_string;
	return offset < btf->strings_size ? btf->strings + offset : "";
}

static uint32_t *bucket_of(const struct btf *btf, const char *text, size_t length)
{
	uint32_t hash = 0;

	while (length--)
		hash = hash * 31 + (unsigned char)*text++;
	return &btf->buckets[hash % btf->bucket_count];
}

static void add_name(struct scope *scope, struct btf *btf, uint32_t offset, uint32_t id,
		     uint32_t item)
{
	const char *text = string_of(btf, offset);
	uint32_t *bucket = bucket_of(btf, text, strlen(text));

	if (!*text)
		return;
	*vec_push(scope, &btf->names) = (struct name){ text, id, item, *bucket };
	*bucket = (uint32_t)btf->names.count;
}

static bool has_members(struct record type)
{
	return type.kind == KIND_STRUCT || type.kind == KIND_UNION;
}

static bool index_types(struct scope *scope, struct btf *btf, const unsigned char *at, size_t left)
{
	while (left >= TYPE_SIZE) {
		uint32_t id = btf->first_id + (uint32_t)btf->types.count;

		*vec_push(scope, &btf->types) = at;

		struct record type = record_of(btf, id);

		if (type.kind == KIND_NONE || type.kind >= KIND_COUNT)
			return false;

		size_t each = trailers[type.kind].each;
		size_t size = TYPE_SIZE + trailers[type.kind].once + each * type.count;
		bool is_enum = type.kind == KIND_ENUM || type.kind == KIND_ENUM64;

		if (size > left)
			return false;
		if (has_members(type) || type.kind == KIND_TYPEDEF)
			add_name(scope, btf, type.name, id, 0);
		for (uint32_t i = 0; is_enum && i < type.count; i++)
			add_name(scope, btf, word(btf, type.items + i * each, 0), id, i + 1);
		at += size;
		left -= size;
	}
	return !left;
}

const struct btf *btf_open(struct scope *scope, const void *data, size_t size,
			   const struct btf *base, size_t word_size)
{
	struct btf *btf = scope_new(scope, struct btf);
	const unsigned char *bytes = data;

	if (size < HEADER_SIZE)
		return NULL;
	btf->swap = load_uint(bytes, 2, false) != MAGIC;

	uint64_t header = word(btf, bytes, 1);
	uint64_t types = header + word(btf, bytes, 2), types_size = word(btf, bytes, 3);
	uint64_t strings = header + word(btf, bytes, 4);

	btf->strings_size = word(btf, bytes, 5);
	if (load_uint(bytes, 2, btf->swap) != MAGIC || types + types_size > size ||
	    strings + btf->strings_size > size || (base && base->swap != btf->swap))
		return NULL;
	btf->strings = (const char *)bytes + strings;
	/* No string but the first is empty, so two NULs are a page that the dump left out. */
	if (btf->strings_size && (btf->strings[btf->strings_size - 1] ||
				  memmem(btf->strings, btf->strings_size, "\0", 2)))
		return NULL;
	btf->base = base;
	btf->word_size = word_size;
	btf->first_id = base ? base->first_id + (uint32_t)base->types.count : 1;
	btf->first_string = base ? base->strings_size : 0;
	btf->bucket_count = (uint32_t)(types_size / 64) | 1;
	btf->buckets = scope_array(scope, btf->bucket_count, uint32_t);
	return index_types(scope, btf, bytes + types, types_size) ? btf : NULL;
}

static bool is_text(const char *text, const char *wanted, size_t length)
{
	return strncmp(text, wanted, length) == 0 && !text[length];
}

/* The next entry of that name in `btf` itself, after `previous` unless that is NULL. */
static const struct name *next_named(const struct btf *btf, const struct name *previous,
				     const char *text, size_t length)
{
	uint32_t at = previous ? previous->next : *bucket_of(btf, text, length);

	while (at && !is_text(btf->names.items[at - 1].text, text, length))
		at = btf->names.items[at - 1].next;
	return at ? &btf->names.items[at - 1] : NULL;
}

/* 0 unless exactly one struct has the name, in the module or else in the kernel. */
static uint32_t definition_of(const struct btf *btf, const char *text)
{
	uint32_t id = 0;

	for (; btf && !id; btf = btf->base) {
		for (const struct name *name = NULL;
		     (name = next_named(btf, name, text, strlen(text)));) {
			if (!has_members(record_of(btf, name->id)))
				continue;
			if (id)
				return 0;
			id = name->id;
		}
	}
	return id;
}

/* The type behind typedefs, qualifiers and forward declarations. */
static struct record plain(const struct btf *btf, uint32_t id)
{
	for (unsigned depth = 0; depth < MAX_NESTING; depth++) {
		struct record type = record_of(btf, id);

		if (type.kind == KIND_FORWARD)
			id = definition_of(btf, string_of(btf, type.name));
		else if ((type.kind >= KIND_TYPEDEF && type.kind <= KIND_RESTRICT) ||
			 type.kind == KIND_TYPE_TAG)
			id = type.size_or_type;
		else
			return type;
	}
	return (struct record){ .kind = KIND_NONE };
}

static size_t size_of(const struct btf *btf, struct record type)
{
	size_t count = 1;

	for (unsigned depth = 0; type.kind == KIND_ARRAY && depth < MAX_NESTING; depth++) {
		count *= word(btf, type.items, 2);
		type = plain(btf, word(btf, type.items, 0));
	}
	return count * (type.kind == KIND_POINTER ? btf->word_size : type.size_or_type);
}

/* Replaces `type` with that of its member, and gives the member's place. */
static bool enter_member(const struct btf *btf, struct record *type, const char *name,
			 size_t length, struct shape *place)
{
	/* The struct itself, then the anonymous structs and unions in it. */
	struct part {
		struct record type;
		uint64_t bit_offset;
	} parts[MAX_ANONYMOUS] = { { *type, 0 } };

	for (size_t at = 0, count = 1; at < count; at++) {
		struct record holder = parts[at].type;

		for (size_t i = 0; has_members(holder) && i < holder.count; i++) {
			const char *text = string_of(btf, word(btf, holder.items, 3 * i));
			uint32_t id = word(btf, holder.items, 3 * i + 1);
			uint32_t bits = word(btf, holder.items, 3 * i + 2);
			uint64_t offset =
				parts[at].bit_offset + (holder.flag ? bits & 0xffffff : bits);

			if (!*text && count < MAX_ANONYMOUS) {
				parts[count++] = (struct part){ plain(btf, id), offset };
			} else if (is_text(text, name, length)) {
				*type = plain(btf, id);
				place->bit_offset = offset;
				place->bit_size = holder.flag ? bits >> 24 : 0;
				return true;
			}
		}
	}
	return false;
}

static bool follow(const struct btf *btf, struct record type, const char *steps,
		   struct shape *shape)
{
	memset(shape, 0, sizeof(*shape));
	while (*steps) {
		size_t length = strcspn(steps + 1, ".[");

		shape->bit_offset = shape->bit_size = 0;
		if (*steps == '[' && type.kind == KIND_POINTER)
			type = plain(btf, type.size_or_type);
		else if (*steps == '[' && type.kind == KIND_ARRAY)
			type = plain(btf, word(btf, type.items, 0));
		else if (*steps == '[' || !enter_member(btf, &type, steps + 1, length, shape))
			return false;
		steps += 1 + length;
	}
	shape->size = size_of(btf, type);
	if (has_members(type)) {
		shape->kind = SHAPE_STRUCT;
		snprintf(shape->name, sizeof(shape->name), "%s", string_of(btf, type.name));
	} else if (type.kind == KIND_POINTER || type.kind == KIND_ARRAY) {
		shape->kind = type.kind == KIND_POINTER ? SHAPE_POINTER : SHAPE_ARRAY;
	}
	return type.kind != KIND_NONE && type.kind != KIND_PROTOTYPE;
}

static bool same_shape(const struct shape *a, const struct shape *b)
{
	return a->kind == b->kind && a->size == b->size && a->bit_offset == b->bit_offset &&
	       a->bit_size == b->bit_size;
}

enum btf_answer btf_describe(const struct btf *btf, const char *path, const char *marker,
			     struct shape *shape)
{
	size_t length = strcspn(path, ".[");
	enum btf_answer answer = BTF_NO_NAME;

	for (const struct btf *level = btf; level && answer == BTF_NO_NAME; level = level->base) {
		for (const struct name *name = NULL;
		     (name = next_named(level, name, path, length));) {
			struct record type = plain(btf, name->id), marked = type;
			struct shape found;

			if (name->item ||
			    (marker && !enter_member(btf, &marked, marker, strlen(marker), &found)))
				continue;
			if (!follow(btf, type, path + length, &found)) {
				answer = answer == BTF_FOUND ? BTF_FOUND : BTF_NO_MEMBER;
			} else if (answer == BTF_FOUND && !same_shape(shape, &found)) {
				return BTF_AMBIGUOUS;
			} else {
				answer = BTF_FOUND;
				*shape = found;
			}
		}
	}
	return answer;
}

enum btf_answer btf_enumerator(const struct btf *btf, const char *text, int64_t *value)
{
	enum btf_answer answer = BTF_NO_NAME;

	for (; btf && answer == BTF_NO_NAME; btf = btf->base) {
		for (const struct name *name = NULL;
		     (name = next_named(btf, name, text, strlen(text)));) {
			if (!name->item)
				continue;

			struct record type = record_of(btf, name->id);

			if (!type.items)
				continue;

			const unsigned char *item =
				type.items + (size_t)(name->item - 1) * trailers[type.kind].each;
			uint64_t found = word(btf, item, 1);

			if (type.kind == KIND_ENUM64)
				found |= (uint64_t)word(btf, item, 2) << 32;
			else if (type.flag)
				found = (uint64_t)sign_extend(found, 4);
			/* Older BTF does not say whether an enum is signed, and cuts long ones. */
			else if (found >> 31 || type.size_or_type > 4)
				return BTF_AMBIGUOUS;
			if (answer == BTF_FOUND && *value != (int64_t)found)
				return BTF_AMBIGUOUS;
			answer = BTF_FOUND;
			*value = (int64_t)found;
		}
	}
	return answer;
}
