// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the IP and hardware addresses in any text, whoever wrote it, and replaces them. */
#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>

#include "util/mask.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
/* A longer run with no separator is passed on in pieces. */
#define MAX_WORD 1024
#define NAMED_BY_MAC_SIZE (3 + 2 * MAC_SIZE)

struct masking {
	struct mask *mask;
	struct out *out;
	char word[MAX_WORD + 1];
	size_t length;
	bool follows_backslash;
};

static uint8_t hex_byte(const char *digits)
{
	return (uint8_t)strtoul((const char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

/* udev calls a USB NIC after its address. */
void mask_device_names(struct mask *mask, char *bytes, size_t size)
{
	for (char *at = bytes; at + NAMED_BY_MAC_SIZE <= bytes + size; at++) {
		char digits[2 * MAC_SIZE + 1] = "";
		uint8_t mac[MAC_SIZE];

		if (at[2] != 'x' || (memcmp(at, "en", 2) != 0 && memcmp(at, "wl", 2) != 0 &&
				     memcmp(at, "ww", 2) != 0))
			continue;
		memcpy(digits, at + 3, sizeof(digits) - 1);
		if (digits[strspn(digits, HEX_DIGITS)] || !digits[sizeof(digits) - 2])
			continue;
		for (size_t i = 0; i < MAC_SIZE; i++)
			mac[i] = hex_byte(digits + 2 * i);
		mask_address(mask, mac, MAC_SIZE);
		for (size_t i = 0; i < MAC_SIZE; i++)
			snprintf(digits + 2 * i, 3, "%02x", mac[i]);
		memcpy(at + 3, digits, sizeof(digits) - 1);
	}
}

/* Each of these writes the stand-in of what `text` begins with, and returns its length, or 0. */

/* InfiniBand's are longer, and a firewall logs two with the frame's type. */
static size_t take_hardware(const struct masking *masking, const char *text)
{
	size_t count = 0;

	while (strspn(text + 3 * count, HEX_DIGITS) == 2 && text[3 * count++ + 2] == ':')
		continue;
	if (count < MAC_SIZE || starts_with(text + 3 * count - 1, "::"))
		return 0;
	for (size_t first = 0; first < count; first += MAC_SIZE) {
		size_t size = min_u64(count - first, MAC_SIZE);
		uint8_t mac[MAC_SIZE] = { 0 };

		for (size_t i = 0; i < size; i++)
			mac[i] = hex_byte(text + 3 * (first + i));
		if (size > 2)
			mask_address(masking->mask, mac, MAC_SIZE);
		for (size_t i = 0; i < size; i++)
			out_printf(masking->out, first + i ? ":%02x" : "%02x", mac[i]);
	}
	return 3 * count - 1;
}

/* A route's 10.0.0.0/8 has no bits behind its length, and so neither has its stand-in. */
static void keep_network(const uint8_t *real, uint8_t *masked, size_t size, const char *rest)
{
	size_t length = *rest == '/' && isdigit((unsigned char)rest[1])
				? strtoul(rest + 1, NULL, 10)
				: 8 * size;

	for (size_t bit = length; bit < 8 * size; bit++)
		if (real[bit / 8] & 0x80 >> bit % 8)
			return;
	for (size_t bit = length; bit < 8 * size; bit++)
		masked[bit / 8] &= ~(0x80 >> bit % 8);
}

/* The longest that parses, since a port or a full stop may follow. */
static size_t take_ip(const struct masking *masking, const char *text, int family)
{
	const size_t size = family == AF_INET ? 4 : 16;
	char address[INET6_ADDRSTRLEN];
	size_t length = strspn(text, family == AF_INET ? "0123456789." : HEX_DIGITS ":.");
	uint8_t real[16], masked[16];

	if (!memchr(text, family == AF_INET ? '.' : ':', length))
		return 0;
	for (length = min_u64(length, sizeof(address) - 1); length > 2; length--) {
		if ((family == AF_INET ? isdigit : isalnum)((unsigned char)text[length]))
			continue;
		memcpy(address, text, length);
		address[length] = '\0';
		if (inet_pton(family, address, real) != 1)
			continue;
		mask_address(masking->mask, memcpy(masked, real, size), size);
		keep_network(real, masked, size, text + length);
		out_text(masking->out, inet_ntop(family, masked, address, sizeof(address)));
		return length;
	}
	return 0;
}

/* A line that was cut to fit may end in a part of an address. */
static size_t take_cut_address(const char *text)
{
	const char *cut = strstr(text, "...");
	size_t length = cut ? (size_t)(cut - text) : 0;

	return strspn(text, HEX_DIGITS ":.") >= length && strcspn(text, ":.") < length ? length : 0;
}

static size_t take_any(const struct masking *masking, const char *text, bool follows_letter)
{
	size_t length = 0;

	vec_each(version, &masking->mask->kept) {
		if (starts_with(text, *version) &&
		    !isdigit((unsigned char)text[strlen(*version)])) {
			out_text(masking->out, *version);
			return strlen(*version);
		}
	}
	if (!follows_letter)
		length = take_cut_address(text);
	if (!length && !follows_letter)
		length = take_hardware(masking, text);
	if (!length && !follows_letter)
		length = take_ip(masking, text, AF_INET6);
	return length ? length : take_ip(masking, text, AF_INET);
}

static void pass_word(struct masking *masking)
{
	char *word = masking->word;

	word[masking->length] = '\0';
	mask_device_names(masking->mask, word, masking->length);

	/* The digits of an escaped byte, such as a tab's x09, are no part of what follows. */
	const size_t start =
		masking->follows_backslash && *word == 'x' ? min_u64(masking->length, 3) : 0;

	out_bytes(masking->out, word, start);
	for (size_t at = start; at < masking->length;) {
		unsigned char before = at > start ? (unsigned char)word[at - 1] : ' ';
		size_t length = isdigit(before) ? 0 : take_any(masking, word + at, isalpha(before));

		if (!length)
			out_char(masking->out, word[at]);
		at += length ? length : 1;
	}
	masking->length = 0;
}

/* A word may lie across two calls, so the last one is held back. */
static bool pass_bytes(void *context, const char *bytes, size_t size)
{
	struct masking *masking = context;

	for (size_t i = 0; i < size; i++) {
		bool is_in_word = isalnum((unsigned char)bytes[i]) ||
				  (bytes[i] && strchr(".:/-_+", bytes[i]));

		if (!is_in_word || masking->length == MAX_WORD)
			pass_word(masking);
		if (is_in_word) {
			masking->word[masking->length++] = bytes[i];
		} else {
			out_char(masking->out, bytes[i]);
			masking->follows_backslash = bytes[i] == '\\';
		}
	}
	return !masking->out->failed;
}

struct out *mask_text_open(struct mask *mask, struct out *out)
{
	if (!mask)
		return out;

	struct masking *masking = scope_new(mask->scope, struct masking);

	masking->mask = mask;
	masking->out = out;
	return out_open(mask->scope, pass_bytes, masking);
}

void mask_text_close(struct out *masking, struct out *out)
{
	if (masking == out)
		return;
	out_flush(masking);
	pass_word(masking->context);
}

void mask_text_into(struct mask *mask, const char *text, struct out *out)
{
	struct masking masking = { .mask = mask, .out = out };

	pass_bytes(&masking, text, strlen(text));
	pass_word(&masking);
}

void mask_keep_version(struct mask *mask, const char *version)
{
	for (size_t length; mask && version && *(version += strspn(version, " ,()[]"));
	     version += length) {
		length = strcspn(version, " ,()[]");

		const char *word = scope_printf(mask->scope, "%.*s", (int)length, version);
		size_t dots = 0;

		for (const char *at = word; *at; at++)
			dots += *at == '.';
		if (dots >= 3 && !lines_contain(&mask->kept, word))
			*vec_push(mask->scope, &mask->kept) = word;
	}
}
