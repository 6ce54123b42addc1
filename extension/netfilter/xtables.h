// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of iptables-legacy and ip6tables-legacy. Each is read once, as a whole. */
#pragma once

#include "netfilter/rules.h"

/* The chain with which a struct xt_table begins at a hook, NF_INET_LOCAL_IN and so on. */
const struct nf_chain *xt_base_chain(struct snapshot *snapshot, uint64_t net, uint8_t version,
				     uint64_t table, unsigned hook);
