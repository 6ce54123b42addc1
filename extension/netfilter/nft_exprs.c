// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/nft_exprs.h"

#include <netinet/in.h>

#include <linux/netfilter/nf_nat.h>
#include <linux/netfilter/nf_tables.h>

#include "netfilter/nft_types.h"
#include "netfilter/xt_extensions.h"
#include "util/text.h"

/* `private` has its address set for the expression at hand. */
struct decoding {
	struct snapshot *snapshot;
	const struct expr_kind *kind;
	struct object private;
	struct nf_rule *rule;
};

typedef struct nf_expr decoder(struct decoding *decoding);

/* What all expressions with one nft_expr_ops share. */
struct expr_kind {
	const char *name, *eval, *missing_types;
	uint64_t size, data_offset, extension;
	struct object private;
	decoder *decode;
};

static uint64_t number(const struct decoding *decoding, const char *member)
{
	return object_read(decoding->private, member).value;
}

/* The kernel counts its registers in words of four bytes. */
static uint8_t register_of(const struct decoding *decoding, const char *member)
{
	return (uint8_t)min_u64(4 * number(decoding, member), UINT8_MAX);
}

static void copy_value(const struct decoding *decoding, const char *member, uint8_t *value,
		       size_t length)
{
	target_read(decoding->private.target, object_get(decoding->private, member).address, value,
		    min_u64(length, NF_VALUE_BYTES));
}

static struct nf_expr unread(const char *text)
{
	return (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_UNREAD, .text = text };
}

static struct nf_expr unread_load(const struct decoding *decoding, const char *text)
{
	return (struct nf_expr){ OP_LOAD, .destination = register_of(decoding, "dreg"),
				 .length = (uint8_t)max_u64(number(decoding, "len"), 4),
				 .text = text };
}

static struct nf_expr decode_payload(struct decoding *decoding)
{
	uint64_t base = number(decoding, "base");

	if (base > NFT_PAYLOAD_TRANSPORT_HEADER)
		return unread_load(decoding, "inner payload");
	return (struct nf_expr){ OP_LOAD, LOAD_LINK_HEADER + base,
				 .destination = register_of(decoding, "dreg"),
				 .length = (uint8_t)number(decoding, "len"),
				 .offset = (uint16_t)number(decoding, "offset") };
}

struct key_row {
	uint64_t key;
	enum nf_field field;
	uint8_t length;
};

static struct nf_expr load_by_key(const struct decoding *decoding, const struct key_row *rows,
				  size_t count)
{
	uint64_t key = number(decoding, "key");

	for (size_t i = 0; i < count; i++)
		if (rows[i].key == key)
			return (struct nf_expr){ OP_LOAD, rows[i].field,
						 .destination = register_of(decoding, "dreg"),
						 .length = rows[i].length };

	struct nf_expr load =
		unread_load(decoding, scope_printf(decoding->private.target->scope,
						   "%s key %" PRIu64, decoding->kind->name, key));

	/* An older kernel does not keep the length. */
	load.length = number(decoding, "len")
			      ? load.length
			      : (uint8_t)min_u64(NF_VALUE_BYTES,
						 elapsed(load.destination, NF_REGISTER_BYTES));
	return load;
}

static struct nf_expr decode_meta(struct decoding *decoding)
{
	static const struct key_row rows[] = {
		{ NFT_META_PROTOCOL, LOAD_ETHERTYPE, 2 },
		{ NFT_META_NFPROTO, LOAD_NFPROTO, 1 },
		{ NFT_META_L4PROTO, LOAD_L4PROTO, 1 },
		{ NFT_META_PKTTYPE, LOAD_PKTTYPE, 1 },
		{ NFT_META_MARK, LOAD_MARK, 4 },
		{ NFT_META_SKUID, LOAD_SKUID, 4 },
		{ NFT_META_IIF, LOAD_IIF, 4 },
		{ NFT_META_OIF, LOAD_OIF, 4 },
		{ NFT_META_IIFNAME, LOAD_IIFNAME, 16 },
		{ NFT_META_OIFNAME, LOAD_OIFNAME, 16 },
	};
	uint64_t key = number(decoding, "key");

	if (strstr(decoding->kind->eval, "_get_"))
		return load_by_key(decoding, rows, COUNT_OF(rows));
	if (key == NFT_META_MARK)
		return (struct nf_expr){ OP_SET_MARK, .source = register_of(decoding, "sreg"),
					 .length = 4 };
	return key == NFT_META_PKTTYPE ? unread("meta pkttype set")
				       : (struct nf_expr){ .text = "meta set" };
}

