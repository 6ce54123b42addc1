// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/skb.h"

#include "netdev/sockets.h"
#include "target/object.h"

#define MAX_SKB_STRUCT 1024
#define MAX_SKB_LEN (UINT32_C(1) << 26)
#define MAX_FRAGMENTS 64
#define MAX_CHAINED 65536
#define UNSET_HEADER 0xffff
#define OLD_TAG_IS_PRESENT 0x1000
#define NEW_SYN_RECV 12

/* A 32-bit kernel keeps `end` as a pointer, and old ones the headers too. */
static uint64_t position(uint64_t head, uint64_t offset)
{
	return offset >= head ? offset : head + offset;
}

static uint64_t header_at(const struct skb *skb, struct maybe offset)
{
	uint64_t at = position(skb->head, offset.value);

	return offset.known && offset.value != UNSET_HEADER && at <= skb->data + skb->linear_len
		       ? at
		       : 0;
}

bool skb_read(struct target *target, uint64_t address, struct skb *skb)
{
	/* The last of the members that are read. */
	const struct member *last = field_member(target, SKB_DATA);
	size_t size = last ? last->offset + last->size : 0;
	unsigned char copy[MAX_SKB_STRUCT];

	*skb = (struct skb){ .address = address };
	if (!size || size > sizeof(copy) || !target_read(target, address, copy, size))
		return false;

	uint64_t head = field_pick(target, copy, size, SKB_HEAD).value;
	uint64_t data = field_pick(target, copy, size, SKB_DATA).value;
	uint64_t end = position(head, field_pick(target, copy, size, SKB_END).value);
	uint64_t len = field_pick(target, copy, size, SKB_LEN).value;
	uint64_t paged = field_pick(target, copy, size, SKB_DATA_LEN).value;
	uint16_t protocol = (uint16_t)field_pick(target, copy, size, SKB_PROTOCOL).value;

	if (!head || data < head || data > end || end - head > MAX_SKB_LEN || len > MAX_SKB_LEN ||
	    paged > len || len - paged > end - data)
		return false;
	*skb = (struct skb){
		.address = address,
		.head = head,
		.data = data,
		.shared_info = end,
		.dev = field_pick(target, copy, size, SKB_DEV).value,
		.sk = field_pick(target, copy, size, SKB_SK).value,
		.tstamp = field_pick(target, copy, size, SKB_TSTAMP).value,
		.len = (uint32_t)len,
		.linear_len = (uint32_t)(len - paged),
		.ifindex = (uint32_t)field_pick(target, copy, size, SKB_IIF).value,
		.protocol = target->big_endian ? protocol : __builtin_bswap16(protocol),
		.queue = (uint16_t)field_pick(target, copy, size, SKB_QUEUE).value,
	};
	skb->mac_header = header_at(skb, field_pick(target, copy, size, SKB_MAC_HEADER));
	skb->network_header = header_at(skb, field_pick(target, copy, size, SKB_NETWORK_HEADER));
	return true;
}

static struct object shared_info(struct target *target, const struct skb *skb)
{
	return object_at(target, NULL, "skb_shared_info", skb->shared_info);
}

static struct maybe number(struct object object, const char *path)
{
	return object_number(object_get(object, path));
}

const char *skb_gso_type_names(struct target *target, uint64_t type)
{
	static const char *const names[] = { "TCPV4",	    "TCPV6",
					     "UDP_L4",	    "UDP",
					     "DODGY",	    "TCP_ECN",
					     "TCP_FIXEDID", "TCP_ACCECN",
					     "UDP_TUNNEL",  "UDP_TUNNEL_CSUM",
					     "GRE",	    "GRE_CSUM",
					     "IPXIP4",	    "IPXIP6",
					     "PARTIAL",	    "TUNNEL_REMCSUM",
					     "SCTP",	    "ESP",
					     "FRAGLIST" };
	const char *text = "";

	for (size_t i = 0; type && i < COUNT_OF(names); i++) {
		uint64_t bit = target_enumerator(
				       target, scope_printf(target->scope, "SKB_GSO_%s", names[i]))
				       .value;

		if (type & bit)
			text = scope_printf(target->scope, "%s|%s", text, names[i]);
		type &= ~bit;
	}
	if (type)
		text = scope_printf(target->scope, "%s|0x%" PRIx64, text, type);
	return *text ? text + 1 : NULL;
}

/* That there is a tag has been a bit of the tag, then a flag, and then a protocol that is set. */
static struct maybe vlan_tag(struct object skb)
{
	struct maybe tci = number(skb, "vlan_tci"), present = number(skb, "vlan_present");

