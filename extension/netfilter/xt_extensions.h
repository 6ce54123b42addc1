// SPDX-License-Identifier: GPL-2.0-or-later
/* The matches and targets of iptables, which iptables-nft uses too. */
#pragma once

#include "netfilter/rules.h"

/* Each appends to the rule. `extension` is the struct xt_match or xt_target, and `data` its own. */
void xt_match_read(struct snapshot *snapshot, uint64_t extension, uint64_t data,
		   struct nf_rule *rule);
void xt_target_read(struct snapshot *snapshot, uint64_t extension, uint64_t data,
		    struct nf_rule *rule);