static struct nf_expr decode_ct(struct decoding *decoding)
{
	static const struct key_row rows[] = {
		{ NFT_CT_STATE, LOAD_CT_STATE, 4 },
		{ NFT_CT_STATUS, LOAD_CT_STATUS, 4 },
		{ NFT_CT_MARK, LOAD_CT_MARK, 4 },
		{ NFT_CT_DIRECTION, LOAD_CT_DIRECTION, 1 },
	};

	if (strstr(decoding->kind->eval, "_get_"))
		return load_by_key(decoding, rows, COUNT_OF(rows));
	if (number(decoding, "key") == NFT_CT_MARK)
		return (struct nf_expr){ OP_SET_CT_MARK, .source = register_of(decoding, "sreg"),
					 .length = 4 };
	return strstr(decoding->kind->eval, "zone") ? unread("ct zone set")
						    : (struct nf_expr){ .text = "ct set" };
}

static struct nf_expr decode_fib(struct decoding *decoding)
{
	enum {
		OIF = 1,
		ADDRESS_TYPE = 3
	};
	enum {
		SADDR = 1,
		DADDR = 2,
		MARK = 4,
		IIF = 8,
		PRESENT = 32
	};
	uint64_t result = number(decoding, "result"), flags = number(decoding, "flags");
	struct nf_expr load = { OP_LOAD, .destination = register_of(decoding, "dreg"),
				.length = 4 };

	if (result == ADDRESS_TYPE && (flags == SADDR || flags == DADDR))
		load.field = flags == SADDR ? LOAD_SADDR_TYPE : LOAD_DADDR_TYPE;
	else if (result == OIF && (flags & ~(uint64_t)MARK) == (SADDR | IIF | PRESENT))
		load.field = LOAD_REVERSE_PATH;
	else
		load.text = "fib";
	return load;
}

static struct nf_expr decode_immediate(struct decoding *decoding)
{
	struct nf_expr expr = { OP_IMMEDIATE, .destination = register_of(decoding, "dreg"),
				.length = (uint8_t)number(decoding, "dlen") };

	if (!expr.destination)
		return (struct nf_expr){ OP_VERDICT,
					 .verdict = nft_verdict_at(
						 decoding->private.target,
						 object_get(decoding->private, "data").address) };
	copy_value(decoding, "data", expr.first, expr.length);
	return expr;
}

static struct nf_expr decode_cmp(struct decoding *decoding)
{
	bool is_fast = !object_get(decoding->private, "op").type;
	uint64_t op = !is_fast			? number(decoding, "op")
		      : number(decoding, "inv") ? NFT_CMP_NEQ
						: NFT_CMP_EQ;
	/* The form for one word has its length in bits. */
	bool in_bits = is_fast && object_read(decoding->private, "data").known;
	struct nf_expr expr = { OP_COMPARE, .source = register_of(decoding, "sreg"),
				.length = (uint8_t)(number(decoding, "len") / (in_bits ? 8 : 1)),
				.inverted =
					op == NFT_CMP_NEQ || op == NFT_CMP_LT || op == NFT_CMP_GT };

	memset(expr.second, UINT8_MAX, sizeof(expr.second));
	if (op != NFT_CMP_LTE && op != NFT_CMP_GT)
		copy_value(decoding, "data", expr.first, expr.length);
	if (op != NFT_CMP_GTE && op != NFT_CMP_LT)
		copy_value(decoding, "data", expr.second, expr.length);
	return expr;
}

static struct nf_expr decode_range(struct decoding *decoding)
{
	struct nf_expr expr = { OP_COMPARE, .source = register_of(decoding, "sreg"),
				.length = (uint8_t)number(decoding, "len"),
				.inverted = number(decoding, "op") };

	copy_value(decoding, "data_from", expr.first, expr.length);
	copy_value(decoding, "data_to", expr.second, expr.length);
	return expr;
}

static struct nf_expr decode_bitwise(struct decoding *decoding)
{
	struct nf_expr expr = { OP_BITWISE, .source = register_of(decoding, "sreg"),
				.destination = register_of(decoding, "dreg"),
				.length = object_get(decoding->private, "len").type
						  ? (uint8_t)number(decoding, "len")
						  : 4 };

	if (number(decoding, "op"))
		return unread_load(decoding, "a shift");
	copy_value(decoding, "mask", expr.first, expr.length);
	copy_value(decoding, "xor", expr.second, expr.length);
	return expr;
}

static struct nf_expr decode_lookup(struct decoding *decoding)
{
	return (struct nf_expr){ OP_LOOKUP, .source = register_of(decoding, "sreg"),
				 .destination = register_of(decoding, "dreg"),
				 .inverted = number(decoding, "invert"),
				 .address = number(decoding, "set") };
}

