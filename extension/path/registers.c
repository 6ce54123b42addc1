// SPDX-License-Identifier: GPL-2.0-or-later
#include "path/registers.h"

#include <netinet/in.h>

#include <linux/if_ether.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/xt_conntrack.h>

#include "path/lookup.h"

#define HEADER_BYTES 40
#define IFNAME_BYTES 16
#define CT_STATE_UNTRACKED (1 << 6)

struct header {
	uint8_t bytes[HEADER_BYTES], known[HEADER_BYTES];
};

void registers_store(struct registers *registers, size_t at, const void *bytes, const void *known,
		     size_t length, const char *why_unknown)
{
	size_t padded = min_u64((length + 3) / 4 * 4, NF_REGISTER_BYTES - at);

	length = min_u64(length, padded);
	memmove(registers->bytes + at, bytes, length);
	memset(registers->bytes + at + length, 0, padded - length);
	if (known)
		memmove(registers->known + at, known, length);
	else
		memset(registers->known + at, UINT8_MAX, length);
	memset(registers->known + at + length, UINT8_MAX, padded - length);
	for (size_t word = at / 4; word < (at + padded) / 4; word++)
		registers->why_unknown[word] = why_unknown;
}

static void put(struct header *header, size_t at, const void *bytes, size_t length, bool is_known)
{
	memcpy(header->bytes + at, bytes, length);
	memset(header->known + at, is_known ? UINT8_MAX : 0, length);
}

static void put_16(struct header *header, size_t at, uint16_t value, bool is_known)
{
	value = htons(value);
	put(header, at, &value, sizeof(value), is_known);
}

static uint16_t ethertype_of(const struct packet *packet)
{
	return packet->version == 4 ? ETH_P_IP : ETH_P_IPV6;
}

/* Only what all packets of the flow have in common is known. */
static struct header build_header(const struct packet *packet, enum nf_field layer)
{
	/* Of SYN, RST, ACK, FIN and URG. Data may have PSH, and any packet the bits of ECN. */
	static const uint8_t tcp_flags[] = {
		[TCP_LATER] = 0x10, [TCP_SYN] = 0x02, [TCP_SYN_ACK] = 0x12
	};
	const struct tuple *tuple = &packet->tuple;
	size_t length = packet->version == 4 ? 4 : 16, source = packet->version == 4 ? 12 : 8;
	struct header header = { 0 };

	if (layer == LOAD_LINK_HEADER) {
		put_16(&header, 12, ethertype_of(packet), true);
	} else if (layer == LOAD_NETWORK_HEADER) {
		header.bytes[0] = (uint8_t)(packet->version << 4);
		header.known[0] = 0xf0;
		/* It is no fragment, and may have DF. */
		header.known[6] = packet->version == 4 ? 0x3f : 0;
		header.known[7] = packet->version == 4 ? UINT8_MAX : 0;
		put(&header, packet->version == 4 ? 9 : 6, &tuple->protocol, 1, true);
		put(&header, source, tuple->src.bytes, length, tuple->src.version);
		put(&header, source + length, tuple->dst.bytes, length, tuple->dst.version);
	} else {
		put_16(&header, 0, tuple->sport, tuple->sport);
		put_16(&header, 2, tuple->dport, tuple->dport);
		header.bytes[13] = tcp_flags[packet->tcp];
		header.known[13] = tuple->protocol != IPPROTO_TCP ? 0
				   : packet->tcp == TCP_LATER	  ? 0x37
								  : 0x3f;
	}
	return header;
}

static const char *why_unknown(const struct tuple *tuple, enum nf_field layer)
{
	if (layer == LOAD_NETWORK_HEADER && (!tuple->src.version || !tuple->dst.version))
		return "the peer's address is not known";
	if (layer == LOAD_TRANSPORT_HEADER && (!tuple->sport || !tuple->dport))
		return "a port is not known";
	return "that part of the header differs from packet to packet";
}

