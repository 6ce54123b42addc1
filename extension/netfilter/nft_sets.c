// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/nft_sets.h"

#include <linux/netfilter/nf_tables.h>

#include "netdev/tree.h"
#include "netfilter/nft_types.h"

#define MAX_ELEMENTS 4000000
#define MAX_KEY_BYTES 64

struct set_reading {
	struct snapshot *snapshot;
	struct nf_set *set;
	/* The set's private part, and the nft_set_ext of the element at hand. */
	uint64_t private;
	struct object ext;
	uint64_t ext_offset, inactive;
	/* Where the offset of each part is kept in an nft_set_ext. */
	struct maybe key, key_end, data, flags, expiration, timeout;
	/* An interval whose end has not come yet. */
	bool is_open, has_intervals;
};

static uint64_t part_of(const struct set_reading *reading, struct maybe index)
{
	uint64_t offset =
		index.known
			? object_number(object_find(reading->ext, "offset[#]", index.value)).value
			: 0;

	return offset ? reading->ext.address + offset : 0;
}

static const uint8_t *copy_of(struct target *target, uint64_t address, size_t length)
{
	uint8_t *bytes = scope_array(target->scope, length, uint8_t);

	return address && target_read(target, address, bytes, length) ? bytes : NULL;
}

/* Since 6.12 the expiration follows the timeout, and is no part of its own. */
static bool has_expired(const struct set_reading *reading)
{
	struct target *target = reading->ext.target;
	uint64_t at = part_of(reading, reading->expiration);

	if (!reading->expiration.known) {
		struct object timeout =
			nft_object(target, "nft_timeout", part_of(reading, reading->timeout));

		at = object_read(timeout, "timeout").value
			     ? object_get(timeout, "expiration").address
			     : 0;
	}
	return at &&
	       (int64_t)(reading->snapshot->jiffies.value - target_uint(target, at, 8).value) >= 0;
}

static bool add_element(void *context, uint64_t address)
{
	struct set_reading *reading = context;
	struct target *target = reading->snapshot->target;
	struct nf_set *set = reading->set;

	reading->ext.address = address + reading->ext_offset;

	struct nf_element element = { .first = copy_of(target, part_of(reading, reading->key),
						       set->key_length) };
	uint64_t key_end = part_of(reading, reading->key_end),
		 flags = part_of(reading, reading->flags);

	if (!element.first || set->elements.count >= MAX_ELEMENTS)
		return false;
	if (object_read(reading->ext, "genmask").value & reading->inactive)
		return true;
	if (reading->is_open)
		vec_last(&set->elements)->last = element.first;
	reading->is_open = false;
	if ((flags && (target_uint(target, flags, 1).value & NFT_SET_ELEM_INTERVAL_END)) ||
	    has_expired(reading))
		return true;
	reading->is_open = element.excludes_last = reading->has_intervals;
	if (!reading->is_open)
		element.last = key_end ? copy_of(target, key_end, set->key_length) : element.first;
	if (set->has_verdicts)
		element.verdict = nft_verdict_at(target, part_of(reading, reading->data));
	else if (set->is_map)
		element.data = copy_of(target, part_of(reading, reading->data), set->data_length);
	*vec_push(target->scope, &set->elements) = element;
	return (element.last || reading->is_open) &&
	       (element.data || set->has_verdicts || !set->is_map);
}

/* Sets `ext_offset`, and returns that of the member by which the elements are linked. */
static uint64_t use_elements(struct set_reading *reading, const char *type, const char *link)
{
	struct object element = nft_object(reading->snapshot->target, type, 0);

	reading->ext_offset = object_offset(element, "ext").value;
	return object_offset(element, link).value;
}

static bool read_hash(struct set_reading *reading)
{
	struct target *target = reading->snapshot->target;
	struct object hash = nft_object(target, "nft_hash", reading->private);
	struct buckets buckets = { object_get(hash, "table").address,
				   object_read(hash, "buckets").value, target->word_size,
				   .link = use_elements(reading, "nft_hash_elem", "node") };

	return buckets_walk(target, buckets, add_element, reading);
}