static struct nf_expr decode_counter(struct decoding *decoding)
{
	return (struct nf_expr){ OP_COUNTER,
				 .address =
					 object_get(decoding->private, "counter.packets").address };
}

static struct nf_expr decode_nat(struct decoding *decoding)
{
	const char *name = decoding->kind->name;
	uint64_t flags = number(decoding, "flags");

	if (flags & ~(uint64_t)(NF_NAT_RANGE_MAP_IPS | NF_NAT_RANGE_PROTO_SPECIFIED |
				NF_NAT_RANGE_PROTO_RANDOM_ALL | NF_NAT_RANGE_PERSISTENT))
		return unread("nat with these flags");
	return (struct nf_expr){
		OP_NAT,
		.nat = same_text(name, "masq")	  ? NAT_MASQUERADE
		       : same_text(name, "redir") ? NAT_REDIRECT
		       : number(decoding, "type") ? NAT_DESTINATION
						  : NAT_SOURCE,
		.source = register_of(decoding, "sreg_addr_min"),
		.destination = register_of(decoding, "sreg_proto_min"),
		.length = number(decoding, "family") == FAMILY_IPV6 ? 16 : 4,
		.picks_address =
			number(decoding, "sreg_addr_min") != number(decoding, "sreg_addr_max"),
		.picks_port =
			number(decoding, "sreg_proto_min") != number(decoding, "sreg_proto_max") ||
			(flags & NF_NAT_RANGE_PROTO_RANDOM_ALL),
	};
}

static struct nf_expr decode_queue(struct decoding *decoding)
{
	if (number(decoding, "sreg_qnum"))
		return unread("queue to a computed number");
	return (struct nf_expr){
		OP_VERDICT,
		.verdict = { RULE_QUEUE, .first_queue = (uint16_t)number(decoding, "queuenum"),
			     .queue_count = (uint16_t)number(decoding, "queues_total"),
			     .bypasses = number(decoding, "flags") & NFT_QUEUE_FLAG_BYPASS }
	};
}

/* iptables-nft wraps a match or a target. A large match's data lies behind a pointer. */
static struct nf_expr decode_compat(struct decoding *decoding)
{
	struct target *target = decoding->snapshot->target;
	uint64_t data = decoding->private.address;

	if (same_text(decoding->kind->name, "target"))
		xt_target_read(decoding->snapshot, decoding->kind->extension, data, decoding->rule);
	else
		xt_match_read(decoding->snapshot, decoding->kind->extension,
			      strstr(decoding->kind->eval, "large")
				      ? target_word(target, data).value
				      : data,
			      decoding->rule);
	return (struct nf_expr){ .text = "" };
}

/* These need no types. */
static struct nf_expr decode_by_name(struct decoding *decoding)
{
	const char *name = decoding->kind->name;

	if (decoding->kind->missing_types)
		return unread(scope_printf(decoding->snapshot->target->scope, "%s (%s)", name,
					   decoding->kind->missing_types));
	if (same_text(name, "reject"))
		return (struct nf_expr){ OP_VERDICT, .verdict.kind = RULE_DROP, .text = name };
	if (same_text(name, "notrack"))
		return (struct nf_expr){ OP_NOTRACK, .text = name };
	if (text_in_list(name, "log dup last counter") ||
	    strstr(decoding->kind->eval, "exthdr_set"))
		return (struct nf_expr){ .text = name };
	if (text_in_list(name, "limit quota connlimit dynset"))
		return (struct nf_expr){ OP_UNREAD_TEST, .text = name };
	return unread(name);
}

static struct nf_expr decode_other_load(struct decoding *decoding)
{
	struct nf_expr load = unread_load(decoding, decoding->kind->name);

	/* rt and socket do not say how much they load. */
	if (!number(decoding, "len") && !text_in_list(decoding->kind->name, "numgen hash"))
		load.length = (uint8_t)min_u64(NF_VALUE_BYTES,
					       elapsed(load.destination, NF_REGISTER_BYTES));
	return load;
}

