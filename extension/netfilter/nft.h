// SPDX-License-Identifier: GPL-2.0-or-later
/* The chains and sets of nftables. Each is read once, when a packet first comes to it. */
#pragma once

#include "netfilter/rules.h"

/* Also finds the chains of iptables, once their table has been read. */
const struct nf_chain *nf_chain_at(struct snapshot *snapshot, uint64_t net, uint64_t address);
const struct nf_chain *nft_base_chain_at(struct snapshot *snapshot, uint64_t net, uint64_t address);
