// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/hooks.h"

#include "netdev/tables.h"
#include "netfilter/nft.h"
#include "netfilter/xtables.h"

#define MAX_HOOK_ENTRIES 1024
#define NF_BR_NUMHOOKS 5

static bool has_any(const char *name, const char *const *parts)
{
	for (; *parts; parts++)
		if (strstr(name, *parts))
			return true;
	return false;
}

#define HAS_ANY(name, ...) has_any(name, (const char *const[]){ __VA_ARGS__, NULL })

/* Until 5.13 a table's hook took it from the namespace, where it is named after the function. */
static uint64_t table_of(struct target *target, uint64_t net, const char *function,
			 uint64_t private)
{
	const char *end = strrchr(function, '_');
	const char *member =
		starts_with(function, "iptable_nat") ? "ipv4.nat_table"
		: starts_with(function, "ip6table_nat")
			? "ipv6.ip6table_nat"
			: scope_printf(target->scope, "ipv%c.%.*s", function[2] == '6' ? '6' : '4',
				       (int)(end - function), function);
	struct object table = object_get(object_at(target, NULL, "net", net), member);

	return table.type && strstr(function, "table_") ? object_number(table).value : private;
}

static bool is_idle_ipvs(struct target *target, uint64_t net)
{
	struct object ipvs =
		module_object(target, "ip_vs", "ip_vs_conn_new", "netns_ipvs",
			      object_read(object_at(target, NULL, "net", net), "ipvs").value);

	return known_zero(object_read(ipvs, "enable"));
}

// NOLINTNEXTLINE(misc-no-recursion): NAT's own list is read without NAT
static void add_entries(struct target *target, uint64_t net, struct object entries, bool in_nat,
			struct nf_hooks *hooks)
{
	struct maybe count = object_read(entries, "num_hook_entries");

	if (!known_zero(object_number(entries)) &&
	    (!count.known || count.value > MAX_HOOK_ENTRIES)) {
		*vec_push(target->scope, hooks) =
			(struct nf_hook){ CALLS_UNREAD,
					  .what = "the list of hooks, which is damaged" };
		return;
	}
	for (uint64_t i = 0; i < count.value; i++) {
		struct object entry = object_find(entries, "hooks[#]", i);
		const struct symbol *function =
			target_symbolize(target, object_read(entry, "hook").value);
		const char *name = function->name ? function->name : function->text;
		struct nf_hook hook = { CALLS_CHAIN, object_read(entry, "priv").value,
					.reroutes = HAS_ANY(name, "mangle", "nf_route_table") };

		if (HAS_ANY(name, "apparmor_", "selinux_", "smack_", "_defrag", "_confirm",
			    "_helper", "accept_all", "ip_sabotage_in", "br_nf_", "nf_ct_bridge") ||
		    (starts_with(name, "ip_vs_") && is_idle_ipvs(target, net)))
			continue;
		if (HAS_ANY(name, "ipt_do_table", "ip6t_do_table", "iptable_", "ip6table_")) {
			hook.is_iptables = true;
			hook.address = table_of(target, net, name, hook.address);
		} else if (HAS_ANY(name, "_conntrack_in", "_conntrack_local")) {
			hook.kind = CALLS_CONNTRACK;
		} else if (starts_with(name, "nf_nat_ipv") && !in_nat) {
			struct object chains = entries;

			/* Its nf_nat_lookup_hook_priv begins with the list, so the module's types
			 * are not needed. */
			chains.address = hook.address;
			hook.kind = CALLS_NAT;
			add_entries(target, net, chains, true, &hook.nat_chains);
		} else if (!HAS_ANY(name, "nft_do_chain", "nf_route_table", "nft_nat_do_chain")) {
			hook.kind = CALLS_UNREAD;
			hook.what = scope_printf(target->scope, "the function %s", name);
		}
		*vec_push(target->scope, hooks) = hook;
	}
}

/* `entries` is a pointer to an nf_hook_entries. */
static const struct nf_hooks *hooks_at(struct snapshot *snapshot, uint64_t net,
				       struct object entries)
{
	struct scope *scope = snapshot->target->scope;
	struct nf_hooks *hooks = map_get(&snapshot->nf_hooks, entries.address);

	if (!hooks) {
		hooks = scope_new(scope, struct nf_hooks);
		map_put(scope, &snapshot->nf_hooks, entries.address, hooks);
		if (entries.type)
			add_entries(snapshot->target, net, entries, false, hooks);
	}
	return hooks;
}

const struct nf_hooks *nf_ip_hooks(struct snapshot *snapshot, uint64_t net, uint8_t version,
				   unsigned hook)
{
	static struct nf_hook in_lists = { CALLS_UNREAD,
					   .what = "the firewall of a kernel before 4.16" };
	static const struct nf_hooks unread = { &in_lists, 1, 1 };
	struct target *target = snapshot->target;
	struct object entries =
		object_find(object_at(target, NULL, "net", net),
			    version == 4 ? "nf.hooks_ipv4[#]" : "nf.hooks_ipv6[#]", hook);

	if (!entries.type &&
	    (target_symbol(target, version == 4 ? "ipt_do_table" : "ip6t_do_table").known ||
	     target_symbol(target, "nft_do_chain").known))
		return &unread;
	return hooks_at(snapshot, net, entries);
}

const struct nf_hooks *nf_device_hooks(struct snapshot *snapshot, const struct net_device *device,
				       bool ingress)
{
	struct object entries =
		object_get(object_at(snapshot->target, NULL, "net_device", device->address),
			   ingress ? "nf_hooks_ingress" : "nf_hooks_egress");

	return hooks_at(snapshot, device->net,
			object_get(entries, "num_hook_entries").type ? entries
								     : (struct object){ 0 });
}

bool nf_filters_bridges(struct snapshot *snapshot, uint64_t net)
{
	struct object hooks =
		object_get(object_at(snapshot->target, NULL, "net", net), "nf.hooks_bridge");

	for (uint64_t hook = 0; hook < NF_BR_NUMHOOKS && hooks.type; hook++)
		if (hooks_at(snapshot, net, object_element(hooks, hook))->count)
			return true;
	return !hooks.type && target_symbol(snapshot->target, "ebt_do_table").known;
}

const struct nf_chain *nf_hook_chain(struct snapshot *snapshot, const struct nf_hook *hook,
				     uint64_t net, uint8_t version, unsigned number)
{
	return hook->is_iptables ? xt_base_chain(snapshot, net, version, hook->address, number)
				 : nft_base_chain_at(snapshot, net, hook->address);
}
