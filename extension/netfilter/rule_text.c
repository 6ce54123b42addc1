// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/rule_text.h"

#include <netinet/in.h>

#include "netdev/tables.h"
#include "netfilter/nft.h"
#include "netfilter/nft_sets.h"
#include "util/text.h"

#define MAX_ELEMENTS_SHOWN 6

enum value_type {
	AS_HEX,
	AS_ADDRESS,
	AS_BIG_ENDIAN,
	AS_NUMBER,
	AS_MARK,
	AS_PROTOCOL,
	AS_NAME,
	AS_DEVICE,
	AS_FAMILY,
	AS_STATE,
	AS_STATUS,
	AS_TCP_FLAGS,
	AS_ROUTE_TYPE
};

/* Of a header's field, `version` and `protocol` are 0 where they do not matter. */
static const struct named_field {
	const char *name;
	enum nf_field field;
	enum value_type type;
	uint8_t offset, length, version, protocol;
} named_fields[] = {
	{ "ether type", LOAD_LINK_HEADER, AS_HEX, 12, 2, 0, 0 },
	{ "ip ttl", LOAD_NETWORK_HEADER, AS_BIG_ENDIAN, 8, 1, 4, 0 },
	{ "ip protocol", LOAD_NETWORK_HEADER, AS_PROTOCOL, 9, 1, 4, 0 },
	{ "ip saddr", LOAD_NETWORK_HEADER, AS_ADDRESS, 12, 4, 4, 0 },
	{ "ip daddr", LOAD_NETWORK_HEADER, AS_ADDRESS, 16, 4, 4, 0 },
	{ "ip6 nexthdr", LOAD_NETWORK_HEADER, AS_PROTOCOL, 6, 1, 6, 0 },
	{ "ip6 hoplimit", LOAD_NETWORK_HEADER, AS_BIG_ENDIAN, 7, 1, 6, 0 },
	{ "ip6 saddr", LOAD_NETWORK_HEADER, AS_ADDRESS, 8, 16, 6, 0 },
	{ "ip6 daddr", LOAD_NETWORK_HEADER, AS_ADDRESS, 24, 16, 6, 0 },
	{ "tcp sport", LOAD_TRANSPORT_HEADER, AS_BIG_ENDIAN, 0, 2, 0, IPPROTO_TCP },
	{ "tcp dport", LOAD_TRANSPORT_HEADER, AS_BIG_ENDIAN, 2, 2, 0, IPPROTO_TCP },
	{ "tcp flags", LOAD_TRANSPORT_HEADER, AS_TCP_FLAGS, 13, 1, 0, IPPROTO_TCP },
	{ "udp sport", LOAD_TRANSPORT_HEADER, AS_BIG_ENDIAN, 0, 2, 0, IPPROTO_UDP },
	{ "udp dport", LOAD_TRANSPORT_HEADER, AS_BIG_ENDIAN, 2, 2, 0, IPPROTO_UDP },
	{ "th sport", LOAD_TRANSPORT_HEADER, AS_BIG_ENDIAN, 0, 2, 0, 0 },
	{ "th dport", LOAD_TRANSPORT_HEADER, AS_BIG_ENDIAN, 2, 2, 0, 0 },
	{ "meta protocol", LOAD_ETHERTYPE, AS_HEX, 0, 2, 0, 0 },
	{ "meta nfproto", LOAD_NFPROTO, AS_FAMILY, 0, 1, 0, 0 },
	{ "meta l4proto", LOAD_L4PROTO, AS_PROTOCOL, 0, 1, 0, 0 },
	{ "meta pkttype", LOAD_PKTTYPE, AS_BIG_ENDIAN, 0, 1, 0, 0 },
	{ "meta mark", LOAD_MARK, AS_MARK, 0, 4, 0, 0 },
	{ "meta skuid", LOAD_SKUID, AS_NUMBER, 0, 4, 0, 0 },
	{ "iif", LOAD_IIF, AS_DEVICE, 0, 4, 0, 0 },
	{ "oif", LOAD_OIF, AS_DEVICE, 0, 4, 0, 0 },
	{ "iifname", LOAD_IIFNAME, AS_NAME, 0, 16, 0, 0 },
	{ "oifname", LOAD_OIFNAME, AS_NAME, 0, 16, 0, 0 },
	{ "ct state", LOAD_CT_STATE, AS_STATE, 0, 4, 0, 0 },
	{ "ct status", LOAD_CT_STATUS, AS_STATUS, 0, 4, 0, 0 },
	{ "ct mark", LOAD_CT_MARK, AS_MARK, 0, 4, 0, 0 },
	{ "ct direction", LOAD_CT_DIRECTION, AS_BIG_ENDIAN, 0, 1, 0, 0 },
	{ "fib saddr type", LOAD_SADDR_TYPE, AS_ROUTE_TYPE, 0, 4, 0, 0 },
	{ "fib daddr type", LOAD_DADDR_TYPE, AS_ROUTE_TYPE, 0, 4, 0, 0 },
	{ "fib saddr . iif oif", LOAD_REVERSE_PATH, AS_HEX, 0, 4, 0, 0 },
};

