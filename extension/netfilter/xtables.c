// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/xtables.h"

#include <net/if.h>
#include <netinet/in.h>

#include <linux/netfilter_ipv4/ip_tables.h>
#include <linux/netfilter_ipv6/ip6_tables.h>

#include "netdev/tables.h"
#include "netfilter/xt_build.h"
#include "netfilter/xt_extensions.h"
#include "util/text.h"

#define MAX_TABLE_BYTES ((uint64_t)256 << 20)

struct xt_table_read {
	const char *name, *problem;
	struct nf_chain *bases[NF_INET_NUMHOOKS];
};

/* What an ipt_entry and an ip6t_entry both have. */
struct entry {
	struct ip_address addresses[2], masks[2];
	char devices[2][IFNAMSIZ];
	unsigned char device_masks[2][IFNAMSIZ];
	uint8_t protocol, inverted;
	bool is_goto, wants_fragments;
	uint16_t size, target_offset, next_offset;
	uint64_t counter;
};

struct table_reading {
	struct snapshot *snapshot;
	struct xt_table_read *table;
	uint8_t version;
	uint64_t net, entries, size;
	struct object info;
	struct nf_chain *chain;
};

#define COPY_ENTRY(entry, from, ip, length)                                                        \
	do {                                                                                       \
		memcpy((entry)->addresses[0].bytes, &(ip).src, length);                            \
		memcpy((entry)->addresses[1].bytes, &(ip).dst, length);                            \
		memcpy((entry)->masks[0].bytes, &(ip).smsk, length);                               \
		memcpy((entry)->masks[1].bytes, &(ip).dmsk, length);                               \
		memcpy((entry)->devices[0], (ip).iniface, IFNAMSIZ);                               \
		memcpy((entry)->devices[1], (ip).outiface, IFNAMSIZ);                              \
		memcpy((entry)->device_masks[0], (ip).iniface_mask, IFNAMSIZ);                     \
		memcpy((entry)->device_masks[1], (ip).outiface_mask, IFNAMSIZ);                    \
		(entry)->protocol = (uint8_t)(ip).proto;                                           \
		(entry)->inverted = (ip).invflags;                                                 \
		(entry)->size = sizeof(from);                                                      \
		(entry)->target_offset = (from).target_offset;                                     \
		(entry)->next_offset = (from).next_offset;                                         \
		(entry)->counter = (from).counters.pcnt;                                           \
	} while (0)

static bool read_entry(const struct xt_build *build, struct entry *entry)
{
	struct ipt_entry ipv4;
	struct ip6t_entry ipv6;

	*entry = (struct entry){ .addresses = { { .version = build->is_ipv6 ? 6 : 4 },
						{ .version = build->is_ipv6 ? 6 : 4 } } };
	if (build->is_ipv6 && xt_copy(build, &ipv6, sizeof(ipv6))) {
		COPY_ENTRY(entry, ipv6, ipv6.ipv6, 16);
		entry->is_goto = ipv6.ipv6.flags & IP6T_F_GOTO;
	} else if (!build->is_ipv6 && xt_copy(build, &ipv4, sizeof(ipv4))) {
		COPY_ENTRY(entry, ipv4, ipv4.ip, 4);
		entry->is_goto = ipv4.ip.flags & IPT_F_GOTO;
		entry->wants_fragments =
			(ipv4.ip.flags & IPT_F_FRAG) && !(entry->inverted & IPT_INV_FRAG);
	}
	return entry->size && entry->target_offset >= entry->size &&
	       entry->next_offset >= entry->target_offset + sizeof(struct xt_entry_target);
}

static void test_address(const struct xt_build *build, const struct entry *entry,
			 bool is_destination)
{
	uint8_t length = build->is_ipv6 ? 16 : 4;
	struct ip_prefix prefix = { entry->addresses[is_destination], 0 };
	bool inverted = entry->inverted & (is_destination ? IPT_INV_DSTIP : IPT_INV_SRCIP);

	for (size_t i = 0; i < length; i++)
		prefix.length += __builtin_popcount(entry->masks[is_destination].bytes[i]);
	if (!prefix.length && !inverted)
		return;
	xt_load(build, LOAD_NETWORK_HEADER,
		(build->is_ipv6 ? 8 : 12) + (is_destination ? length : 0), length,
		NF_DATA_REGISTER);
	xt_compare(
		build, entry->masks[is_destination].bytes, prefix.address.bytes,
		prefix.address.bytes, length, inverted,
		xt_text(build, "-%c %s", is_destination ? 'd' : 's', format_prefix(&prefix).text));
}

