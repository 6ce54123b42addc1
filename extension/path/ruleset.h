// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs a base chain on the packet. Where a rule may or may not match, both ways are taken, so the
 * outcome is every verdict that the packet can get.
 */
#pragma once

#include "netfilter/rules.h"
#include "path/walk.h"

/* `rule` is NULL for the chain's policy, and for a chain that cannot be read. */
struct ruling {
	const struct nf_chain *chain;
	const struct nf_rule *rule;
};

struct translation {
	enum nf_nat kind;
	/* None and 0 where the rule gives none. */
	struct ip_address address;
	uint16_t port;
	bool is_unknown, picks_port;
};

struct outcome {
	/* A bit for each of RULE_ACCEPT, RULE_DROP, RULE_QUEUE and RULE_UNREAD, and who gave it
	 * last. */
	unsigned verdicts;
	struct ruling by[RULE_UNREAD + 1];
	struct nf_verdict queue;
	const char *why_unread;
	/* The first rule with a verdict whose match could not be decided. */
	struct ruling undecided;
	const char *why_undecided;
	/* NAT counts as RULE_ACCEPT too. */
	VEC(struct translation) translations;
	bool may_not_translate;
};

/* It sets the marks of the packet and of its entry. */
struct outcome ruleset_run(struct walk *walk, const struct nf_chain *chain,
			   const struct net_device *in, const struct net_device *out);