/* What last wrote a register. */
struct origin {
	const struct nf_expr *load, *mask;
};

struct wording {
	struct snapshot *snapshot;
	struct scope *scope;
	const struct nf_chain *chain;
	/* `protocol` is the one that the rule has tested for so far, or 0. */
	uint8_t version, protocol;
	struct origin origins[NF_REGISTER_BYTES / 4 + 1];
	struct lines words;
	struct maybe packets;
};

#define TEXT(...) scope_printf(wording->scope, __VA_ARGS__)

static struct named_field field_at(const struct wording *wording, const struct nf_expr *load,
				   size_t skipped)
{
	static const char *const headers[] = { [LOAD_LINK_HEADER] = "ll",
					       [LOAD_NETWORK_HEADER] = "nh",
					       [LOAD_TRANSPORT_HEADER] = "th" };
	struct named_field other = { "?", .length = NF_VALUE_BYTES };

	if (!load || load->op != OP_LOAD)
		return other;
	for (const struct named_field *row = named_fields;
	     row < named_fields + COUNT_OF(named_fields); row++)
		if (row->field == load->field && row->offset == load->offset + skipped &&
		    (!row->version || row->version == wording->version) &&
		    (!row->protocol || row->protocol == wording->protocol))
			return *row;
	other.length = load->length;
	if (load->field && load->field <= LOAD_TRANSPORT_HEADER)
		other.name = TEXT("@%s,%zu,%zu", headers[load->field], 8 * (load->offset + skipped),
				  8 * (load->length - skipped));
	else if (load->text)
		other.name = load->text;
	return other;
}

/* `names` has a word for each bit, or for each number. */
static const char *format_names(const struct wording *wording, uint64_t bits, const char *names)
{
	const char *list = NULL;

	for (uint64_t bit = 1; *names; bit <<= 1) {
		int length = (int)strcspn(names, " ");

		if (bits & bit)
			list = TEXT("%s%s%.*s", list ? list : "", list ? "," : "", length, names);
		names += length + (names[length] == ' ');
	}
	return list ? list : "0";
}

