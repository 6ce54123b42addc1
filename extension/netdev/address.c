// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/address.h"

#include <arpa/inet.h>
#include <stdio.h>

#define MAX_ADDR_LEN 32

struct ip_address address_read(struct target *target, uint64_t at, uint8_t version)
{
	struct ip_address address = { .version = version };

	return target_read(target, at, address.bytes, version == 4 ? 4 : 16)
		       ? address
		       : (struct ip_address){ 0 };
}

struct ip_address address_unmapped(struct ip_address address)
{
	static const uint8_t mapped[12] = { [10] = 0xff, 0xff };
	struct ip_address plain = { .version = 4 };

	if (address.version != 6 || memcmp(address.bytes, mapped, sizeof(mapped)) != 0)
		return address;
	memcpy(plain.bytes, address.bytes + sizeof(mapped), 4);
	return plain;
}

struct ip_address address_masked(struct ip_address address, uint8_t prefix)
{
	for (size_t i = prefix / 8; i < sizeof(address.bytes); i++)
		address.bytes[i] &= i == prefix / 8U ? (uint8_t)(0xff00 >> prefix % 8) : 0;
	return address;
}

bool prefix_has(const struct ip_prefix *prefix, const struct ip_address *address)
{
	struct ip_address subnet = address_masked(prefix->address, prefix->length);
	struct ip_address masked = address_masked(*address, prefix->length);

	return same_address(&subnet, &masked);
}

bool address_is_multicast(const struct ip_address *address)
{
	return address->version == 4 ? address->bytes[0] >> 4 == 0xe : address->bytes[0] == 0xff;
}

bool address_is_loopback(const struct ip_address *address)
{
	return address->version == 4
		       ? address->bytes[0] == 127
		       : same_address(address, &(struct ip_address){ 6, { [15] = 1 } });
}

bool address_is_link_local(const struct ip_address *address)
{
	return address->version == 6 && address->bytes[0] == 0xfe &&
	       (address->bytes[1] & 0xc0) == 0x80;
}

bool address_is_any(const struct ip_address *address)
{
	return same_address(address, &(struct ip_address){ .version = address->version });
}

struct address_text format_address(const struct ip_address *address)
{
	struct address_text said = { "?" };

	if (address->version)
		inet_ntop(address->version == 4 ? AF_INET : AF_INET6, address->bytes, said.text,
			  sizeof(said.text));
	return said;
}

struct address_text format_prefix(const struct ip_prefix *prefix)
{
	struct address_text text = format_address(&prefix->address);
	size_t length = strlen(text.text);

	if (prefix->length != (prefix->address.version == 4 ? 32 : 128))
		snprintf(text.text + length, sizeof(text.text) - length, "/%u", prefix->length);
	return text;
}

struct address_text format_endpoint(const struct ip_address *address, uint16_t port)
{
	struct address_text said;
	char number[8] = "*";

	if (port)
		snprintf(number, sizeof(number), "%u", port);
	snprintf(said.text, sizeof(said.text), address->version == 6 ? "[%.46s]:%s" : "%.46s:%s",
		 format_address(address).text, number);
	return said;
}

struct address_text format_protocol(uint8_t protocol)
{
	static const char *const names[] = {
		[IPPROTO_ICMP] = "icmp", [IPPROTO_IPIP] = "ipip",	[IPPROTO_TCP] = "tcp",
		[IPPROTO_UDP] = "udp",	 [IPPROTO_GRE] = "gre",		[IPPROTO_ESP] = "esp",
		[IPPROTO_AH] = "ah",	 [IPPROTO_ICMPV6] = "ipv6-icmp"
	};
	struct address_text text;

	if (protocol < COUNT_OF(names) && names[protocol])
		snprintf(text.text, sizeof(text.text), "%s", names[protocol]);
	else
		snprintf(text.text, sizeof(text.text), "%u", protocol);
	return text;
}

const char *hardware_address_read(struct target *target, uint64_t at, uint64_t length)
{
	uint8_t bytes[MAX_ADDR_LEN];

	if (length > sizeof(bytes) || !target_read(target, at, bytes, length))
		return NULL;

	char *text = scope_array(target->scope, 3 * length + 1, char);

	for (size_t i = 0; i < length; i++)
		snprintf(text + 3 * i, 4, "%02x:", bytes[i]);
	text[3 * length - 1] = '\0';
	return text;
}
