// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/object.h"

#include "util/text.h"

#define MAX_TEXT 256

static bool is(struct object object, enum shape_kind kind)
{
	return object.type && object.type->shape.kind == kind;
}

struct object object_at(struct target *target, const struct type_home *home, const char *type,
			uint64_t address)
{
	static const struct type_home vmlinux;

	return (struct object){ target, type_find(target, home ? home : &vmlinux, type), address,
				!address };
}

uint64_t object_count(struct object array)
{
	const struct type *element =
		is(array, SHAPE_ARRAY) ? type_element(array.target, array.type) : NULL;

	return element && element->shape.size ? array.type->shape.size / element->shape.size : 0;
}

struct object object_element(struct object array, uint64_t index)
{
	struct object element = array;
	uint64_t count = object_count(array);

	element.type = type_element(array.target, array.type);
	if (is(array, SHAPE_POINTER)) {
		struct maybe pointer = object_number(array);

		element.address = pointer.value;
		element.behind_null |= known_zero(pointer);
	}
	if (!element.type || (count && index >= count))
		element.address = 0;
	else if (element.address)
		element.address += index * element.type->shape.size;
	return element;
}

static struct object member_of(struct object object, const char *name, size_t length)
{
	if (is(object, SHAPE_POINTER))
		object = object_element(object, 0);
	object.type = type_member(object.target, object.type, name, length);
	if (!object.type)
		object.address = 0;
	else if (object.address)
		object.address += object.type->shape.bit_offset / 8;
	return object;
}

struct object object_find(struct object from, const char *path, uint64_t index)
{
	while (*path && *path != ' ' && *path != ',') {
		if (*path == '[') {
			bool given = path[1] == '#';

			from = object_element(from, (given ? index : 0) +
							    strtoul(path + 1 + given, NULL, 10));
			path += strcspn(path, "]");
			path += *path == ']';
		} else {
			path += *path == '.';

			size_t length = strcspn(path, ".[ ,");

			from = member_of(from, path, length);
			path += length;
		}
	}
	return from;
}

static struct maybe bit_field(struct object object)
{
	const struct shape *shape = &object.type->shape;
	bool big_endian = object.target->big_endian;
	unsigned first = shape->bit_offset % 8;
	unsigned char bytes[9];
	uint64_t value = 0;

	if (shape->bit_size > 64 ||
	    !target_read(object.target, object.address, bytes, (first + shape->bit_size + 7) / 8))
		return UNKNOWN;
	for (unsigned i = 0; i < shape->bit_size; i++) {
		unsigned at = first + i;
		uint64_t bit = bytes[at / 8] >> (big_endian ? 7 - at % 8 : at % 8) & 1;

		value |= bit << (big_endian ? shape->bit_size - 1 - i : i);
	}
	return known(value);
}

struct maybe object_number(struct object object)
{
	if (!object.type || is(object, SHAPE_ARRAY))
		return UNKNOWN;
	return object.type->shape.bit_size
		       ? bit_field(object)
		       : target_uint(object.target, object.address, object.type->shape.size);
}

uint64_t object_location(struct object object)
{
	return is(object, SHAPE_POINTER) ? object_number(object).value : object.address;
}

struct maybe object_bit(struct object bitmap, uint64_t bit)
{
	if (is(bitmap, SHAPE_ARRAY)) {
		uint64_t width = 8 * bitmap.target->word_size;

		bitmap = object_element(bitmap, bit / width);
		bit %= width;
	}

	struct maybe word = object_number(bitmap);

	return word.known && bit < 64 ? known(word.value >> bit & 1) : UNKNOWN;
}

const char *object_text(struct object object)
{
	char raw[MAX_TEXT];

	if (!is(object, SHAPE_ARRAY))
		return target_string(object.target, object_number(object).value, MAX_TEXT);

	size_t size = min_u64(object.type->shape.size, sizeof(raw));

	return target_read(object.target, object.address, raw, size)
		       ? text_escape(object.target->scope, raw, size)
		       : NULL;
}