	if (!present.known)
		present = number(skb, "vlan_all");
	if (present.known)
		return present.value ? tci : UNKNOWN;
	return tci.value & OLD_TAG_IS_PRESENT ? known(tci.value & ~OLD_TAG_IS_PRESENT) : UNKNOWN;
}

struct skb_offloads skb_offloads(struct target *target, const struct skb *skb)
{
	static const char *const modes[] = { "NONE", "UNNECESSARY", "COMPLETE", "PARTIAL" };
	struct object object = object_at(target, NULL, "sk_buff", skb->address);
	struct object shared = shared_info(target, skb);
	struct maybe mode = number(object, "ip_summed");
	struct skb_offloads offloads = {
		.fragments = number(shared, "nr_frags"),
		.gso_size = number(shared, "gso_size"),
		.gso_type = number(shared, "gso_type"),
		.gso_segs = number(shared, "gso_segs"),
		.checksum = mode.known ? modes[mode.value % COUNT_OF(modes)] : NULL,
		.vlan_tci = vlan_tag(object),
		.has_frag_list = number(shared, "frag_list").value,
	};

	if (mode.value == CHECKSUM_PARTIAL) {
		uint64_t start = header_at(skb, number(object, "csum_start"));

		offloads.csum_start = start >= skb->data ? known(start - skb->data) : UNKNOWN;
		offloads.csum_offset = number(object, "csum_offset");
	}
	return offloads;
}

/* The part of a packet's copy that is still to be filled. */
struct room {
	struct target *target;
	unsigned char *bytes;
	size_t size;
};

/* A page at a time, since a dump leaves out whole pages. `physical` is for a fragment. */
static bool fill(struct room *room, uint64_t address, uint64_t size, bool physical)
{
	struct target *target = room->target;

	for (size = min_u64(size, room->size); size;) {
		size_t part = min_u64(size, target->page_size - address % target->page_size);

		if (physical ? !target->ops->read_physical(target->context, address, room->bytes,
							   part)
			     : !target_read(target, address, room->bytes, part))
			return false;
		room->bytes += part;
		room->size -= part;
		address += part;
		size -= part;
	}
	return true;
}

static bool fill_from_fragment(struct room *room, struct object fragment)
{
	static const struct {
		const char *page, *offset, *size;
	} forms[] = { { "netmem", "offset", "len" },
		      { "bv_page", "bv_offset", "bv_len" },
		      { "page", "page_offset", "size" } };
	const struct target *target = room->target;
	uint64_t start;

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct maybe page = number(fragment, forms[i].page);

		if (page.known)
			return target->ops->page_start(target->context, page.value, &start) &&
			       fill(room, start + number(fragment, forms[i].offset).value,
				    number(fragment, forms[i].size).value, true);
	}
	return false;
}

static bool fill_from_skb(struct room *room, const struct skb *skb, uint64_t start)
{
	if (!fill(room, start, skb->data + skb->linear_len - start, false))
		return false;
	if (!room->size || skb->len == skb->linear_len)
		return true;

	struct object shared = shared_info(room->target, skb);
	struct maybe count = number(shared, "nr_frags");

	for (uint64_t i = 0; i < count.value && room->size; i++)
		if (i == MAX_FRAGMENTS ||
		    !fill_from_fragment(room, object_find(shared, "frags[#]", i)))
			return false;
	return count.known;
}

size_t skb_copy(struct target *target, const struct skb *skb, uint64_t start, unsigned char *bytes,
		size_t size)
{
	struct room room = { target, bytes, min_u64(size, skb->data + skb->len - start) };

	if (!fill_from_skb(&room, skb, start) || !room.size)
		return (size_t)(room.bytes - bytes);

	uint64_t next = number(shared_info(target, skb), "frag_list").value;
	struct skb part;

	/* A part with a list of its own ends the copy, for what follows it would be out of place.
	 */
	for (size_t i = 0;
	     i < MAX_CHAINED && room.size && skb_read(target, next, &part) && part.len; i++) {
		const unsigned char *before = room.bytes;

		if (!fill_from_skb(&room, &part, part.data) || room.bytes != before + part.len)
			break;
		next = target_word(target, next).value;
	}
	return (size_t)(room.bytes - bytes);
}

uint64_t skb_sender_socket(struct target *target, uint64_t sock)
{
	uint64_t state = field_read(target, sock, SOCK_STATE).value;

	/* These two end before the members of a whole struct sock. */
	if (state == SOCKET_TIME_WAIT || state == NEW_SYN_RECV)
		return 0;
	return field_pointer(target, sock, SOCK_SOCKET);
}
