// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/hooks.h"

#include "netdev/tables.h"
#include "util/text.h"

#define MAX_HOOK_ENTRIES 1024
/* In, out and forward. The policies after these belong to single sockets. */
#define XFRM_POLICY_MAX 3

static void add_hook(struct snapshot *snapshot, bool is_there, enum hook_kind kind, uint64_t net,
		     const struct net_device *device)
{
	if (is_there)
		*vec_push(snapshot->target->scope, &snapshot->hooks.all) =
			(struct hook){ kind, net, device };
}

/* Security modules and connection tracking hook into every namespace, and hold no rules. */
static bool holds_rules(struct target *target, struct object entries)
{
	static const char *const without_rules[] = { "apparmor_", "selinux_", "smack_",
						     "conntrack", "defrag",   "confirm" };
	uint64_t count = min_u64(object_read(entries, "num_hook_entries").value, MAX_HOOK_ENTRIES);

	for (uint64_t i = 0; i < count; i++) {
		const char *name =
			target_symbolize(
				target,
				object_number(object_find(entries, "hooks[#].hook", i)).value)
				->name;
		bool is_harmless = false;

		for (size_t j = 0; name && j < COUNT_OF(without_rules); j++)
			is_harmless |= strstr(name, without_rules[j]) != NULL;
		if (!is_harmless)
			return true;
	}
	return false;
}

static bool has_firewall(struct target *target, struct object net)
{
	static const char *const families[] = { "nf.hooks_ipv4", "nf.hooks_ipv6", "nf.hooks_arp",
						"nf.hooks_bridge" };

	/* Older kernels keep lists instead, and there the loaded modules must tell. */
	if (!object_get(net, families[0]).type)
		return target_symbol(target, "ipt_do_table").known ||
		       target_symbol(target, "ip6t_do_table").known ||
		       target_symbol(target, "nft_do_chain").known;
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		struct object points = object_get(net, families[i]);

		for (uint64_t point = 0; point < object_count(points); point++)
			if (holds_rules(target, object_element(points, point)))
				return true;
	}
	return false;
}

static void read_namespace(struct snapshot *snapshot, struct object net)
{
	uint64_t policies = 0;

	for (uint64_t direction = 0; direction < XFRM_POLICY_MAX; direction++)
		policies +=
			object_number(object_find(net, "xfrm.policy_count[#]", direction)).value;
	add_hook(snapshot, has_firewall(snapshot->target, net), HOOK_NETFILTER, net.address, NULL);
	add_hook(snapshot,
		 object_read(net, "ipv4.fib_has_custom_rules").value ||
			 object_read(net, "ipv6.fib6_has_custom_rules").value,
		 HOOK_FIB_RULES, net.address, NULL);
	add_hook(snapshot, policies, HOOK_XFRM, net.address, NULL);
}

static void read_device(struct snapshot *snapshot, const struct net_device *device)
{
	struct target *target = snapshot->target;
	uint64_t address = device->address;
	bool is_classful = false;

	vec_each(queue, &device->queues)
		is_classful |=
			text_in_list(queue->qdisc.kind, "htb hfsc prio drr ets qfq multiq cbq");
	add_hook(snapshot,
		 field_pointer(target, address, DEV_NF_INGRESS) ||
			 field_pointer(target, address, DEV_NF_EGRESS),
		 HOOK_NETFILTER, device->net, device);
	add_hook(snapshot,
		 is_classful || field_pointer(target, address, DEV_TC_INGRESS) ||
			 field_pointer(target, address, DEV_TC_EGRESS),
		 HOOK_TC, device->net, device);
	add_hook(snapshot, device->has_xdp, HOOK_XDP, device->net, device);
	add_hook(snapshot, same_text(device->driver, "openvswitch"), HOOK_OVS, device->net, device);
}

void hooks_read(struct snapshot *snapshot)
{
	struct target *target = snapshot->target;

	if (!table_begin(&snapshot->hooks.table))
		return;

	struct object net = object_at(target, NULL, "net", 0);

	if (!net.type)
		table_lacks_types(target, &snapshot->hooks.table, NULL);
	vec_each(address, &snapshot->devices->namespaces) {
		net.address = *address;
		if (net.type && !target_cancelled(target))
			read_namespace(snapshot, net);
	}
	vec_each(device, &snapshot->devices->all)
		if (device->up.value)
			read_device(snapshot, device);
}
