// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/nft.h"

#include <netinet/in.h>

#include <linux/netfilter.h>

#include "netfilter/nft_exprs.h"
#include "netfilter/nft_types.h"

#define MAX_RULES 1000000
#define DAMAGED "it is damaged or not all in the dump"

/* It is a bit-field, which the gdb of crash 7 cannot place. */
static const char *family_name(struct maybe family)
{
	static const char *const names[] = {
		[NFPROTO_INET] = "inet",     [NFPROTO_IPV4] = "ip",	  [NFPROTO_ARP] = "arp",
		[NFPROTO_NETDEV] = "netdev", [NFPROTO_BRIDGE] = "bridge", [NFPROTO_IPV6] = "ip6"
	};

	return family.value < COUNT_OF(names) && names[family.value] ? names[family.value]
								     : "table";
}

static const char *read_rules(struct snapshot *snapshot, struct object read, struct nf_chain *chain)
{
	struct target *target = snapshot->target;
	struct object rule = nft_object(target, "nft_rule", 0);
	uint64_t inactive = nft_inactive_mask(target, chain->net);
	struct addresses entries = { 0 };
	bool whole = list_collect_at(target, object_get(read, "rules").address,
				     object_offset(rule, "list").value, MAX_RULES, &entries);

	for (size_t i = 0; i < entries.count && whole; i++) {
		rule.address = entries.items[i];

		struct maybe length = object_read(rule, "dlen");

		if (!object_get(rule, "dlen").type)
			return "reading its rules needs crash 8, or the module's BTF";
		if (object_read(rule, "genmask").value & inactive)
			continue;

		struct nf_rule *added = vec_push(target->scope, &chain->rules);

		whole = length.known &&
			nft_exprs_read(snapshot, object_get(rule, "data").address, length.value,
				       added) &&
			(i % 1024 || !target_cancelled(target));
	}
	scope_free(target->scope, entries.items);
	return whole ? NULL : DAMAGED;
}

static struct nf_chain *read_chain(struct snapshot *snapshot, uint64_t net, uint64_t address)
{
	struct target *target = snapshot->target;
	struct nf_chain *chain = map_get(&snapshot->nf_chains, address);

	if (chain)
		return chain;

	struct object read = nft_object(target, "nft_chain", address);
	const char *table = mask_firewall_name(target->mask, "table",
					       object_text(object_get(read, "table.name"))),
		   *name = mask_firewall_name(target->mask, "chain",
					      object_text(object_get(read, "name")));

	chain = scope_new(target->scope, struct nf_chain);
	map_put(target->scope, &snapshot->nf_chains, address, chain);
	*chain = (struct nf_chain){
		table ? scope_printf(target->scope, "%s %s",
				     family_name(object_read(read, "table.family")), table)
		      : "nftables",
		name ? name : "?", .net = net
	};
	chain->problem = !read.type	   ? format_missing_types(target->scope, "nf_tables")
			 : !table || !name ? DAMAGED
					   : read_rules(snapshot, read, chain);
	return chain;
}

const struct nf_chain *nf_chain_at(struct snapshot *snapshot, uint64_t net, uint64_t address)
{
	return read_chain(snapshot, net, address);
}

const struct nf_chain *nft_base_chain_at(struct snapshot *snapshot, uint64_t net, uint64_t address)
{
	struct nf_chain *chain = read_chain(snapshot, net, address);
	struct object base = nft_object(snapshot->target, "nft_base_chain", 0);

	base.address = address - object_offset(base, "chain").value;

	struct maybe policy = object_read(base, "policy");

	chain->policy = policy.value == NF_ACCEPT ? RULE_ACCEPT : RULE_DROP;
	chain->policy_packets = object_percpu_sum(object_get(base, "stats.pkts"));
	if (!chain->problem && (!policy.known || policy.value > NF_ACCEPT))
		chain->problem = DAMAGED;
	return chain;
}
