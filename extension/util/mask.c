// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/mask.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "util/text.h"

/* A flood from forged addresses must not fill the memory. */
#define MAX_REMEMBERED 1000000

static void note_pair(struct mask *mask, const char *stand_in, const char *value)
{
	char *pair = scope_printf(mask->scope, "%s %s", stand_in, value);

	if (mask->pairs.by_id.count < MAX_REMEMBERED && !same_text(stand_in, value))
		intern(mask->scope, &mask->pairs, pair, strlen(pair));
	scope_free(mask->scope, pair);
}

const char *mask_name(struct mask *mask, const char *kind, const char *name)
{
	if (!mask || !name || !*name)
		return name;

	const char *stand_in = scope_printf(mask->scope, "%s-%08" PRIx32, kind,
					    (uint32_t)siphash(mask->key, name, strlen(name)));

	note_pair(mask, stand_in, name);
	return stand_in;
}

const char *mask_host(struct mask *mask, const char *name)
{
	uint8_t bytes[16];

	if (!mask || !name || text_in_list(name, "(none) localhost") ||
	    inet_pton(strchr(name, ':') ? AF_INET6 : AF_INET, name, bytes) == 1)
		return name;
	return mask_name(mask, "host", name);
}

const char *mask_program(struct mask *mask, const char *name)
{
	static const char *const threads[] = { "swapper/",   "ksoftirqd/",    "kworker/", "irq/",
					       "napi/",	     "backlog_napi/", "vhost-",	  "rcuc/",
					       "migration/", "ktimers/",      "cpuhp/" };

	if (!mask || !name ||
	    text_in_list(name, "<idle> swapper kthreadd khungtaskd kswapd0 kcompactd0 rcu_sched "
			       "rcu_preempt nfsd lockd cifsd"))
		return name;
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		if (starts_with(name, threads[i]))
			return name;
	return mask_name(mask, "prog", name);
}

const char *mask_firewall_name(struct mask *mask, const char *kind, const char *name)
{
	return text_in_list(name, "filter nat mangle raw security firewalld INPUT OUTPUT FORWARD "
				  "PREROUTING POSTROUTING input output forward prerouting "
				  "postrouting ingress egress")
		       ? name
		       : mask_name(mask, kind, name);
}

const char *mask_path(struct mask *mask, const char *name)
{
	if (!mask || !name || (starts_with(name, "/dev/") && !strchr(name + strlen("/dev/"), '/')))
		return name;

	const char *masked = "";

	for (const char *at = name; *at;) {
		int gap = (int)strspn(at, "/:[]");
		const char *start = at + gap;
		bool in_brackets = gap && start[-1] == '[';
		bool is_host = in_brackets || (at == name && gap != 1);
		int length = (int)strcspn(start, in_brackets ? "]" : "/:");
		const char *part = scope_printf(mask->scope, "%.*s", length, start);

		masked = scope_printf(mask->scope, "%s%.*s%s", masked, gap, at,
				      is_host ? mask_host(mask, part)
					      : mask_name(mask, "dir", part));
		at = start + length;
	}
	return masked;
}

static bool bit_at(const uint8_t *bytes, size_t bit)
{
	return bytes[bit / 8] >> (7 - bit % 8) & 1;
}

static void flip(uint8_t *bytes, size_t bit)
{
	bytes[bit / 8] ^= 0x80 >> bit % 8;
}

/* Whether a bit is flipped depends only on those before it, which is what keeps subnets. */
static bool is_flipped(const struct mask *mask, const uint8_t *bytes, size_t size, size_t bit)
{
	uint8_t input[2 + 16] = { (uint8_t)size, (uint8_t)bit };

	memcpy(input + 2, bytes, bit / 8 + 1);
	input[2 + bit / 8] &= (uint8_t)(0xff00 >> bit % 8);
	return siphash(mask->key, input, sizeof(input)) & 1;
}

/* The last byte stays, so that a subnet's own address and its broadcast still look it. */
static void mask_ipv4(const struct mask *mask, const uint8_t *real, uint8_t *masked)
{
	/* These mean the same on every host. No other address may become one of them. */
	static const struct {
		uint32_t network, length;
	} special[] = { { 0, 8 }, { 0x7f000000, 8 }, { 0xa9fe0000, 16 }, { 0xe0000000, 3 } };
	const uint32_t address = (uint32_t)load_uint(real, 4, !HOST_IS_BIG_ENDIAN);
	size_t first = 0;

	for (size_t i = 0; i < COUNT_OF(special); i++) {
		size_t shared = 32 - bit_length(address ^ special[i].network);

		if (shared >= special[i].length)
			return;
		first = max_u64(first, shared + 1);
	}
	/* One bit always changes, so that no address stands in for itself. */
	for (size_t bit = first; bit < 24; bit++)
		if (bit == 23 || is_flipped(mask, real, 4, bit))
			flip(masked, bit);
}

