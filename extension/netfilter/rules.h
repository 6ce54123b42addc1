// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The rules of nftables and of iptables, in one form: that of nftables, whose expressions load a
 * packet's fields into registers and compare them. Values keep the dump's byte order.
 */
#pragma once

#include "netdev/snapshot.h"

#define NF_REGISTER_BYTES 80
#define NF_VALUE_BYTES 16
/* The first register that holds data. */
#define NF_DATA_REGISTER 16

enum nf_field {
	LOAD_UNREAD,
	/* These three have an offset. */
	LOAD_LINK_HEADER,
	LOAD_NETWORK_HEADER,
	LOAD_TRANSPORT_HEADER,
	LOAD_ETHERTYPE,
	LOAD_NFPROTO,
	LOAD_L4PROTO,
	LOAD_PKTTYPE,
	LOAD_MARK,
	LOAD_SKUID,
	LOAD_IIF,
	LOAD_OIF,
	LOAD_IIFNAME,
	LOAD_OIFNAME,
	/* iptables has its own bits for the state, with SNAT and DNAT among them. */
	LOAD_CT_STATE,
	LOAD_XT_STATE,
	LOAD_CT_STATUS,
	LOAD_CT_MARK,
	LOAD_CT_DIRECTION,
	/* RTN_LOCAL and so on, and the bit of that number as iptables has it. */
	LOAD_SADDR_TYPE,
	LOAD_DADDR_TYPE,
	LOAD_SADDR_TYPE_BIT,
	LOAD_DADDR_TYPE_BIT,
	/* 1 if the route back to the source leaves by the device that the packet came in by. */
	LOAD_REVERSE_PATH
};

struct nf_verdict {
	enum nf_verdict_kind {
		RULE_NONE,
		RULE_BREAK,
		RULE_ACCEPT,
		RULE_DROP,
		RULE_QUEUE,
		RULE_JUMP,
		RULE_GOTO,
		RULE_RETURN,
		/* What happens is not modelled, and the packet may go anywhere. */
		RULE_UNREAD
	} kind;
	uint64_t chain;
	uint16_t first_queue, queue_count;
	bool bypasses;
};

struct nf_element {
	/* The same for one that is no interval. */
	const uint8_t *first, *last;
	/* An interval of a plain key ends before `last`, and has no end if that is NULL. */
	bool excludes_last;
	const uint8_t *data;
	struct nf_verdict verdict;
};

struct nf_set {
	const char *name; /* NULL for one that is written in its rule */
	/* Why a lookup cannot be decided, and why one that finds nothing cannot. */
	const char *problem, *problem_if_missing;
	uint8_t key_length, data_length;
	/* Of a concatenation with intervals, whose parts are each compared by themselves. */
	uint8_t part_lengths[16];
	bool is_map, has_verdicts;
	VEC(struct nf_element) elements;
};

struct nf_expr {
	enum nf_op {
		OP_NO_EFFECT,
		OP_LOAD,
		OP_IMMEDIATE,
		OP_BITWISE, /* (source & first) ^ second */
		OP_XOR,	    /* destination ^= source */
		OP_COMPARE, /* first <= source <= second */
		OP_LOOKUP,
		OP_COUNTER,
		OP_SET_MARK,
		OP_SET_CT_MARK,
		OP_NOTRACK,
		OP_NAT,
		OP_VERDICT,
		/* It may or may not match, and does nothing else. */
		OP_UNREAD_TEST
	} op;
	enum nf_field field;
	/* Offsets into the registers. For OP_NAT those of the address and the port, or 0. */
	uint8_t source, destination;
	uint8_t length;
	uint16_t offset;
	bool inverted;
	uint8_t first[NF_VALUE_BYTES], second[NF_VALUE_BYTES];
	enum nf_nat {
		NAT_SOURCE,
		NAT_DESTINATION,
		NAT_MASQUERADE,
		NAT_REDIRECT
	} nat;
	/* The kernel picks the port from a range or at random, or the address from a range. */
	bool picks_port, picks_address;
	struct nf_verdict verdict;
	/* Of an nft_set; or of a per-CPU count of packets. */
	uint64_t address;
	/* A list of ports of iptables. */
	const struct nf_set *own_set;
	/* Its words, where its operands do not give them; "" for one that another speaks for. */
	const char *text;
};

struct nf_rule {
	VEC(struct nf_expr) exprs;
	/* Of iptables on a machine with one CPU, where no OP_COUNTER has it. */
	struct maybe packets;
};

struct nf_chain {
	/* "inet filter", or "iptables filter"; and "input". */
	const char *table, *name;
	/* Why it cannot be evaluated, or NULL. */
	const char *problem;
	uint64_t net;
	VEC(struct nf_rule) rules;
	/* Of a base chain. */
	enum nf_verdict_kind policy;
	struct maybe policy_packets;
};

static inline struct nf_expr *nf_add(struct scope *scope, struct nf_rule *rule, struct nf_expr expr)
{
	struct nf_expr *added = vec_push(scope, &rule->exprs);

	*added = expr;
	return added;
}

static inline void nf_store(const struct target *target, void *bytes, uint32_t value)
{
	value = target->swap ? __builtin_bswap32(value) : value;
	memcpy(bytes, &value, sizeof(value));
}
