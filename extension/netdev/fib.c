// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/fib6_tree.h"
#include "netdev/fib_trie.h"
#include "netdev/tables.h"

#define FIB_TABLE_HASHSZ 256
#define MAX_RULES 1000000

struct table_search {
	struct fib *fib;
	struct object table;
};

static bool add_table(void *context, uint64_t address)
{
	struct table_search *search = context;

	search->table.address = address;

	uint64_t id = object_read(search->table, "tb_id tb6_id").value;

	if (id)
		*vec_push(search->table.target->scope, &search->fib->tables) =
			(struct routing_table){ (uint32_t)id, address };
	return id;
}

/* Without policy routing, IPv4 has a bucket for each of its two tables, and IPv6 has none. */
static bool read_tables(struct fib *fib, struct object family, bool has_rules)
{
	struct target *target = family.target;
	struct table_search search = {
		fib, object_at(target, NULL, fib->version == 4 ? "fib_table" : "fib6_table", 0)
	};
	struct buckets buckets = {
		object_read(family, "fib_table_hash").value, has_rules ? FIB_TABLE_HASHSZ : 2,
		target->word_size, .link = object_offset(search.table, "tb_hlist tb6_hlist").value
	};

	if (!search.table.type ||
	    (fib->version == 4 && !object_at(target, NULL, "key_vector", 0).type)) {
		table_lacks_types(target, &fib->table, NULL);
		return true;
	}
	if (fib->version == 6 && !has_rules)
		return add_table(&search, object_read(family, "fib6_main_tbl").value);
	return buckets_walk(target, buckets, add_table, &search);
}

static struct ip_prefix read_prefix(struct object rule, uint8_t version, bool is_source)
{
	struct object address = object_get(rule, is_source ? "src" : "dst");
	uint64_t length = version == 6 ? object_read(address, "plen").value
				       : object_read(rule, is_source ? "src_len" : "dst_len").value;

	return (struct ip_prefix){ address_read(rule.target, address.address, version),
				   (uint8_t)min_u64(length, version == 4 ? 32 : 128) };
}

static struct number_range read_range(struct object range, uint32_t last_if_missing)
{
	return (struct number_range){ (uint32_t)object_read(range, "start").value,
				      range.type ? (uint32_t)object_read(range, "end").value
						 : last_if_missing };
}

static const char *find_unread(struct object whole, struct object rule)
{
	struct maybe masks[] = { object_read(rule, "sport_mask"), object_read(rule, "dport_mask") };

	if (object_read(rule, "tun_id").value)
		return "tun_id";
	if ((uint32_t)object_read(rule, "suppress_ifgroup").value + 1 > 1)
		return "suppress_ifgroup";
	if (object_read(whole, "flowlabel_mask").value)
		return "flowlabel";
	for (size_t i = 0; i < COUNT_OF(masks); i++)
		if (masks[i].value && masks[i].value != UINT16_MAX)
			return "a port mask";
	return NULL;
}

static struct policy_rule read_rule(struct object whole, uint8_t version)
{
	struct object rule = object_get(whole, "common");
	struct maybe suppressed = object_read(rule, "suppress_prefixlen");
	struct policy_rule read = {
		.priority = (uint32_t)object_read(rule, "pref").value,
		.table = (uint32_t)object_read(rule, "table").value,
		.mark = (uint32_t)object_read(rule, "mark").value,
		.mark_mask = (uint32_t)object_read(rule, "mark_mask").value,
		.goto_priority = (uint32_t)object_read(rule, "target").value,
		.action = (uint8_t)object_read(rule, "action").value,
		.protocol = (uint8_t)object_read(rule, "ip_proto").value,
		.tos = (uint8_t)object_read(whole, "dscp tos tclass").value,
		.inverted = object_read(rule, "flags").value & FIB_RULE_INVERT,
		.is_l3mdev = object_read(rule, "l3mdev").value,
		.from = read_prefix(whole, version, true),
		.to = read_prefix(whole, version, false),
		.iif = (int32_t)object_read(rule, "iifindex").value,
		.oif = (int32_t)object_read(rule, "oifindex").value,
		.suppress_prefix_length = suppressed.known ? (int32_t)suppressed.value : -1,
		.uids = read_range(object_get(rule, "uid_range"), UINT32_MAX),
		.sports = read_range(object_get(rule, "sport_range"), 0),
		.dports = read_range(object_get(rule, "dport_range"), 0),
		.unread = find_unread(whole, rule),
	};

	read.iif_name = read.iif ? object_text(object_get(rule, "iifname")) : NULL;
	read.oif_name = read.oif ? object_text(object_get(rule, "oifname")) : NULL;
	return read;
}

static bool read_rules(struct fib *fib, struct object ops)
{
	struct target *target = ops.target;
	struct object rule =
		object_at(target, NULL, fib->version == 4 ? "fib4_rule" : "fib6_rule", 0);
	struct addresses entries = { 0 };

	if (!rule.type) {
		table_lacks_types(target, &fib->table, fib->version == 4 ? NULL : "ipv6");
		return true;
	}

	bool whole = list_collect_at(target, object_get(ops, "rules_list").address,
				     object_offset(rule, "common.list").value, MAX_RULES, &entries);

	vec_each(entry, &entries) {
		rule.address = *entry;
		*vec_push(target->scope, &fib->rules) = read_rule(rule, fib->version);
		whole &= vec_last(&fib->rules)->action &&
			 vec_last(&fib->rules)->action <= FR_ACT_MAX;
	}
	return whole;
}

static void assume_rules(struct scope *scope, struct fib *fib)
{
	const uint32_t tables[] = { RT_TABLE_LOCAL, RT_TABLE_MAIN };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		*vec_push(scope, &fib->rules) = (struct policy_rule){ .priority = i ? 32766 : 0,
								      .table = tables[i],
								      .action = FR_ACT_TO_TBL,
								      .suppress_prefix_length = -1,
								      .uids = { 0, UINT32_MAX } };
}

const struct fib *fib_of(struct snapshot *snapshot, uint64_t net, uint8_t version)
{
	struct target *target = snapshot->target;
	uint64_t key = net + (version == 6);
	struct fib *fib = map_get(&snapshot->fibs, key);

	if (fib)
		return fib;
	fib = scope_new(target->scope, struct fib);
	map_put(target->scope, &snapshot->fibs, key, fib);
	fib->version = version;
	table_begin(&fib->table);

	struct object family =
		object_get(object_at(target, NULL, "net", net), version == 4 ? "ipv4" : "ipv6");
	struct object ops = object_pick(family, "rules_ops fib6_rules_ops");

	/* IPv6 may be left out of the kernel, or switched off at the boot. */
	if (version == 6 && (!family.type || known_zero(object_read(family, "fib_table_hash"))))
		return fib;
	if (!ops.type)
		assume_rules(target->scope, fib);
	if (!read_tables(fib, family, ops.type) || (ops.type && !read_rules(fib, ops)))
		table_is_damaged(target, &fib->table, "the routing table", family.address);
	return fib;
}

bool fib_routes_to(struct snapshot *snapshot, const struct fib *fib, struct routing_table table,
		   const struct ip_address *address, struct route_list *routes)
{
	return (fib->version == 4 ? trie_routes_to : tree6_routes_to)(snapshot, table, address,
								      routes);
}

bool fib_visit(struct snapshot *snapshot, const struct fib *fib, struct routing_table table,
	       route_visitor *visit, void *context)
{
	return (fib->version == 4 ? trie_visit : tree6_visit)(snapshot, table, visit, context);
}