/* Each group keeps its leading zeros, so that a short address stays short. */
static void mask_ipv6(const struct mask *mask, const uint8_t *real, uint8_t *masked)
{
	static const uint8_t zeros[15], mapped[12] = { [10] = 0xff, 0xff };
	static const uint8_t solicited_node[13] = { 0xff, 2, [11] = 1, 0xff };
	bool is_well_known = real[0] == 0xff || (real[0] == 0xfe && (real[1] & 0xc0) == 0x80);

	if (memcmp(real, mapped, sizeof(mapped)) == 0)
		return mask_ipv4(mask, real + sizeof(mapped), masked + sizeof(mapped));
	if (memcmp(real + 2, zeros, 13) == 0 && (real[0] == 0xff || !(real[0] | real[1])))
		return;

	size_t kept = memcmp(real, solicited_node, sizeof(solicited_node)) == 0
			      ? 8 * sizeof(solicited_node)
		      : is_well_known	? 16
		      : real[0] >= 0xfc ? 8
					: 3;

	for (size_t bit = kept; bit < 128; bit++) {
		bool follows_a_one = false;

		for (size_t before = bit - bit % 16; before < bit; before++)
			follows_a_one |= bit_at(real, before);
		if (follows_a_one && (bit % 16 == 15 || is_flipped(mask, real, 16, bit)))
			flip(masked, bit);
	}
}

/* It stays a group's or one station's, and is marked as locally administered. */
static void mask_hardware(const struct mask *mask, const uint8_t *real, uint8_t *masked)
{
	static const uint8_t zeros[MAC_SIZE];
	/* Of the groups, only IPv6's solicited-node ones hold a part of an address. */
	size_t kept = memcmp(real, "\x33\x33\xff", 3) == 0 ? 3 : 0;
	uint64_t hash = siphash(mask->key, real, MAC_SIZE);

	if (!kept && (memcmp(real, zeros, MAC_SIZE) == 0 ||
		      memcmp(real, "\xff\xff\xff\xff\xff\xff", MAC_SIZE) == 0 ||
		      memcmp(real, "\x33\x33\0\0\0", 5) == 0 ||
		      memcmp(real, "\x01\0\x5e", 3) == 0 || memcmp(real, "\x01\x80\xc2", 3) == 0))
		return;
	for (size_t i = kept; i < MAC_SIZE; i++)
		masked[i] = (uint8_t)(hash >> 8 * i);
	if (!kept)
		masked[0] = (masked[0] & 0xfc) | 2 | (real[0] & 1);
}

static void word_address(char *text, const uint8_t *bytes, size_t size)
{
	if (size == MAC_SIZE)
		snprintf(text, INET6_ADDRSTRLEN, "%02x:%02x:%02x:%02x:%02x:%02x", bytes[0],
			 bytes[1], bytes[2], bytes[3], bytes[4], bytes[5]);
	else
		inet_ntop(size == 4 ? AF_INET : AF_INET6, bytes, text, INET6_ADDRSTRLEN);
}

void mask_address(struct mask *mask, uint8_t *bytes, size_t size)
{
	uint32_t id = intern_find(&mask->addresses, bytes, size);
	char before[INET6_ADDRSTRLEN], after[INET6_ADDRSTRLEN];
	uint8_t real[16];

	if (id) {
		memcpy(bytes, mask->masked_addresses.items[id - 1], size);
		return;
	}
	memcpy(real, bytes, size);
	(size == 4 ? mask_ipv4 : size == 16 ? mask_ipv6 : mask_hardware)(mask, real, bytes);
	if (mask->masked_addresses.count == MAX_REMEMBERED)
		return;
	intern(mask->scope, &mask->addresses, real, size);
	*vec_push(mask->scope, &mask->masked_addresses) =
		memcpy(scope_alloc(mask->scope, size, 1), bytes, size);
	word_address(before, real, size);
	word_address(after, bytes, size);
	note_pair(mask, after, before);
}
