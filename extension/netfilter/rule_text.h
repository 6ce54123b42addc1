// SPDX-License-Identifier: GPL-2.0-or-later
/* A rule in the words of `nft list ruleset` or `iptables -S`. */
#pragma once

#include "netfilter/rules.h"

/*
 * "inet fw, chain out, rule 2: ip daddr 10.1.0.5 drop; 8 packets", or the policy if `rule` is NULL.
 * A header's bytes get their names from the IP version and the protocol of the packet at hand.
 */
const char *format_rule(struct snapshot *snapshot, const struct nf_chain *chain,
			const struct nf_rule *rule, uint8_t version);
