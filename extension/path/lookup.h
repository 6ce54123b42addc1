// SPDX-License-Identifier: GPL-2.0-or-later
/* A lookup in the FIB, through the policy rules. */
#pragma once

#include "path/walk.h"

struct route_question {
	uint64_t net;
	struct packet packet;
	/* The packet has no source yet, as at connect(). Otherwise none means an unknown one. */
	bool lacks_source;
	/* NULL for a packet of the host's own. */
	const struct net_device *in;
	int32_t bound_to;
};

struct route_answer {
	enum {
		ROUTE_FOUND,
		ROUTE_MISSING,
		ROUTE_REFUSES,
		RULE_REFUSES,
		ROUTE_UNDECIDED,
		RULE_UNDECIDED
	} result;
	/* The rule that decided, or NULL; and whether the namespace has any of its own. */
	const struct policy_rule *rule;
	bool has_own_rules;
	/* Its hops are only those that may be taken. */
	struct route route;
	const char *why_undecided;
};

struct route_answer route_lookup(struct walk *walk, struct route_question question);

/* RTN_LOCAL and so on, as the firewall asks for it: by the local table alone. */
struct maybe address_type(struct walk *walk, const struct ip_address *address);
/* The lookup of the packet's source, as rp_filter makes it. */
struct route_answer reverse_lookup(struct walk *walk, const struct net_device *from,
				   struct known_bits mark);
bool route_uses(const struct route *route, const struct net_device *device);
/* The source that the kernel gives a packet to that address by that device; none if it has none. */
struct ip_address choose_source(const struct walk *walk, const struct net_device *device,
				const struct ip_address *towards, uint8_t version);
