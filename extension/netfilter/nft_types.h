// SPDX-License-Identifier: GPL-2.0-or-later
/* What the readers of nftables share. */
#pragma once

#include "netdev/tables.h"
#include "netfilter/rules.h"

struct object nft_object(struct target *target, const char *type, uint64_t address);

/* The bit that an object's genmask has set if it is not part of the ruleset that is in force. */
uint64_t nft_inactive_mask(struct target *target, uint64_t net);

/* Of a struct nft_data. */
struct nf_verdict nft_verdict_at(struct target *target, uint64_t address);
