// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "target/symbols.h"

#include "target/target.h"

#define NAME_ROOM ((size_t)256 * 1024)
/* A module's text and its data may lie far apart, with others' memory between them. */
#define MAX_MODULE_GAP ((uint64_t)64 * 1024)

/* crash leaves these endings of gcc's out, and the output must be the same as there. */
static size_t plain_length(const char *name, size_t length)
{
	static const char *const endings[] = { ".isra.", ".part.", ".llvm." };

	if (!memchr(name, '.', length))
		return length;
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		const char *ending = memmem(name, length, endings[i], strlen(endings[i]));

		length = ending ? (size_t)(ending - name) : length;
	}
	return length;
}

void symbols_add(struct scope *scope, struct symbols *symbols, struct symbol_entry entry,
		 size_t name_length)
{
	size_t length = plain_length(entry.name, min_u64(name_length, SYMBOL_NAME_SIZE - 1));

	/* The assembler's local labels, and Arm's marks between code and data. */
	if (!length || *entry.name == '$' || (length > 1 && !memcmp(entry.name, ".L", 2)))
		return;
	if (symbols->room_left <= length) {
		symbols->room = scope_alloc(scope, NAME_ROOM, 1);
		symbols->room_left = NAME_ROOM;
	}
	entry.name = memcpy(symbols->room, entry.name, length);
	entry.order = (uint32_t)symbols->all.count;
	symbols->room += length + 1;
	symbols->room_left -= length + 1;
	*vec_push(scope, &symbols->all) = entry;
}

static int by_address(const void *a, const void *b)
{
	const struct symbol_entry *first = a, *second = b;
	int order = compare_u64(first->address, second->address);

	return order ? order : compare_u64(first->order, second->order);
}

static uint32_t *bucket_of(const struct symbols *symbols, const char *name)
{
	uint32_t hash = 0;

	while (*name)
		hash = hash * 31 + (unsigned char)*name++;
	return &symbols->buckets[hash % symbols->bucket_count];
}

void symbols_index(struct scope *scope, struct symbols *symbols)
{
	struct symbol_entry *all = symbols->all.items;
	bool is_sorted = true;

	for (size_t i = 1; i < symbols->all.count; i++)
		is_sorted &= all[i - 1].address <= all[i].address;
	if (!is_sorted)
		vec_sort(&symbols->all, by_address);
	symbols->bucket_count = (uint32_t)(symbols->all.count / 2) | 1;
	symbols->buckets = scope_array(scope, symbols->bucket_count, uint32_t);
	for (size_t i = symbols->all.count; i; i--) {
		uint32_t *bucket = bucket_of(symbols, all[i - 1].name);

		all[i - 1].same_hash = *bucket;
		*bucket = (uint32_t)i;
	}
}

const struct symbol_entry *symbols_named(const struct symbols *symbols, const char *name)
{
	uint32_t at = symbols->buckets ? *bucket_of(symbols, name) : 0;

	while (at && !same_text(symbols->all.items[at - 1].name, name))
		at = symbols->all.items[at - 1].same_hash;
	return at ? &symbols->all.items[at - 1] : NULL;
}

const struct symbol_entry *symbols_at(const struct symbols *symbols, uint64_t address)
{
	const struct symbol_entry *all = symbols->all.items;
	size_t low = 0, high = symbols->all.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (all[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < symbols->all.count && all[low].address == address)
		return &all[low];
	if (!low)
		return NULL;

	const struct symbol_entry *before = &all[low - 1];
	bool is_between = low < symbols->all.count && all[low].owner == before->owner &&
			  (!before->owner || all[low].address - before->address < MAX_MODULE_GAP);

	return is_between || address - before->address < before->size ? before : NULL;
}

void symbols_parse(struct scope *scope, struct symbols *symbols, const char *text)
{
	for (const char *end; *text; text = end + (*end == '\n')) {
		char *after;
		uint64_t address = strtoull(text, &after, 16);

		end = strchrnul(text, '\n');
		if (after == text || end - after < 4 || after[0] != ' ' || after[2] != ' ')
			continue;

		const char *name = after + 3;
		size_t length = strcspn(name, "\t \r\n");

		/* A module's name follows a tab. */
		if (name[length] != '\t')
			symbols_add(scope, symbols,
				    (struct symbol_entry){ .address = address, .name = name },
				    length);
	}
}
