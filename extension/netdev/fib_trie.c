// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/fib_trie.h"

#include <arpa/inet.h>

#include "netdev/next_hops.h"

#define KEYLENGTH 32

struct trie_walk {
	struct snapshot *snapshot;
	struct object node, alias;
	uint64_t link;
	uint32_t table;
	/* Of the leaf that is being read. */
	uint32_t key;
	/* For a lookup, the one prefix length that is wanted, and where its routes go. */
	uint8_t length;
	struct route_list *found;
	/* For a listing. Many routes share a fib_info, and so what is read of it. */
	route_visitor *visit;
	void *context;
	struct map infos;
	uint64_t steps;
};

static struct trie_walk begin(struct snapshot *snapshot, struct routing_table table)
{
	struct target *target = snapshot->target;
	struct object alias = object_at(target, NULL, "fib_alias", 0);
	uint64_t trie =
		object_read(object_at(target, NULL, "fib_table", table.address), "tb_data").value;

	/* A trie starts with its root, whose one child is the first real node. */
	return (struct trie_walk){ snapshot, object_at(target, NULL, "key_vector", trie), alias,
				   object_offset(alias, "fa_list").value, .table = table.id };
}

/* A node's children begin where a leaf has its list. */
static struct maybe child_of(struct object node, uint64_t index)
{
	return target_word(node.target,
			   object_get(node, "leaf").address + index * node.target->word_size);
}

static bool read_info(struct trie_walk *walk, uint64_t address, struct route *route)
{
	struct target *target = walk->snapshot->target;
	struct route *shared = map_get(&walk->infos, address);

	if (!shared) {
		struct object info = object_at(target, NULL, "fib_info", address);

		shared = scope_new(target->scope, struct route);
		if (!next_hops_of_fib_info(walk->snapshot, address, shared))
			return false;
		shared->metric = (uint32_t)object_read(info, "fib_priority").value;
		shared->scope = (uint8_t)object_read(info, "fib_scope").value;
		shared->protocol = (uint8_t)object_read(info, "fib_protocol").value;
		if (object_read(info, "fib_prefsrc").value)
			shared->preferred_source =
				address_read(target, object_get(info, "fib_prefsrc").address, 4);
		map_put(target->scope, &walk->infos, address, shared);
	}
	*route = *shared;
	return true;
}

static bool take_alias(void *context, uint64_t address)
{
	struct trie_walk *walk = context;
	struct object alias = walk->alias;
	uint32_t key = htonl(walk->key);
	struct route route;

	alias.address = address;

	uint64_t suffix = object_read(alias, "fa_slen").value;
	uint64_t type = object_read(alias, "fa_type").value;
	struct maybe table = object_read(alias, "tb_id");

	if (suffix > KEYLENGTH || !type || type > RTN_MAX)
		return false;
	if (walk->found ? KEYLENGTH - suffix != walk->length
			: table.known && table.value != walk->table)
		return true;
	if (!read_info(walk, object_read(alias, "fa_info").value, &route))
		return false;
	route.to = (struct ip_prefix){ { .version = 4 }, (uint8_t)(KEYLENGTH - suffix) };
	memcpy(route.to.address.bytes, &key, sizeof(key));
	route.type = route.type ? route.type : (uint8_t)type;
	route.table = table.known ? (uint32_t)table.value : walk->table;
	route.tos = (uint8_t)object_read(alias, "fa_dscp fa_tos").value;
	if (walk->found)
		*vec_push(alias.target->scope, walk->found) = route;
	else
		walk->visit(walk->context, &route);
	return true;
}

static bool take_leaf(struct trie_walk *walk, struct object leaf)
{
	walk->key = (uint32_t)object_read(leaf, "key").value;
	return object_read(leaf, "leaf").value &&
	       chain_walk(leaf.target, object_get(leaf, "leaf").address, walk->link, take_alias,
			  walk);
}

/* Each node takes `bits` of the key above its `pos`, which falls on the way down. */
static bool has_shape(struct object node, uint64_t above, uint64_t *pos, uint64_t *bits)
{
	struct maybe read = object_read(node, "bits");

	*pos = object_read(node, "pos").value;
	*bits = read.value;
	return read.known && *pos + *bits <= above && (*bits || !*pos);
}

static bool find_leaf(struct trie_walk *walk, uint32_t key)
{
	struct object node = walk->node;
	struct maybe child = child_of(node, 0);
	uint64_t pos = KEYLENGTH, bits;

	while (child.value) {
		node.address = child.value;
		if (!has_shape(node, pos, &pos, &bits))
			return false;

		uint64_t index = (key ^ object_read(node, "key").value) >> pos;

		if (index >> bits)
			return true;
		if (!bits)
			return take_leaf(walk, node);
		child = child_of(node, index);
	}
	return child.known;
}

bool trie_routes_to(struct snapshot *snapshot, struct routing_table table,
		    const struct ip_address *address, struct route_list *routes)
{
	struct trie_walk walk = begin(snapshot, table);
	bool whole = walk.node.address;
	uint32_t key;

	memcpy(&key, address->bytes, sizeof(key));
	walk.found = routes;
	for (int length = address->version ? KEYLENGTH : 0; length >= 0 && whole; length--) {
		walk.length = (uint8_t)length;
		whole = find_leaf(&walk,
				  ntohl(key) & (uint32_t)(~UINT64_C(0) << (KEYLENGTH - length)));
	}
	map_clear(snapshot->target->scope, &walk.infos);
	return whole;
}

// NOLINTNEXTLINE(misc-no-recursion): `above` falls with each level
static bool visit_child(struct trie_walk *walk, struct maybe child, uint64_t above)
{
	struct object node = walk->node;
	uint64_t pos, bits;

	node.address = child.value;
	if (++walk->steps > MAX_ENTRIES ||
	    (walk->steps % 4096 == 0 && target_cancelled(node.target)))
		return false;
	if (!child.value || !has_shape(node, above, &pos, &bits))
		return known_zero(child);
	if (!bits)
		return take_leaf(walk, node);
	for (uint64_t index = 0; !(index >> bits); index++)
		if (!visit_child(walk, child_of(node, index), pos))
			return false;
	return true;
}

bool trie_visit(struct snapshot *snapshot, struct routing_table table, route_visitor *visit,
		void *context)
{
	struct trie_walk walk = begin(snapshot, table);

	walk.visit = visit;
	walk.context = context;
	return walk.node.address && visit_child(&walk, child_of(walk.node, 0), KEYLENGTH);
}
