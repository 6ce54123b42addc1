// SPDX-License-Identifier: GPL-2.0-or-later
/* IP and hardware addresses. */
#pragma once

#include "target/target.h"

struct ip_address {
	uint8_t version; /* 4 or 6; 0 if there is no address */
	uint8_t bytes[16];
};

struct ip_prefix {
	struct ip_address address;
	uint8_t length;
};

struct address_text {
	char text[64];
};

static inline bool same_address(const struct ip_address *a, const struct ip_address *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

/* No address if it is unreadable. */
struct ip_address address_read(struct target *target, uint64_t at, uint8_t version);
/* ::ffff:192.0.2.1 as 192.0.2.1, and any other as it is. */
struct ip_address address_unmapped(struct ip_address address);
/* Its first `prefix` bits, with zeros behind them. */
struct ip_address address_masked(struct ip_address address, uint8_t prefix);
bool prefix_has(const struct ip_prefix *prefix, const struct ip_address *address);
bool address_is_multicast(const struct ip_address *address);
bool address_is_loopback(const struct ip_address *address);
/* fe80::/10. */
bool address_is_link_local(const struct ip_address *address);
/* 0.0.0.0, :: or none. */
bool address_is_any(const struct ip_address *address);

/* "192.0.2.1", "fd00::1" or "?". */
struct address_text format_address(const struct ip_address *address);
/* "192.0.2.0/24", and a whole address without its length. */
struct address_text format_prefix(const struct ip_prefix *prefix);
/* "192.0.2.1:80" or "[fd00::1]:80", with "*" for port 0. */
struct address_text format_endpoint(const struct ip_address *address, uint16_t port);

/* "tcp", or the number of a rare one. */
struct address_text format_protocol(uint8_t protocol);

/* "52:54:00:00:00:01"; NULL if it is unreadable, or of no possible length. */
const char *hardware_address_read(struct target *target, uint64_t at, uint64_t length);
