// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the kernel calls netfilter. */
#include <netinet/in.h>

#include <linux/netfilter.h>

#include "path/firewall.h"
#include "path/tracking.h"

#define IP_HOOK(function, stage, hook)                                                             \
	static void function(struct walk *walk)                                                    \
	{                                                                                          \
		firewall_run(walk, hook);                                                          \
	}                                                                                          \
	STEP(stage, function, STEERS)

IP_HOOK(at_output, AT_OUTPUT, NF_INET_LOCAL_OUT);
IP_HOOK(at_postrouting, AT_POSTROUTING, NF_INET_POST_ROUTING);
IP_HOOK(at_prerouting, AT_PREROUTING, NF_INET_PRE_ROUTING);
IP_HOOK(at_input, AT_INPUT, NF_INET_LOCAL_IN);

static void at_forward(struct walk *walk)
{
	if (walk->is_for_this_host)
		return;
	firewall_run(walk, NF_INET_FORWARD);
	if (!has_ended(walk))
		walk->next = AT_POSTROUTING;
}

STEP(AT_FORWARD, at_forward, STEERS);

static void at_ingress(struct walk *walk)
{
	firewall_run_on_device(walk, true);
}

static void at_egress(struct walk *walk)
{
	firewall_run_on_device(walk, false);
}

STEP(AT_NETFILTER_INGRESS, at_ingress, FILTERS);
STEP(AT_NETFILTER_EGRESS, at_egress, FILTERS);

/* Nothing here drops such a packet, but its answer goes to an address that nobody else routes. */
static void check_source_nat(struct walk *walk)
{
	if (walk->query->is_waiting && !walk->packet.is_local && same_text(walk->way, "out"))
		tracking_misses_nat(walk, true);
}

STEP(AT_XFRM_OUTPUT, check_source_nat, FILTERS);
