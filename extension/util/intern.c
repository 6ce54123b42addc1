// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/intern.h"

static uint64_t hash_bytes(const unsigned char *bytes, size_t size)
{
	uint64_t hash = size;

	for (; size >= 8; bytes += 8, size -= 8) {
		hash = (hash ^ load_uint(bytes, 8, false)) * UINT64_C(0xff51afd7ed558ccd);
		hash ^= hash >> 29;
	}
	for (; size; bytes++, size--)
		hash = hash * 257 + *bytes;
	return hash;
}

static uint32_t find_in_chain(const struct interned *entry, const void *bytes, size_t size)
{
	for (; entry; entry = entry->same_hash)
		if (entry->size == size && memcmp(entry->bytes, bytes, size) == 0)
			return entry->id;
	return 0;
}

uint32_t intern_find(const struct intern_table *table, const void *bytes, size_t size)
{
	return find_in_chain(map_get(&table->by_hash, hash_bytes(bytes, size)), bytes, size);
}

uint32_t intern(struct scope *scope, struct intern_table *table, const void *bytes, size_t size)
{
	uint64_t hash = hash_bytes(bytes, size);
	struct interned *chain = map_get(&table->by_hash, hash);
	uint32_t id = find_in_chain(chain, bytes, size);

	if (id)
		return id;

	struct interned *entry = scope_alloc(scope, 1, sizeof(*entry) + size + 1);

	*vec_push(scope, &table->by_id) = entry;
	entry->same_hash = chain;
	entry->id = (uint32_t)table->by_id.count;
	entry->size = (uint32_t)size;
	memcpy(entry->bytes, bytes, size);
	map_put(scope, &table->by_hash, hash, entry);
	return entry->id;
}
