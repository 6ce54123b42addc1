// SPDX-License-Identifier: GPL-2.0-or-later
/* Putting what iptables does into the expressions of nftables. */
#pragma once

#include "netfilter/rules.h"

struct xt_build {
	struct target *target;
	struct nf_rule *rule;
	/* Of the match or target at hand. */
	const char *name;
	uint64_t revision, data;
	bool is_ipv6;
};

/* `type` is "xt_match" or "xt_target". */
struct xt_build xt_begin(struct snapshot *snapshot, const char *type, uint64_t extension,
			 uint64_t data, struct nf_rule *rule);

/* Copies the data into the struct that the kernel's public header declares for it. */
bool xt_copy(const struct xt_build *build, void *info, size_t size);

struct nf_expr *xt_add(const struct xt_build *build, struct nf_expr expr);
void xt_load(const struct xt_build *build, enum nf_field field, uint16_t offset, uint8_t length,
	     uint8_t into);
/* register = (register & mask) ^ flipped */
void xt_mask(const struct xt_build *build, uint8_t in, uint32_t mask, uint32_t flipped);
/* Compares what was loaded into NF_DATA_REGISTER. `mask` may be NULL. `text` follows any "! ". */
void xt_compare(const struct xt_build *build, const void *mask, const void *first, const void *last,
		uint8_t length, bool inverted, const char *text);
/* (field & mask) == value, for a number of four bytes. */
void xt_test_bits(const struct xt_build *build, enum nf_field field, uint32_t mask, uint32_t value,
		  bool inverted, const char *text);

#define xt_text(build, ...) scope_printf((build)->target->scope, __VA_ARGS__)
