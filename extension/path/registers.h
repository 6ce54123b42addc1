// SPDX-License-Identifier: GPL-2.0-or-later
/* The registers of a rule, with the packet's fields as far as they are known. */
#pragma once

#include "netfilter/rules.h"
#include "path/walk.h"

struct registers {
	uint8_t bytes[NF_REGISTER_BYTES], known[NF_REGISTER_BYTES];
	/* For each word of which some bit is not known. */
	const char *why_unknown[NF_REGISTER_BYTES / 4];
};

/* Fills the rest of the last word with zeros. `known` is NULL if all bits are. */
void registers_store(struct registers *registers, size_t at, const void *bytes, const void *known,
		     size_t length, const char *why_unknown);

/* No if the field does not exist, which ends the rule. */
struct truth registers_load(struct registers *registers, struct walk *walk,
			    const struct nf_expr *load, const struct net_device *in,
			    const struct net_device *out);

/* Whether first <= value <= last. `last` may be NULL for no end. */
struct truth registers_compare(const struct registers *registers, size_t at, size_t length,
			       const uint8_t *first, const uint8_t *last, bool excludes_last);
