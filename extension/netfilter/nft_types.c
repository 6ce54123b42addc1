// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/nft_types.h"

#include <netinet/in.h>

#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>

struct object nft_object(struct target *target, const char *type, uint64_t address)
{
	return module_object(target, "nf_tables", "nft_do_chain", type, address);
}

uint64_t nft_inactive_mask(struct target *target, uint64_t net)
{
	return UINT64_C(1)
	       << (object_read(object_at(target, NULL, "net", net), "nft.gencursor").value & 1);
}

struct nf_verdict nft_verdict_at(struct target *target, uint64_t address)
{
	struct object verdict = nft_object(target, "nft_verdict", address);
	struct maybe code = object_read(verdict, "code");
	uint64_t chain = object_read(verdict, "chain").value;

	switch (code.known ? (int32_t)code.value : NF_STOLEN) {
	case NF_ACCEPT:
		return (struct nf_verdict){ .kind = RULE_ACCEPT };
	case NF_DROP:
		return (struct nf_verdict){ .kind = RULE_DROP };
	case NFT_CONTINUE:
		return (struct nf_verdict){ .kind = RULE_NONE };
	case NFT_BREAK:
		return (struct nf_verdict){ .kind = RULE_BREAK };
	case NFT_RETURN:
		return (struct nf_verdict){ .kind = RULE_RETURN };
	case NFT_JUMP:
		return (struct nf_verdict){ RULE_JUMP, .chain = chain };
	case NFT_GOTO:
		return (struct nf_verdict){ RULE_GOTO, .chain = chain };
	default:
		return (struct nf_verdict){ .kind = RULE_UNREAD };
	}
}
