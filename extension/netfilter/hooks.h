// SPDX-License-Identifier: GPL-2.0-or-later
/* The functions that netfilter calls at one of its hooks, in their order. */
#pragma once

#include "netfilter/rules.h"

struct nf_hooks {
	struct nf_hook *items;
	size_t count, capacity;
};

struct nf_hook {
	enum {
		CALLS_CHAIN,
		CALLS_CONNTRACK,
		CALLS_NAT,
		CALLS_UNREAD
	} kind;
	/* A chain of nftables or a table of iptables, of which hook_chain() reads the rules. */
	uint64_t address;
	bool is_iptables;
	/* A packet whose mark it has changed is routed again. */
	bool reroutes;
	/* What NAT runs for the first packet of a connection. */
	struct nf_hooks nat_chains;
	/* Of CALLS_UNREAD, as a phrase. */
	const char *what;
};

/* `hook` is NF_INET_LOCAL_IN and so on. Those that let every whole packet pass are left out. */
const struct nf_hooks *nf_ip_hooks(struct snapshot *snapshot, uint64_t net, uint8_t version,
				   unsigned hook);
const struct nf_hooks *nf_device_hooks(struct snapshot *snapshot, const struct net_device *device,
				       bool ingress);
/* Whether nftables or ebtables has chains for the frames of this namespace's bridges. */
bool nf_filters_bridges(struct snapshot *snapshot, uint64_t net);

const struct nf_chain *nf_hook_chain(struct snapshot *snapshot, const struct nf_hook *hook,
				     uint64_t net, uint8_t version, unsigned number);
