// SPDX-License-Identifier: GPL-2.0-or-later
#include "drivers/rows.h"

#define MAX_COUNTERS 64

static struct object follow(const struct reading *reading, const char *path, uint64_t slot)
{
	struct object from = reading->base;
	const char *place = memchr(path, '@', strcspn(path, " ,"));
	char before[128] = "";

	if (*path == '^' || *path == '%')
		from = *path++ == '^' ? reading->private : reading->cq;
	if (!place)
		return object_find(from, path, slot);
	memcpy(before, path, min_u64((size_t)(place - 1 - path), sizeof(before) - 1));
	from = object_element(object_get(from, before),
			      reading->place + strtoul(place + 1, NULL, 10));
	return object_find(from, strchr(place, ']') + 1, slot);
}

static bool meets_null(struct object object)
{
	return object.behind_null ||
	       (object.type->shape.kind == SHAPE_POINTER && known_zero(object_number(object)));
}

struct object row_find(const struct reading *reading, const char *row, uint64_t slot)
{
	struct object found = { .target = reading->target };

	if (!row)
		return found;
	for (row += *row == '?';; row++) {
		struct object object = follow(reading, row, slot);

		row += strcspn(row, " ,");
		if (object.type && !meets_null(object))
			return object;
		if (!found.type)
			found = object;
		if (*row != ' ')
			return found;
	}
}

const char *row_next_term(const char *row)
{
	const char *comma = strchr(row, ',');

	return comma ? comma + 1 : NULL;
}

struct maybe row_sum(const struct reading *reading, const char *row)
{
	struct maybe sum = { 0, row != NULL };

	for (; row; row = row_next_term(row)) {
		struct object term = row_find(reading, row, 0);
		uint64_t count = min_u64(object_count(term), MAX_COUNTERS);

		for (uint64_t i = 0; i < max_u64(count, 1); i++) {
			struct maybe value = object_number(count ? object_element(term, i) : term);

			if (!term.type && *row == '?')
				continue;
			/* All ones is what a device gives for a counter that it does not have. */
			if (!value.known || value.value == UINT64_MAX)
				return UNKNOWN;
			sum.value += value.value;
		}
	}
	return sum;
}

static struct object needed(struct reading *reading, unsigned row, uint64_t slot)
{
	struct object object = row_object(reading, row, slot);

	if (!object.type && !reading->missing)
		reading->missing = reading->layout->rows[row];
	return object;
}

uint64_t row_number(struct reading *reading, unsigned row, uint64_t slot)
{
	struct maybe number = object_number(needed(reading, row, slot));

	reading->damaged |= !number.known;
	return number.value;
}

uint64_t row_location(struct reading *reading, unsigned row, uint64_t slot)
{
	uint64_t address = object_location(needed(reading, row, slot));

	reading->damaged |= !address;
	return address;
}

uint64_t row_bits(struct reading *reading, unsigned row, uint64_t slot, struct bits bits)
{
	struct maybe value = bits_read(reading->target, row_location(reading, row, slot), bits);

	reading->damaged |= !value.known;
	return value.value;
}

struct maybe flag_enumerator(const struct reading *reading, const struct flag *flag,
			     const char **name)
{
	char *rest = scope_printf(reading->target->scope, "%s", flag->name + (*flag->name == '?'));
	struct maybe value = UNKNOWN;

	while (!value.known && (*name = strsep(&rest, " ")))
		value = type_enumerator(reading->target, reading->private.type, *name);
	return value;
}

/* What to call the flag if it is set, or NULL. */
static const char *flag_if_set(const struct reading *reading, const struct flag *flag)
{
	struct object object = row_find(reading, flag->row, 0);
	struct maybe number = object_number(object), value;
	const char *name = flag->name;

	switch (flag->test) {
	case FLAG_BIT:
		value = flag_enumerator(reading, flag, &name);
		return value.known && object_bit(object, value.value).value ? name : NULL;
	case FLAG_FIXED:
		return object_bit(object, flag->bit).value ? name : NULL;
	case FLAG_EQUALS:
		value = flag_enumerator(reading, flag, &name);
		return value.known && number.known && number.value == value.value ? name : NULL;
	case FLAG_NONZERO:
		return number.value ? name : NULL;
	default:
		return number.value ? scope_printf(reading->target->scope, "%s=%" PRIu64, name,
						   number.value)
				    : NULL;
	}
}

static bool is_readable(const struct reading *reading, const struct flag *flag)
{
	const char *name;

	return object_bit(row_find(reading, flag->row, 0), 0).known &&
	       ((flag->test != FLAG_BIT && flag->test != FLAG_EQUALS) ||
		flag_enumerator(reading, flag, &name).known);
}

void flags_read(const struct reading *reading, const struct flag *flags)
{
	struct hardware *hardware = &reading->device->hardware;
	const char *ring = reading->ring.name;

	for (const struct flag *flag = flags; flag && flag->row; flag++) {
		const char *name = flag_if_set(reading, flag);

		hardware->tells_failure |= flag->meaning == FAILED && is_readable(reading, flag);
		if (!name)
			continue;
		lines_add(reading->target->scope, &hardware->flags, "%s%s%s", name,
			  ring ? " on " : "", ring ? ring : "");
		hardware->resetting |= flag->meaning == RESETTING;
		hardware->failed |= flag->meaning == FAILED;
	}
}

struct maybe bits_read(struct target *target, uint64_t entry, struct bits bits)
{
	unsigned char bytes[8];

	if (!entry || !target_read(target, entry + bits.offset, bytes, bits.size))
		return UNKNOWN;

	uint64_t value =
		load_uint(bytes, bits.size, bits.big_endian != HOST_IS_BIG_ENDIAN) >> bits.shift;

	return known(bits.width ? value & ((UINT64_C(1) << bits.width) - 1) : value);
}

uint64_t entry_address(const struct reading *reading, const struct entries *entries, uint64_t index)
{
	if (!entries->size)
		return 0;
	index %= entries->size;
	if (entries->locate)
		return entries->locate(reading, (uint32_t)index);
	return entries->base ? entries->base + index * entries->stride : 0;
}

uint64_t entry_bits(struct reading *reading, const struct entries *entries, uint64_t index,
		    struct bits bits)
{
	struct maybe value =
		bits_read(reading->target, entry_address(reading, entries, index), bits);

	reading->damaged |= !value.known;
	return value.value;
}