/* The mask of a name that ends in + leaves out its NUL. */
static void test_device(const struct xt_build *build, const struct entry *entry, bool is_out)
{
	uint8_t name[IFNAMSIZ];
	bool inverted = entry->inverted & (is_out ? IPT_INV_VIA_OUT : IPT_INV_VIA_IN);

	if (!entry->device_masks[is_out][0] && !inverted)
		return;
	for (size_t i = 0; i < IFNAMSIZ; i++)
		name[i] = (uint8_t)entry->devices[is_out][i] & entry->device_masks[is_out][i];
	xt_load(build, is_out ? LOAD_OIFNAME : LOAD_IIFNAME, 0, IFNAMSIZ, NF_DATA_REGISTER);
	xt_compare(build, entry->device_masks[is_out], name, name, IFNAMSIZ, inverted,
		   xt_text(build, "-%c %s", is_out ? 'o' : 'i',
			   text_escape(build->target->scope, entry->devices[is_out], IFNAMSIZ)));
}

static void add_plain_tests(const struct xt_build *build, const struct entry *entry)
{
	for (int side = 0; side < 2; side++)
		test_address(build, entry, side);
	for (int side = 0; side < 2; side++)
		test_device(build, entry, side);
	if (entry->protocol) {
		xt_load(build, LOAD_L4PROTO, 0, 1, NF_DATA_REGISTER);
		xt_compare(build, NULL, &entry->protocol, &entry->protocol, 1,
			   entry->inverted & XT_INV_PROTO,
			   xt_text(build, "-p %s", format_protocol(entry->protocol).text));
	}
	/* The packet that is followed is whole. */
	if (entry->wants_fragments)
		xt_add(build,
		       (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_BREAK, .text = "-f" });
}

static bool add_matches(struct table_reading *reading, uint64_t address, const struct entry *entry,
			struct nf_rule *rule)
{
	for (uint64_t at = entry->size; at < entry->target_offset;) {
		struct xt_entry_match match;

		if (!target_read(reading->snapshot->target, address + at, &match, sizeof(match)) ||
		    match.u.match_size < sizeof(match))
			return false;
		xt_match_read(reading->snapshot, (uintptr_t)match.u.kernel.match,
			      address + at + sizeof(match), rule);
		at += match.u.match_size;
	}
	return true;
}

/* A verdict that is not negative is the offset to jump to. That of the next rule is no target. */
static void add_standard_target(struct table_reading *reading, const struct xt_build *build,
				const struct entry *entry, uint64_t offset)
{
	struct maybe read = target_uint(build->target,
					reading->entries + offset + entry->target_offset +
						sizeof(struct xt_entry_target),
					4);
	int32_t code = read.known ? (int32_t)read.value : -NF_STOLEN - 1;
	struct nf_expr expr = { OP_VERDICT, .verdict.kind = RULE_UNREAD, .text = "-j ?" };

	if (code >= 0 && (uint64_t)code == offset + entry->next_offset)
		return;
	if (code >= 0)
		expr = (struct nf_expr){ OP_VERDICT,
					 .verdict = { entry->is_goto ? RULE_GOTO : RULE_JUMP,
						      .chain = reading->entries + (uint64_t)code },
					 .text = entry->is_goto ? "-g" : "-j" };
	else if (code == XT_RETURN)
		expr = (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_RETURN,
					 .text = "-j RETURN" };
	else if (code == -NF_ACCEPT - 1)
		expr = (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_ACCEPT,
					 .text = "-j ACCEPT" };
	else if (code == -NF_DROP - 1)
		expr = (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_DROP, .text = "-j DROP" };
	xt_add(build, expr);
}

static struct nf_chain *begin_chain(struct table_reading *reading, const char *name,
				    uint64_t offset)
{
	struct scope *scope = reading->snapshot->target->scope;

	reading->chain = scope_new(scope, struct nf_chain);
	*reading->chain = (struct nf_chain){ reading->table->name, name, .net = reading->net };
	map_put(scope, &reading->snapshot->nf_chains, reading->entries + offset, reading->chain);
	return reading->chain;
}

static bool is_at_hook(const struct table_reading *reading, const char *path, unsigned hook,
		       uint64_t offset)
{
	return object_number(object_find(reading->info, path, hook)).value == offset;
}