static void load_header(struct registers *registers, const struct packet *packet,
			const struct nf_expr *load)
{
	struct header header = build_header(packet, load->field);
	uint8_t bytes[NF_REGISTER_BYTES] = { 0 }, known[NF_REGISTER_BYTES] = { 0 };

	for (size_t i = 0; i < load->length && load->offset + i < HEADER_BYTES && load->field;
	     i++) {
		known[i] = header.known[load->offset + i];
		bytes[i] = header.bytes[load->offset + i] & known[i];
	}
	registers_store(registers, load->destination, bytes, known, load->length,
			load->field ? why_unknown(&packet->tuple, load->field) : load->text);
}

static struct known_bits ct_state(const struct walk *walk, bool as_iptables)
{
	const struct tracked *tracked = walk->tracked;

	if (!tracked)
		return walk->ct == CT_UNKNOWN
			       ? (struct known_bits){ 0 }
			       : ALL_KNOWN(walk->ct == CT_INVALID ? XT_CONNTRACK_STATE_INVALID
					   : as_iptables	  ? XT_CONNTRACK_STATE_UNTRACKED
								  : CT_STATE_UNTRACKED);

	uint32_t status = tracked->entry.status;
	uint32_t state = status & IPS_SEEN_REPLY ? XT_CONNTRACK_STATE_BIT(IP_CT_ESTABLISHED)
			 : status & IPS_EXPECTED ? XT_CONNTRACK_STATE_BIT(IP_CT_RELATED)
						 : XT_CONNTRACK_STATE_BIT(IP_CT_NEW);

	if (as_iptables)
		state |= (status & IPS_SRC_NAT ? XT_CONNTRACK_STATE_SNAT : 0) |
			 (status & IPS_DST_NAT ? XT_CONNTRACK_STATE_DNAT : 0);
	return ALL_KNOWN(state);
}

/* IPv6 looks for a route by the device itself, which the best route does not rule out. */
static struct known_bits reverse_path(struct walk *walk, const struct net_device *in)
{
	struct route_answer answer = reverse_lookup(walk, NULL, walk->packet.mark);
	bool is_decided = answer.result != ROUTE_UNDECIDED && answer.result != RULE_UNDECIDED;
	bool uses = in && (in->is_loopback ||
			   (answer.result == ROUTE_FOUND && route_uses(&answer.route, in)));

	return bits_of(uses || (is_decided && walk->packet.version == 4 && !walk->packet.mark.value)
			       ? known(uses)
			       : UNKNOWN);
}

static struct known_bits number_of(struct walk *walk, enum nf_field field,
				   const struct net_device *in, const struct net_device *out)
{
	const struct packet *packet = &walk->packet;
	const struct tracked *tracked = walk->tracked;
	/* These change while a connection is set up. */
	const uint32_t passing = IPS_ASSURED | IPS_CONFIRMED | IPS_SRC_NAT_DONE | IPS_DST_NAT_DONE;
	struct maybe type;

	switch (field) {
	case LOAD_MARK:
		return packet->mark;
	case LOAD_SKUID:
		return bits_of(packet->uid);
	case LOAD_IIF:
	case LOAD_OIF:
		return (field == LOAD_IIF ? in : out)
			       ? bits_of((field == LOAD_IIF ? in : out)->ifindex)
			       : ALL_KNOWN(0);
	case LOAD_CT_STATE:
	case LOAD_XT_STATE:
		return ct_state(walk, field == LOAD_XT_STATE);
	case LOAD_CT_STATUS:
		return tracked ? (struct known_bits){ tracked->entry.status, tracked->is_from_dump
										     ? UINT32_MAX
										     : ~passing }
			       : bits_of(UNKNOWN);
	case LOAD_CT_MARK:
		return tracked ? (struct known_bits){ tracked->entry.mark,
						      tracked->known_mark_bits }
			       : bits_of(UNKNOWN);
	case LOAD_CT_DIRECTION:
		return bits_of(tracked ? known(walk->ct == CT_REPLY) : UNKNOWN);
	case LOAD_NFPROTO:
		return ALL_KNOWN(packet->version == 4 ? AF_INET : AF_INET6);
	case LOAD_L4PROTO:
		return ALL_KNOWN(packet->tuple.protocol);
	case LOAD_PKTTYPE:
		return ALL_KNOWN(0);
	case LOAD_REVERSE_PATH:
		return reverse_path(walk, in);
	default:
		type = address_type(walk, field == LOAD_SADDR_TYPE || field == LOAD_SADDR_TYPE_BIT
						  ? &packet->tuple.src
						  : &packet->tuple.dst);
		type.value = field >= LOAD_SADDR_TYPE_BIT ? UINT64_C(1) << type.value : type.value;
		return bits_of(type);
	}
}

