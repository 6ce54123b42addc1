// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/probe.h"

#include <stdio.h>

enum probe_field {
	LENGTH,
	PAGED_LENGTH,
	PROTOCOL,
	HEAD,
	DATA,
	NETWORK_HEADER,
	PROBE_FIELDS
};

struct probe_layout {
	struct span fields[PROBE_FIELDS];
	uint32_t words[PROBE_WORDS];
	bool swap;
};

struct probe_layout *probe_layout_of(struct formats *formats, const struct format *format)
{
	static const char *const names[PROBE_FIELDS] = { "len",	 "data_len", "proto",
							 "head", "data",     "nh" };
	struct probe_layout *layout = scope_new(formats->target->scope, struct probe_layout);

	layout->swap = formats->target->swap;
	for (size_t i = 0; i < PROBE_FIELDS; i++) {
		const struct tep_format_field *field = tep_find_field(format->event, names[i]);

		if (!field || field->size < 2 || !is_integer_size((size_t)field->size))
			return NULL;
		layout->fields[i] = (struct span){ (uint32_t)field->offset, (uint32_t)field->size };
	}
	for (size_t i = 0; i < PROBE_WORDS; i++) {
		char name[8];

		snprintf(name, sizeof(name), "w%zu", i);

		const struct tep_format_field *field = tep_find_field(format->event, name);

		if (!field || field->size != 8)
			return NULL;
		layout->words[i] = (uint32_t)field->offset;
	}
	return layout;
}

struct maybe probe_word_of(const struct tep_format_field *field)
{
	const char *name = field->name;
	size_t digits = *name == 'w' ? strspn(name + 1, "0123456789") : 0;

	return digits && !name[1 + digits] ? known(strtoul(name + 1, NULL, 10)) : UNKNOWN;
}

/*
 * On the way out the data starts at the link header, of whatever kind the device has, and a raw
 * sender may have set skb->protocol to anything. So an Ethernet frame speaks for itself, once the
 * place of the network header shows that it is one.
 */
static bool starts_with_ethernet(const struct probed *packet, uint64_t network_at)
{
	size_t at = ETHERNET_HEADER;

	while (at < network_at && is_vlan(big_endian_16(packet->bytes + at - 2)))
		at += VLAN_TAG;
	return at == network_at;
}

static void parse_outgoing(struct probed *packet, uint16_t protocol, uint64_t network_at)
{
	if (network_at > packet->size) {
		packet->headers = (struct headers){ 0 };
		return;
	}
	packet->is_ethernet = starts_with_ethernet(packet, network_at);
	if (packet->is_ethernet) {
		headers_parse(ETHERTYPE_ETHERNET, packet->bytes, packet->size, &packet->headers);
		return;
	}
	headers_parse(is_vlan(protocol) ? 0 : protocol, packet->bytes + network_at,
		      packet->size - network_at, &packet->headers);
	/* Only a header at that place proves that what lies before it is the link's. */
	if (packet->headers.extent)
		packet->start = (uint16_t)network_at;
}

void probe_read(const struct probe_layout *layout, const struct record *record, bool outgoing,
		struct probed *packet)
{
	uint16_t protocol = big_endian_16(record->data + layout->fields[PROTOCOL].offset);
	uint64_t value[PROBE_FIELDS];

	for (size_t i = 0; i < PROBE_FIELDS; i++)
		value[i] = load_uint(record->data + layout->fields[i].offset,
				     layout->fields[i].size, layout->swap);
	for (size_t i = 0; i < PROBE_WORDS; i++)
		memcpy(packet->bytes + 8 * i, record->data + layout->words[i], 8);

	/* What lies past the skb's linear part is not the packet. */
	packet->size = (uint16_t)min_u64(elapsed(value[PAGED_LENGTH], value[LENGTH]),
					 sizeof(packet->bytes));
	packet->start = 0;
	packet->is_ethernet = false;
	if (outgoing)
		parse_outgoing(packet, protocol, value[HEAD] + value[NETWORK_HEADER] - value[DATA]);
	else
		headers_parse(protocol, packet->bytes, packet->size, &packet->headers);
}