/* A chain of an rhashtable ends in its bucket's address, with the low bit set. */
static bool read_rhash(struct set_reading *reading)
{
	struct target *target = reading->snapshot->target;
	struct object table =
		object_get(nft_object(target, "nft_rhash", reading->private), "ht.tbl");
	uint64_t link = use_elements(reading, "nft_rhash_elem", "node"),
		 size = object_read(table, "size").value;
	uint64_t first = object_get(table, "buckets").address;
	struct map seen = { 0 };
	bool whole = size && size <= 2 * (uint64_t)MAX_ELEMENTS &&
		     !object_read(table, "nest").value && !object_read(table, "future_tbl").value;

	for (uint64_t i = 0; i < size && whole; i++) {
		struct maybe node = target_word(target, first + i * target->word_size);

		/* In the bucket itself that bit is a lock. */
		node.value &= node.value >> 32 ? ~UINT64_C(1) : UINT64_MAX;
		for (; whole && node.value && !(node.value & 1);
		     node = target_word(target, node.value))
			whole = map_mark(target->scope, &seen, node.value) &&
				add_element(reading, node.value - link);
		whole &= node.known;
	}
	map_clear(target->scope, &seen);
	return whole;
}

static bool read_bitmap(struct set_reading *reading)
{
	struct target *target = reading->snapshot->target;
	struct addresses elements = { 0 };
	bool whole = list_collect_at(
		target,
		object_get(nft_object(target, "nft_bitmap", reading->private), "list").address,
		use_elements(reading, "nft_bitmap_elem", "head"), MAX_ELEMENTS, &elements);

	vec_each(element, &elements)
		whole = whole && add_element(reading, *element);
	return whole;
}

struct tree_element {
	uint64_t address;
	uint8_t key[MAX_KEY_BYTES];
	bool is_start;
};

/* Where one interval ends and the next starts, the end comes first. */
static int by_key(const void *a, const void *b)
{
	const struct tree_element *first = a, *second = b;
	int order = memcmp(first->key, second->key, sizeof(first->key));

	return order ? order : first->is_start - second->is_start;
}

static bool read_rbtree(struct set_reading *reading)
{
	struct target *target = reading->snapshot->target;
	uint64_t link = use_elements(reading, "nft_rbtree_elem", "node");
	struct addresses nodes = { 0 };
	VEC(struct tree_element) elements = { 0 };
	struct maybe root =
		object_read(nft_object(target, "nft_rbtree", reading->private), "root.rb_node");
	bool whole = root.known && tree_collect(target, root.value, MAX_ELEMENTS, &nodes);

	vec_each(node, &nodes) {
		struct tree_element *element = vec_push(target->scope, &elements);

		element->address = *node - link;
		reading->ext.address = element->address + reading->ext_offset;
		element->is_start =
			!(target_uint(target, part_of(reading, reading->flags), 1).value &
			  NFT_SET_ELEM_INTERVAL_END);
		target_read(target, part_of(reading, reading->key), element->key,
			    reading->set->key_length);
	}
	vec_sort(&elements, by_key);
	vec_each(element, &elements)
		whole = whole && add_element(reading, element->address);
	scope_free(target->scope, elements.items);
	scope_free(target->scope, nodes.items);
	return whole;
}

/* The last field maps each of its rules to an element, and the rules of one element are adjacent.
 */
static bool read_pipapo(struct set_reading *reading)
{
	struct object match = object_get(
		nft_object(reading->snapshot->target, "nft_pipapo", reading->private), "match");
	struct object last =
		object_find(match, "f[#]", object_read(match, "field_count").value - 1);
	struct maybe rules = object_read(last, "rules");
	bool whole = rules.known && rules.value <= MAX_ELEMENTS;
	uint64_t before = 0;

	use_elements(reading, "nft_pipapo_elem", "ext");
	reading->has_intervals = false;
	for (uint64_t i = 0; i < rules.value && whole; i++) {
		uint64_t element = object_number(object_find(last, "mt[#].e", i)).value;

		whole = element == before || add_element(reading, element);
		before = element;
	}
	return whole;
}

