// SPDX-License-Identifier: GPL-2.0-or-later
/* The sets and maps of nftables. Each is read once, when a packet is first looked up in it. */
#pragma once

#include "netfilter/rules.h"

const struct nf_set *nft_set_at(struct snapshot *snapshot, uint64_t net, uint64_t address);