static const char *format_value(const struct wording *wording, struct named_field field,
				const uint8_t *bytes, size_t length)
{
	struct ip_prefix prefix = { { .version = wording->version },
				    (uint8_t)(8 * min_u64(length, 16)) };
	uint64_t number =
		length == 4 ? load_uint(bytes, 4, wording->snapshot->target->swap) : bytes[0];
	const char *text = "0x";

	switch (field.type) {
	case AS_ADDRESS:
		memcpy(prefix.address.bytes, bytes, prefix.length / 8);
		return TEXT("%s", format_prefix(&prefix).text);
	case AS_BIG_ENDIAN:
		return TEXT("%u", length == 2 ? bytes[0] << 8 | bytes[1] : bytes[0]);
	case AS_DEVICE:
		vec_each(device, &wording->snapshot->devices->all)
			if (device->net == wording->chain->net && device->ifindex.value == number)
				return TEXT("\"%s\"", device->name);
		return TEXT("%" PRIu64, number);
	case AS_NUMBER:
		return TEXT("%" PRIu64, number);
	case AS_MARK:
		return TEXT("0x%08" PRIx64, number);
	case AS_PROTOCOL:
		return TEXT("%s", format_protocol(bytes[0]).text);
	case AS_NAME:
		return TEXT("\"%s%s\"", text_escape(wording->scope, bytes, length),
			    bytes[length - 1] ? "*" : "");
	case AS_FAMILY:
		return bytes[0] == FAMILY_IPV6 ? "ipv6" : "ipv4";
	case AS_STATE:
		return format_names(wording, number,
				    "invalid established related new - - untracked");
	case AS_STATUS:
		return format_names(wording, number,
				    "expected seen-reply assured confirmed snat dnat");
	case AS_TCP_FLAGS:
		return format_names(wording, number, "fin syn rst psh ack urg ecn cwr");
	case AS_ROUTE_TYPE:
		return format_names(wording, UINT64_C(1) << number % 64,
				    "unspec unicast local broadcast anycast multicast blackhole "
				    "unreachable prohibit");
	default:
		for (size_t i = 0; i < length; i++)
			text = TEXT("%s%02x", text, bytes[i]);
		/* Bytes of no known field may be an address. */
		return field.field ? text
				   : mask_name(wording->snapshot->target->mask, "bytes", text);
	}
}

static bool is_all(const uint8_t *bytes, size_t length, uint8_t value)
{
	while (length && bytes[length - 1] == value)
		length--;
	return !length;
}

static void word_masked(struct wording *wording, struct named_field field,
			const struct nf_expr *mask, const struct nf_expr *test)
{
	size_t length = min_u64(test->length, field.length);
	const char *bits = format_value(wording, field, mask->first, length),
		   *value = format_value(wording, field, test->first, length);
	struct ip_prefix prefix = { { .version = wording->version }, 0 };

	memcpy(prefix.address.bytes, test->first, length);
	for (size_t i = 0; i < length; i++)
		prefix.length += __builtin_popcount(mask->first[i]);
	if (field.type == AS_ADDRESS)
		lines_add(wording->scope, &wording->words, "%s %s%s", field.name,
			  test->inverted ? "!= " : "", format_prefix(&prefix).text);
	else if (field.type >= AS_STATE && test->inverted && is_all(test->first, length, 0))
		lines_add(wording->scope, &wording->words, "%s %s", field.name, bits);
	else
		lines_add(wording->scope, &wording->words, "%s & %s %s %s", field.name, bits,
			  test->inverted ? "!=" : "==", value);
}

/* nft joins the tests of adjacent fields into one. */
static void word_compare(struct wording *wording, const struct nf_expr *test)
{
	struct origin origin = wording->origins[test->source / 4];

	for (size_t at = 0; at < test->length;) {
		struct named_field field = field_at(wording, origin.load, at);
		size_t length = min_u64(max_u64(field.length, 1), test->length - at);
		const uint8_t *first = test->first + at, *last = test->second + at;
		const char *low = format_value(wording, field, first, length),
			   *high = format_value(wording, field, last, length);
		const char *relation = test->inverted ? "!= " : "";

		if (origin.mask) {
			word_masked(wording, field, origin.mask, test);
			return;
		}
		if (field.type == AS_PROTOCOL && !test->inverted && *first == *last)
			wording->protocol = *first;
		if (field.field == LOAD_REVERSE_PATH)
			low = test->inverted == !*first ? "exists" : "missing", relation = "";
		else if (!same_text(low, high) && is_all(last, length, UINT8_MAX))
			relation = test->inverted ? "< " : ">= ";
		else if (!same_text(low, high) && is_all(first, length, 0))
			low = high, relation = test->inverted ? "> " : "<= ";
		else if (!same_text(low, high))
			low = TEXT("%s-%s", low, high);
		lines_add(wording->scope, &wording->words, "%s %s%s", field.name, relation, low);
		at += length;
	}
}

