// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/hooks.h"

#include "netdev/tables.h"
#include "util/text.h"

static void add_hook(struct snapshot *snapshot, bool is_there, enum hook_kind kind, uint64_t net,
		     const struct net_device *device)
{
	if (is_there)
		*vec_push(snapshot->target->scope, &snapshot->hooks.all) =
			(struct hook){ kind, net, device };
}

/* Before 4.16 the hooks are in lists, which are not read. The loaded modules tell of rules. */
static bool has_unread_firewall(struct target *target)
{
	return !object_get(object_at(target, NULL, "net", 0), "nf.hooks_ipv4").type &&
	       (target_symbol(target, "ipt_do_table").known ||
		target_symbol(target, "ip6t_do_table").known ||
		target_symbol(target, "nft_do_chain").known);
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
		 is_classful || field_pointer(target, address, DEV_TC_INGRESS) ||
			 field_pointer(target, address, DEV_TC_EGRESS),
		 HOOK_TC, device->net, device);
	add_hook(snapshot, device->has_xdp, HOOK_XDP, device->net, device);
	add_hook(snapshot, same_text(device->driver, "openvswitch"), HOOK_OVS, device->net, device);
}

void hooks_read(struct snapshot *snapshot)
{
	if (!table_begin(&snapshot->hooks.table))
		return;
	add_hook(snapshot, has_unread_firewall(snapshot->target), HOOK_NETFILTER, 0, NULL);
	vec_each(device, &snapshot->devices->all)
		if (device->up.value)
			read_device(snapshot, device);
}
