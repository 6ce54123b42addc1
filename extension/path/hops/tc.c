// SPDX-License-Identifier: GPL-2.0-or-later
/* The filters of a clsact or ingress qdisc, and tcx's programs. */
#include <linux/if_ether.h>

#include "netdev/tc.h"
#include "path/walk.h"

/* Fewer could all have been meant to be dropped. */
#define MIN_ALL_DROPPED 10

static void classify(struct walk *walk, bool ingress)
{
	const struct net_device *device = walk->device;
	struct tc_hook hook = tc_hook_read(walk->snapshot, device, ingress);
	const char *where = words(walk, "%s %s", device->name, ingress ? "ingress" : "egress");
	uint16_t ethertype = walk->target.vlan.known	 ? ETH_P_8021Q
			     : walk->packet.version == 6 ? ETH_P_IPV6
			     : follows_arp(walk)	 ? ETH_P_ARP
							 : ETH_P_IP;
	const char *counts =
		words(walk, "its qdisc has dropped %s of %s packets",
		      format_number(hook.drops).text, format_number(hook.packets).text);

	if (hook.damaged) {
		hop_may_divert(walk, "tc", device, "%s: its filters are damaged", where);
		return;
	}
	vec_each(filter, &hook.filters) {
		const char *text =
			words(walk, "%s, pref %u %s", where, filter->priority, filter->kind);

		if ((filter->ethertype != ETH_P_ALL && filter->ethertype != ethertype) ||
		    filter->effect == TC_CONTINUES)
			continue;
		if (filter->effect == TC_DROPS)
			hop_stops(walk, "tc", device, "%s action drop; %s", text, counts);
		else if (filter->effect == TC_ACCEPTS)
			hop_passes(walk, "tc", device, "%s lets it pass", text);
		else if (hook.drops.value >= MIN_ALL_DROPPED &&
			 hook.drops.value == hook.packets.value &&
			 !tc_hook_read(walk->snapshot, device, !ingress).filters.count)
			hop_stops(walk, "tc", device, "%s%s%s: %s", text, filter->detail ? " " : "",
				  filter->detail ? filter->detail : "", counts);
		else
			hop_may_divert(walk, "tc", device, "%s%s%s is not evaluated; %s", text,
				       filter->detail ? " " : "",
				       filter->detail ? filter->detail : "", counts);
		return;
	}
	if (hook.filters.count)
		hop_passes(walk, "tc", device, "%s: no filter takes it", where);
}

static void classify_egress(struct walk *walk)
{
	classify(walk, false);
}

static void classify_ingress(struct walk *walk)
{
	classify(walk, true);
}

STEP(AT_TC_EGRESS, classify_egress, FILTERS);
STEP(AT_TC_INGRESS, classify_ingress, FILTERS);