static const char *format_verdict(const struct wording *wording, struct nf_verdict verdict,
				  const char *word)
{
	static const char *const words[] = { "continue", "break", "accept", "drop", "queue",
					     "jump",	 "goto",  "return", "?" };

	word = word ? word : words[verdict.kind];
	if (verdict.kind == RULE_JUMP || verdict.kind == RULE_GOTO)
		return TEXT(
			"%s %s", word,
			nf_chain_at(wording->snapshot, wording->chain->net, verdict.chain)->name);
	if (same_text(word, "queue"))
		return TEXT("queue%s to %u", verdict.bypasses ? " flags bypass" : "",
			    verdict.first_queue);
	return word;
}

/* With `key` NULL, the names of the fields that make up the set's key. */
static const char *format_key(const struct wording *wording, const struct nf_expr *lookup,
			      size_t length, const uint8_t *key)
{
	const char *text = NULL;

	for (size_t at = 0; at < length && lookup->source + at < NF_REGISTER_BYTES;) {
		struct named_field field =
			field_at(wording, wording->origins[(lookup->source + at) / 4].load, 0);
		size_t size = min_u64(max_u64(field.length, 1), length - at);

		text = TEXT("%s%s%s", text ? text : "", text ? " . " : "",
			    key ? format_value(wording, field, key + at, size) : field.name);
		at += (size + 3) / 4 * 4;
	}
	return text ? text : "?";
}

static const char *format_element(const struct wording *wording, const struct nf_expr *lookup,
				  const struct nf_set *set, const struct nf_element *element)
{
	uint8_t last[UINT8_MAX];
	const char *first = format_key(wording, lookup, set->key_length, element->first);

	memset(last, UINT8_MAX, sizeof(last));
	if (element->last)
		memcpy(last, element->last, set->key_length);
	for (size_t i = set->key_length;
	     element->last && element->excludes_last && i-- && !last[i]--;)
		continue;
	if (memcmp(last, element->first, set->key_length) != 0)
		first = TEXT("%s-%s", first, format_key(wording, lookup, set->key_length, last));
	return set->has_verdicts
		       ? TEXT("%s : %s", first, format_verdict(wording, element->verdict, NULL))
		       : first;
}

static void word_lookup(struct wording *wording, const struct nf_expr *lookup)
{
	const struct nf_set *set =
		nft_set_at(wording->snapshot, wording->chain->net, lookup->address);
	struct lines elements = { 0 };

	for (size_t i = 0; i < set->elements.count && !set->name; i++)
		*vec_push(wording->scope, &elements) =
			i < MAX_ELEMENTS_SHOWN
				? format_element(wording, lookup, set, &set->elements.items[i])
				: "";
	lines_add(wording->scope, &wording->words, "%s %s%s",
		  format_key(wording, lookup, set->key_length, NULL),
		  set->has_verdicts  ? "vmap "
		  : set->is_map	     ? "map "
		  : lookup->inverted ? "!= "
				     : "",
		  set->name ? TEXT("@%s", set->name)
			    : TEXT("{ %s }",
				   lines_join(wording->scope, &elements, MAX_ELEMENTS_SHOWN)));
}

static const char *format_operand(const struct wording *wording, uint8_t source,
				  enum value_type type, size_t length)
{
	const struct nf_expr *load = wording->origins[source / 4].load;

	if (load && load->op == OP_IMMEDIATE)
		return format_value(wording, (struct named_field){ .type = type }, load->first,
				    length);
	return load && load->op == OP_LOAD
		       ? TEXT("%s%s", field_at(wording, load, 0).name,
			      wording->origins[source / 4].mask ? " with some bits changed" : "")
		       : "the map's value";
}