/* The first row whose name and `eval` fit. The kernel's loop inlines those with no function. */
static const struct decoder_row {
	const char *name, *eval, *type;
	decoder *decode;
} decoders[] = {
	{ "payload", "nft_payload_eval", "nft_payload", decode_payload },
	{ "meta", "", "nft_meta", decode_meta },
	{ "ct", "", "nft_ct", decode_ct },
	{ "fib", "", "nft_fib", decode_fib },
	{ "immediate", "", "nft_immediate_expr", decode_immediate },
	{ "cmp", "nft_cmp_eval", "nft_cmp_expr", decode_cmp },
	{ "cmp", "cmp16", "nft_cmp16_fast_expr", decode_cmp },
	{ "cmp", "fast", "nft_cmp_fast_expr", decode_cmp },
	{ "range", "", "nft_range_expr", decode_range },
	{ "bitwise", "fast", "nft_bitwise_fast_expr", decode_bitwise },
	{ "bitwise", "", "nft_bitwise", decode_bitwise },
	{ "lookup", "", "nft_lookup", decode_lookup },
	{ "counter", "", "nft_counter_percpu_priv", decode_counter },
	{ "nat", "", "nft_nat", decode_nat },
	{ "masq", "", "nft_masq", decode_nat },
	{ "redir", "", "nft_redir", decode_nat },
	{ "queue", "", "nft_queue", decode_queue },
	{ "match", "", NULL, decode_compat },
	{ "target", "", NULL, decode_compat },
	{ "numgen", "random", "nft_ng_random", decode_other_load },
	{ "numgen", "inc", "nft_ng_inc", decode_other_load },
	{ "exthdr", "_eval", "nft_exthdr", decode_other_load },
	{ "byteorder", "", "nft_byteorder", decode_other_load },
	{ "rt", "", "nft_rt", decode_other_load },
	{ "socket", "", "nft_socket", decode_other_load },
};

static void find_decoder(struct target *target, struct object ops, struct expr_kind *kind)
{
	const char *owner = object_text(object_get(ops, "type.owner.name"));
	const char *module = owner ? owner : "nf_tables";

	kind->decode = decode_by_name;
	for (const struct decoder_row *row = decoders; row < decoders + COUNT_OF(decoders); row++) {
		if (!same_text(row->name, kind->name) || !strstr(kind->eval, row->eval) ||
		    strstr(kind->eval, "exthdr_set") || strstr(kind->eval, "strip"))
			continue;
		if (row->type)
			kind->private = object_at(
				target,
				&(struct type_home){ module, NULL, object_read(ops, "init").value },
				row->type, 0);
		if (kind->private.type || !row->type)
			kind->decode = row->decode;
		else if (row->decode != decode_counter)
			kind->missing_types = format_missing_types(target->scope, module);
		return;
	}
}

static const struct expr_kind *kind_of(struct snapshot *snapshot, uint64_t address)
{
	struct target *target = snapshot->target;
	struct expr_kind *kind = map_get(&snapshot->expr_kinds, address);

	if (kind)
		return kind;

	struct object ops = nft_object(target, "nft_expr_ops", address);
	uint64_t eval = object_read(ops, "eval").value;

	kind = scope_new(target->scope, struct expr_kind);
	*kind = (struct expr_kind){
		.name = object_text(object_get(ops, "type.name")),
		.eval = target_symbolize(target, eval ? eval : object_read(ops, "init").value)
				->name,
		.size = object_read(ops, "size").value,
		.data_offset = object_offset(nft_object(target, "nft_expr", 0), "data").value,
		.extension = object_read(ops, "data").value,
		.private.target = target
	};
	if (!kind->name || !kind->eval || !kind->data_offset || kind->size < kind->data_offset)
		return NULL;
	find_decoder(target, ops, kind);
	map_put(target->scope, &snapshot->expr_kinds, address, kind);
	return kind;
}

static bool fits_registers(const struct nf_expr *expr)
{
	bool has_values =
		expr->op == OP_IMMEDIATE || expr->op == OP_BITWISE || expr->op == OP_COMPARE;

	return expr->source + expr->length <= NF_REGISTER_BYTES &&
	       expr->destination + (expr->op == OP_NAT ? 2 : expr->length) <= NF_REGISTER_BYTES &&
	       (!has_values || (expr->length && expr->length <= NF_VALUE_BYTES));
}

bool nft_exprs_read(struct snapshot *snapshot, uint64_t address, uint64_t length,
		    struct nf_rule *rule)
{
	struct target *target = snapshot->target;

	for (uint64_t at = 0; at < length;) {
		const struct expr_kind *kind =
			kind_of(snapshot, target_word(target, address + at).value);

		if (!kind || kind->size > length - at)
			return false;

		struct decoding decoding = { snapshot, kind, kind->private, rule };

		decoding.private.address = address + at + kind->data_offset;

		struct nf_expr expr = kind->decode(&decoding);

		if (!fits_registers(&expr))
			return false;
		if (expr.op != OP_NO_EFFECT || *expr.text)
			nf_add(target->scope, rule, expr);
		at += kind->size;
	}
	return true;
}
