// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/btf.h"

#include "target/list.h"

#define MAX_MODULES 100000
#define MAX_MODULE_TYPES 100000
#define MAX_NESTING 16
#define MAX_NAME 128

/* The format, which is part of the kernel's ABI. */
enum {
	KIND_POINTER = 2,
	KIND_ARRAY = 3,
	KIND_STRUCT = 4,
	KIND_UNION = 5,
	KIND_TYPEDEF = 8,
	KIND_RESTRICT = 11,
	KIND_TYPE_TAG = 18
};

#define RECORD_SIZE 12

/* A type is three words, and so is each member that follows a struct's. */
struct words {
	uint32_t name, middle, last;
};

static struct words read_words(struct target *target, uint64_t address)
{
	return (struct words){ (uint32_t)target_uint(target, address, 4).value,
			       (uint32_t)target_uint(target, address + 4, 4).value,
			       (uint32_t)target_uint(target, address + 8, 4).value };
}

static uint32_t kind_of(struct words type)
{
	return type.middle >> 24 & 0x1f;
}

/* A module numbers its types and strings on from those of the kernel. */
static uint64_t holder_of(struct target *target, uint64_t btf, enum field first, uint64_t *number)
{
	if (*number < field_read(target, btf, first).value)
		return field_pointer(target, btf, BTF_BASE);
	*number -= field_read(target, btf, first).value;
	return btf;
}

static uint64_t type_address(struct target *target, uint64_t btf, uint64_t id)
{
	uint64_t types =
		field_pointer(target, holder_of(target, btf, BTF_FIRST_ID, &id), BTF_TYPES);

	return types ? target_word(target, types + id * target->word_size).value : 0;
}

static bool is_named(struct target *target, uint64_t btf, uint64_t offset, const char *name)
{
	uint64_t holder = holder_of(target, btf, BTF_FIRST_STRING, &offset);
	size_t size = strlen(name) + 1;
	char found[MAX_NAME];

	return size <= sizeof(found) &&
	       target_read(target, field_pointer(target, holder, BTF_STRINGS) + offset, found,
			   size) &&
	       memcmp(found, name, size) == 0;
}

/* 0 for an array, whose size nothing here needs. */
static size_t size_of(struct target *target, uint64_t btf, uint32_t id)
{
	for (unsigned depth = 0; depth < MAX_NESTING; depth++) {
		struct words type = read_words(target, type_address(target, btf, id));
		uint32_t kind = kind_of(type);

		if (kind == KIND_POINTER)
			return target->word_size;
		if ((kind < KIND_TYPEDEF || kind > KIND_RESTRICT) && kind != KIND_TYPE_TAG)
			return kind == KIND_ARRAY ? 0 : type.last;
		id = type.last;
	}
	return 0;
}

static bool find_member(struct target *target, uint64_t btf, uint64_t address, const char *name,
			struct member *found)
{
	/* The struct itself, then the anonymous structs and unions in it. */
	struct {
		uint64_t address;
		size_t offset;
	} parts[MAX_NESTING] = { { address, 0 } };

	for (size_t part = 0, count = 1; part < count; part++) {
		struct words type = read_words(target, parts[part].address);
		bool has_members = kind_of(type) == KIND_STRUCT || kind_of(type) == KIND_UNION;

		for (uint64_t i = 1; has_members && i <= (type.middle & 0xffff); i++) {
			struct words member =
				read_words(target, parts[part].address + i * RECORD_SIZE);
			size_t offset = parts[part].offset + (member.last & 0xffffff) / 8;
			bool is_bit_field = member.last >> 24 || member.last % 8;

			if (!member.name && count < MAX_NESTING) {
				parts[count].address = type_address(target, btf, member.middle);
				parts[count++].offset = offset;
			} else if (!is_bit_field && is_named(target, btf, member.name, name)) {
				*found = (struct member){ offset,
							  size_of(target, btf, member.middle) };
				return true;
			}
		}
	}
	return false;
}

static uint64_t btf_of_module(struct target *target, const char *module)
{
	struct maybe head = target_symbol(target, "btf_modules");
	struct addresses entries = { 0 };

	if (head.known)
		list_collect(target, head.value, BTF_MODULE_LINK, MAX_MODULES, &entries);
	vec_each(entry, &entries) {
		uint64_t btf = field_pointer(target, *entry, BTF_MODULE_BTF);

		if (same_text(field_chars(target, btf, BTF_NAME), module))
			return btf;
	}
	return 0;
}

bool btf_member(struct target *target, const char *module, const char *type, const char *name,
		struct member *member)
{
	uint64_t btf = btf_of_module(target, module);
	uint64_t first = field_read(target, btf, BTF_FIRST_ID).value;
	uint64_t count = min_u64(field_read(target, btf, BTF_TYPE_COUNT).value, MAX_MODULE_TYPES);

	for (uint64_t id = first; id < first + count; id++) {
		uint64_t address = type_address(target, btf, id);
		struct words words = read_words(target, address);

		if (kind_of(words) == KIND_STRUCT && is_named(target, btf, words.name, type))
			return find_member(target, btf, address, name, member);
		if (id % 1024 == 0 && target_cancelled(target))
			break;
	}
	return false;
}