static const char *format_nat(const struct wording *wording, const struct nf_expr *nat)
{
	static const char *const words[] = { "snat", "dnat", "masquerade", "redirect" };
	const char *address =
		nat->source ? format_operand(wording, nat->source, AS_ADDRESS, nat->length) : "";

	if (!nat->destination)
		return TEXT("%s%s%s", words[nat->nat], *address ? " to " : "", address);
	return TEXT(nat->length == 16 ? "%s to [%s]:%s" : "%s to %s:%s", words[nat->nat], address,
		    format_operand(wording, nat->destination, AS_BIG_ENDIAN, 2));
}

/* nft leaves out the test of a protocol that the next field's name implies. */
static void forget_implied(struct wording *wording, const struct nf_expr *load)
{
	for (size_t i = wording->words.count; i--;) {
		const char **word = &wording->words.items[i];

		if ((load->field == LOAD_NETWORK_HEADER && starts_with(*word, "meta nfproto ip")) ||
		    (load->field == LOAD_TRANSPORT_HEADER &&
		     (same_text(*word, "meta l4proto tcp") ||
		      same_text(*word, "meta l4proto udp"))))
			*word = "";
	}
}

static void word_expr(struct wording *wording, const struct nf_expr *expr)
{
	const char *word = expr->text;

	if (expr->op == OP_COUNTER)
		wording->packets = percpu_sum(wording->snapshot->target, expr->address, 8);
	if (expr->op == OP_VERDICT)
		word = format_verdict(wording, expr->verdict, word);
	else if (expr->op == OP_LOAD || expr->op == OP_IMMEDIATE)
		word = NULL;
	else if (!word && expr->op == OP_COMPARE)
		word_compare(wording, expr);
	else if (!word && expr->op == OP_LOOKUP)
		word_lookup(wording, expr);
	else if (!word && expr->op == OP_NAT)
		word = format_nat(wording, expr);
	else if (!word && (expr->op == OP_SET_MARK || expr->op == OP_SET_CT_MARK))
		word = TEXT("%s mark set %s", expr->op == OP_SET_MARK ? "meta" : "ct",
			    format_operand(wording, expr->source, AS_MARK, 4));
	if (word)
		*vec_push(wording->scope, &wording->words) = word;
	if (expr->op == OP_LOAD && !expr->text)
		forget_implied(wording, expr);
	if (expr->op == OP_BITWISE)
		wording->origins[expr->destination / 4] =
			(struct origin){ wording->origins[expr->source / 4].load, expr };
	else if (expr->op == OP_LOAD || expr->op == OP_IMMEDIATE ||
		 (expr->op == OP_LOOKUP && expr->destination))
		wording->origins[expr->destination / 4] = (struct origin){ expr, NULL };
}

const char *format_rule(struct snapshot *snapshot, const struct nf_chain *chain,
			const struct nf_rule *rule, uint8_t version)
{
	struct wording state = { snapshot, snapshot->target->scope, chain, version,
				 .packets = rule ? rule->packets : chain->policy_packets },
		       *wording = &state;
	const char *text = TEXT("%s, chain %s", chain->table, chain->name);

	if (chain->problem)
		return TEXT("%s: %s", text, chain->problem);
	if (rule) {
		text = TEXT("%s, rule %zu:", text, (size_t)(rule - chain->rules.items) + 1);
		vec_each(expr, &rule->exprs)
			word_expr(wording, expr);
		vec_each(word, &wording->words)
			text = **word ? TEXT("%s %s", text, *word) : text;
	} else {
		text = TEXT("%s: policy %s", text,
			    chain->policy == RULE_ACCEPT ? "accept" : "drop");
	}
	return wording->packets.known ? TEXT("%s; %" PRIu64 " packet%s", text,
					     wording->packets.value, plural(wording->packets.value))
				      : text;
}
