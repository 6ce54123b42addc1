// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/conntrack.h"

#include <linux/netfilter/nf_conntrack_common.h>
#include <netinet/in.h>

#include "netdev/parts.h"
#include "netdev/tables.h"

#define BUCKETS_AT_A_TIME 1024

struct entry_search {
	struct snapshot *snapshot;
	struct object entry, node;
};

struct tuple_key {
	uint64_t net;
	struct tuple tuple;
};

static struct tuple read_tuple(struct object tuple)
{
	uint8_t version = object_read(tuple, "src.l3num").value == FAMILY_IPV6 ? 6 : 4;

	return (struct tuple){
		address_read(tuple.target, object_get(tuple, "src.u3").address, version),
		address_read(tuple.target, object_get(tuple, "dst.u3").address, version),
		object_port(object_get(tuple, "src.u")),
		object_port(object_get(tuple, "dst.u")),
		(uint8_t)object_read(tuple, "dst.protonum").value,
		0
	};
}

static struct object protocols_of(struct target *target, uint64_t net)
{
	return object_get(object_at(target, NULL, "net", net), "ct.nf_ct_proto");
}

/* Each packet sets the timeout anew, to the sysctl for the connection's state. */
static uint64_t find_idle_time(const struct snapshot *snapshot, const struct conntrack_entry *entry,
			       uint64_t left)
{
	struct object protocols = protocols_of(snapshot->target, entry->net);
	bool is_tcp = entry->original.protocol == IPPROTO_TCP;
	uint64_t full =
		object_number(
			object_find(protocols, is_tcp ? "tcp.timeouts[#]" : "udp.timeouts[#]",
				    is_tcp ? entry->tcp_state : (entry->status & IPS_ASSURED) != 0))
			.value;

	return full >= left ? clock_jiffies_to_ns(snapshot, known(full - left)) : NO_TIME;
}

static void index_by(struct scope *scope, struct conntrack *conntrack,
		     const struct conntrack_entry *entry, struct tuple tuple)
{
	struct tuple_key key = { entry->net, tuple };
	uint32_t id = intern(scope, &conntrack->tuples, &key, sizeof(key));

	*vec_reach(scope, &conntrack->by_tuple, id) = entry;
}

/* An entry hangs in the table once for each direction, and is read from the first. */
static bool add_entry(void *context, uint64_t address)
{
	struct entry_search *search = context;
	struct snapshot *snapshot = search->snapshot;
	struct scope *scope = snapshot->target->scope;
	struct object read = search->entry;

	search->node.address = address;
	read.address = address - object_offset(read, "tuplehash").value;

	uint64_t direction = object_read(search->node, "tuple.dst.dir").value;
	uint64_t protocol = object_read(search->node, "tuple.dst.protonum").value;

	if (direction || (protocol != IPPROTO_TCP && protocol != IPPROTO_UDP))
		return direction <= 1;

	int32_t left = (int32_t)(object_read(read, "timeout.expires timeout").value -
				 snapshot->jiffies.value);
	uint32_t status = (uint32_t)object_read(read, "status").value;

	if (left <= 0 || (status & IPS_DYING))
		return true;

	struct conntrack_entry *entry = scope_new(scope, struct conntrack_entry);

	*entry = (struct conntrack_entry){
		.address = read.address,
		.net = object_read(read, "ct_net").value,
		.original = read_tuple(object_get(read, "tuplehash[0].tuple")),
		.reply = read_tuple(object_get(read, "tuplehash[1].tuple")),
		.status = status,
		.mark = (uint32_t)object_read(read, "mark").value,
		.zone = (uint16_t)object_read(read, "zone.id").value,
		.tcp_state = protocol == IPPROTO_TCP
				     ? (uint8_t)object_read(read, "proto.tcp.state").value
				     : 0,
	};
	entry->idle_for = find_idle_time(snapshot, entry, (uint64_t)left);
	*vec_push(scope, &snapshot->conntrack->all) = entry;
	index_by(scope, snapshot->conntrack, entry, entry->original);
	index_by(scope, snapshot->conntrack, entry, entry->reply);
	return entry->original.src.version && entry->reply.protocol == protocol;
}

const struct conntrack *conntrack_read(struct snapshot *snapshot, size_t wanted)
{
	struct target *target = snapshot->target;

	if (!snapshot->conntrack)
		snapshot->conntrack = scope_new(target->scope, struct conntrack);

	struct conntrack *conntrack = snapshot->conntrack;

	if (table_begin(&conntrack->table))
		conntrack->is_whole = !target_symbol(target, "nf_conntrack_in").known;
	if (conntrack->is_whole || conntrack->all.count >= wanted || !conntrack->table.known ||
	    conntrack->table.damaged)
		return conntrack;

	struct entry_search search = { snapshot,
				       .entry = module_object(target, "nf_conntrack",
							      "nf_conntrack_in", "nf_conn", 0) };
	uint64_t first = target_variable(target, "nf_conntrack_hash", target->word_size).value;
	uint64_t size = target_variable(target, "nf_conntrack_htable_size", 4).value;
	bool whole = size && size <= MAX_ENTRIES;

	search.node = object_get(search.entry, "tuplehash[0]");
	if (!search.node.type || !first || !snapshot->jiffies.known) {
		table_lacks_types(target, &conntrack->table, "nf_conntrack");
		return conntrack;
	}
	while (whole && conntrack->next_bucket < size && conntrack->all.count < wanted &&
	       !target_cancelled(target)) {
		struct buckets buckets = { first + conntrack->next_bucket * target->word_size,
					   min_u64(size - conntrack->next_bucket,
						   BUCKETS_AT_A_TIME),
					   target->word_size, .nulls = true };

		whole = buckets_walk(target, buckets, add_entry, &search);
		conntrack->next_bucket += buckets.count;
	}
	if (!whole)
		table_is_damaged(target, &conntrack->table, "the conntrack table", first);
	conntrack->is_whole = whole && conntrack->next_bucket == size;
	return conntrack;
}

const struct conntrack_entry *conntrack_find(const struct conntrack *conntrack, uint64_t net,
					     const struct tuple *tuple)
{
	struct tuple_key key = { net, *tuple };
	uint32_t id = intern_find(&conntrack->tuples, &key, sizeof(key));

	return vec_get(&conntrack->by_tuple, id);
}

struct maybe conntrack_picks_up(struct snapshot *snapshot, uint64_t net)
{
	return object_read(protocols_of(snapshot->target, net), "tcp.tcp_loose");
}