/* A base chain ends in its policy, as a rule. Each of the others begins with its name, as one. */
static uint64_t read_rule(struct table_reading *reading, uint64_t offset)
{
	static const char *const hooks[] = { "PREROUTING", "INPUT", "FORWARD", "OUTPUT",
					     "POSTROUTING" };
	struct target *target = reading->snapshot->target;
	uint64_t address = reading->entries + offset;
	struct nf_rule rule = { 0 };
	struct xt_build build = { target, &rule, .data = address,
				  .is_ipv6 = reading->version == 6 };
	struct xt_entry_target action;
	struct entry entry;

	if (!read_entry(&build, &entry) ||
	    !target_read(target, address + entry.target_offset, &action, sizeof(action)))
		return 0;

	uint64_t extension = (uintptr_t)action.u.kernel.target,
		 data = address + entry.target_offset + sizeof(action);
	const char *name = xt_begin(reading->snapshot, "xt_target", extension, data, &rule).name;

	if (same_text(name, XT_ERROR_TARGET)) {
		name = mask_firewall_name(target->mask, "chain",
					  target_string(target, data, XT_FUNCTION_MAXNAMELEN));
		begin_chain(reading, name ? name : "?", offset + entry.next_offset);
		return entry.next_offset;
	}
	for (unsigned hook = 0; hook < NF_INET_NUMHOOKS; hook++)
		if (is_at_hook(reading, "hook_entry[#]", hook, offset))
			reading->table->bases[hook] = begin_chain(reading, hooks[hook], offset);
	add_plain_tests(&build, &entry);
	if (!reading->chain || !add_matches(reading, address, &entry, &rule))
		return 0;
	/* With several CPUs the count is an offset into the memory of each. */
	if (target->cpu_count > 1)
		xt_add(&build, (struct nf_expr){ OP_COUNTER, .address = entry.counter });
	else
		rule.packets = known(entry.counter);
	if (*name)
		xt_target_read(reading->snapshot, extension, data, &rule);
	else
		add_standard_target(reading, &build, &entry, offset);
	for (unsigned hook = 0; hook < NF_INET_NUMHOOKS; hook++) {
		if (!is_at_hook(reading, "underflow[#]", hook, offset) || !rule.exprs.count)
			continue;
		reading->chain->policy = vec_last(&rule.exprs)->verdict.kind;
		reading->chain->policy_packets =
			rule.packets.known ? rule.packets : percpu_sum(target, entry.counter, 8);
		return entry.next_offset;
	}
	*vec_push(target->scope, &reading->chain->rules) = rule;
	return entry.next_offset;
}

static const char *read_table(struct table_reading *reading)
{
	struct target *target = reading->snapshot->target;
	uint64_t offset = 0;

	if (!reading->info.type)
		return format_missing_types(target->scope, "x_tables");
	reading->entries = object_get(reading->info, "entries").address;
	reading->size = object_read(reading->info, "size").value;
	for (uint64_t length = 1; length && offset < reading->size &&
				  reading->size <= MAX_TABLE_BYTES && !target_cancelled(target);
	     offset += length)
		length = read_rule(reading, offset);
	return offset && offset == reading->size ? NULL : "it is damaged or not all in the dump";
}

const struct nf_chain *xt_base_chain(struct snapshot *snapshot, uint64_t net, uint8_t version,
				     uint64_t address, unsigned hook)
{
	struct target *target = snapshot->target;
	struct xt_table_read *table = map_get(&snapshot->xt_tables, address);

	if (!table) {
		struct object read =
			module_object(target, "x_tables", "xt_check_match", "xt_table", address);
		const char *name = object_text(object_get(read, "name"));

		table = scope_new(target->scope, struct xt_table_read);
		map_put(target->scope, &snapshot->xt_tables, address, table);
		table->name = scope_printf(target->scope, "ip%stables %s", version == 6 ? "6" : "",
					   name ? name : "?");
		table->problem = read_table(&(struct table_reading){
			snapshot, table, version, net, .info = object_get(read, "private") });
	}

	struct nf_chain *chain = table->bases[hook];

	if (chain && !table->problem &&
	    (chain->policy == RULE_ACCEPT || chain->policy == RULE_DROP))
		return chain;
	chain = scope_new(target->scope, struct nf_chain);
	*chain = (struct nf_chain){ table->name, "?",
				    table->problem ? table->problem
						   : "it has no chain for this hook",
				    .net = net };
	return chain;
}