struct truth registers_load(struct registers *registers, struct walk *walk,
			    const struct nf_expr *load, const struct net_device *in,
			    const struct net_device *out)
{
	uint8_t bytes[IFNAME_BYTES] = { 0 }, known[IFNAME_BYTES];
	bool needs_entry = load->field >= LOAD_CT_STATUS && load->field <= LOAD_CT_DIRECTION;
	const struct net_device *named = load->field == LOAD_IIFNAME ? in : out;
	uint16_t ethertype = htons(ethertype_of(&walk->packet));

	if ((needs_entry && !walk->tracked && walk->ct != CT_UNKNOWN) ||
	    (load->field == LOAD_SKUID && !walk->packet.is_local))
		return no(NULL);
	if (load->field <= LOAD_TRANSPORT_HEADER) {
		load_header(registers, &walk->packet, load);
	} else if (load->field == LOAD_ETHERTYPE) {
		registers_store(registers, load->destination, &ethertype, NULL, sizeof(ethertype),
				NULL);
	} else if (load->field == LOAD_IIFNAME || load->field == LOAD_OIFNAME) {
		/* A name that had to be escaped is not the kernel's any more. */
		memset(known, named && strchr(named->name, '\\') ? 0 : UINT8_MAX, sizeof(known));
		memcpy(bytes, named ? named->name : "",
		       named && *known ? strnlen(named->name, sizeof(bytes)) : 0);
		registers_store(registers, load->destination, bytes, known, sizeof(bytes),
				"the device's name is not plain text");
	} else {
		struct known_bits number = number_of(walk, load->field, in, out);
		/* nftables stores a flag in the first byte of its register. */
		bool is_byte = load->length == 1 || load->field == LOAD_REVERSE_PATH;

		nf_store(walk->snapshot->target, bytes, number.value & number.known);
		nf_store(walk->snapshot->target, known, number.known);
		if (is_byte) {
			bytes[0] = (uint8_t)(number.value & number.known);
			known[0] = (uint8_t)number.known;
		}
		registers_store(registers, load->destination, bytes, known, is_byte ? 1 : 4,
				load->field == LOAD_SKUID  ? "the sender's uid is not known"
				: load->field == LOAD_MARK ? "an earlier rule may have set the mark"
				: needs_entry || load->field <= LOAD_XT_STATE
					? "its conntrack entry is not all known"
					: "the route is not known");
	}
	return yes(NULL);
}

struct truth registers_compare(const struct registers *registers, size_t at, size_t length,
			       const uint8_t *first, const uint8_t *last, bool excludes_last)
{
	const uint8_t *least = registers->bytes + at, *known = registers->known + at;
	bool is_exact =
		last && !excludes_last && (first == last || memcmp(first, last, length) == 0);
	uint8_t most[NF_REGISTER_BYTES];
	const char *why = NULL;

	for (size_t i = 0; i < length; i++) {
		if (is_exact && ((least[i] ^ first[i]) & known[i]))
			return no(NULL);
		most[i] = least[i] | (uint8_t)~known[i];
		why = known[i] == UINT8_MAX ? why : registers->why_unknown[(at + i) / 4];
	}
	if (memcmp(most, first, length) < 0 ||
	    (last && memcmp(least, last, length) >= !excludes_last))
		return no(NULL);
	if (memcmp(least, first, length) >= 0 &&
	    (!last || memcmp(most, last, length) < !excludes_last))
		return yes(NULL);
	return unsure(why ? why : "a register was never loaded");
}
