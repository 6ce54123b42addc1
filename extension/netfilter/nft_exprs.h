// SPDX-License-Identifier: GPL-2.0-or-later
/* The expressions of one rule of nftables. */
#pragma once

#include "netfilter/rules.h"

/* Returns false if they are damaged. One that is not modelled is added as unread, by its name. */
bool nft_exprs_read(struct snapshot *snapshot, uint64_t address, uint64_t length,
		    struct nf_rule *rule);