static const char *read_elements(struct set_reading *reading, struct object read)
{
	static const struct {
		const char *init;
		bool (*read)(struct set_reading *);
	} backends[] = { { "nft_hash_init", read_hash },
			 { "nft_rhash_init", read_rhash },
			 { "nft_bitmap_init", read_bitmap },
			 { "nft_rbtree_init", read_rbtree },
			 { "nft_pipapo_init", read_pipapo } };
	struct target *target = read.target;
	const char *init = target_symbolize(target, object_read(read, "ops.init").value)->name;
	const struct type *type = reading->ext.type;

	reading->key = type_enumerator(target, type, "NFT_SET_EXT_KEY");
	reading->key_end = type_enumerator(target, type, "NFT_SET_EXT_KEY_END");
	reading->data = type_enumerator(target, type, "NFT_SET_EXT_DATA");
	reading->flags = type_enumerator(target, type, "NFT_SET_EXT_FLAGS");
	reading->expiration = type_enumerator(target, type, "NFT_SET_EXT_EXPIRATION");
	reading->timeout = type_enumerator(target, type, "NFT_SET_EXT_TIMEOUT");
	for (size_t i = 0; i < COUNT_OF(backends) && reading->key.known; i++)
		if (same_text(init, backends[i].init))
			return backends[i].read(reading) ? NULL
							 : "it is damaged, or was being resized";
	return "its kind is not modelled";
}

const struct nf_set *nft_set_at(struct snapshot *snapshot, uint64_t net, uint64_t address)
{
	struct target *target = snapshot->target;
	struct nf_set *set = map_get(&snapshot->nft_sets, address);

	if (set)
		return set;

	struct object read = nft_object(target, "nft_set", address),
		      catchall = object_get(read, "catchall_list");
	uint64_t flags = object_read(read, "flags").value;
	const char *name = object_text(object_get(read, "name"));
	const char *expression =
		object_text(object_pick(read, "exprs[0].ops.type.name expr.ops.type.name"));

	set = scope_new(target->scope, struct nf_set);
	map_put(target->scope, &snapshot->nft_sets, address, set);
	*set = (struct nf_set){
		.name = flags & NFT_SET_ANONYMOUS ? NULL : mask_name(target->mask, "set", name),
		.key_length = (uint8_t)object_read(read, "klen").value,
		.data_length = (uint8_t)object_read(read, "dlen").value,
		.is_map = flags & NFT_SET_MAP,
		.has_verdicts = (flags & NFT_SET_MAP) &&
				object_read(read, "dtype").value == NFT_DATA_VERDICT
	};

	struct set_reading reading = { snapshot,
				       set,
				       object_get(read, "data").address,
				       nft_object(target, "nft_set_ext", 0),
				       .inactive = nft_inactive_mask(target, net),
				       .has_intervals = flags & NFT_SET_INTERVAL };

	if (object_read(read, "field_count").value > 1 && reading.has_intervals)
		target_read(target, object_get(read, "field_len").address, set->part_lengths,
			    sizeof(set->part_lengths));
	if (catchall.type && list_is_linked(target, catchall.address).value)
		set->problem_if_missing = "its catch-all element is not read";
	if (!name || !set->key_length || set->key_length > MAX_KEY_BYTES ||
	    set->data_length > MAX_KEY_BYTES)
		set->problem = "it is damaged";
	else
		set->problem = read_elements(&reading, read);
	if (!set->problem && expression && !same_text(expression, "counter"))
		set->problem = scope_printf(target->scope, "its elements have a %s", expression);
	return set;
}
