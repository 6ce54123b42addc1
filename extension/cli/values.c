// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/values.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define MAX_ENDPOINT 64

/* Advances `text`. False with no digit, or on overflow. */
static bool take_digits(const char **text, uint64_t *number)
{
	const char *start = *text;

	for (*number = 0; isdigit((unsigned char)**text); (*text)++)
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, (unsigned)(**text - '0'), number))
			return false;
	return *text != start;
}

/* A decimal number times `unit`, in integers: a double would lose the nanoseconds of a long uptime.
 */
static bool scale_decimal(const char *text, const char *end, uint64_t unit, uint64_t *result)
{
	bool has_whole = *text != '.';
	uint64_t whole = 0;

	if ((has_whole && !take_digits(&text, &whole)) ||
	    __builtin_mul_overflow(whole, unit, result) || *result > INT64_MAX)
		return false;
	if (text == end)
		return true;
	if (*text++ != '.' || (text == end && !has_whole))
		return false;
	for (; text < end && isdigit((unsigned char)*text); text++) {
		unit /= 10;
		*result += (unsigned)(*text - '0') * unit;
	}
	return text == end;
}

static const char *end_of_number(const char *text)
{
	return text + strspn(text, "0123456789.");
}

static bool is_one_of(const char *word, const char *choices)
{
	size_t length = strlen(word);

	for (const char *at = choices; *at; at += strcspn(at, " "), at += *at == ' ')
		if (strcspn(at, " ") == length && strncasecmp(at, word, length) == 0)
			return true;
	return false;
}

const char *parse_number(const char *text, uint64_t most, struct maybe *number)
{
	number->known = take_digits(&text, &number->value) && number->value <= most &&
			(!*text || (most == 100 && same_text(text, "%")));
	if (number->known)
		return NULL;
	return most == UINT16_MAX ? "a number from 0 to 65535"
	       : most == 100	  ? "a whole percentage"
				  : "a whole number";
}

const char *parse_duration(const char *text, struct maybe *ns)
{
	static const struct {
		const char *names;
		uint64_t ns;
	} units[] = {
		{ "ns nsec", 1 },
		{ "us usec \xc2\xb5s \xce\xbcs", 1000 },
		{ "ms msec", NS_PER_MS },
		{ "s sec secs second seconds", NS_PER_SEC },
		{ "m min mins minute minutes", 60 * NS_PER_SEC },
		{ "h hr hour hours", 3600 * NS_PER_SEC },
		{ "d day days", 86400 * NS_PER_SEC },
	};
	const char *end = end_of_number(text);
	const char *unit = end + strspn(end, " ");

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		/* A bare number could be any unit, unless it is 0. */
		if (!is_one_of(unit, units[i].names) && !same_text(text, "0"))
			continue;
		ns->known = scale_decimal(text, end, units[i].ns, &ns->value);
		if (ns->known)
			return NULL;
	}
	return "a duration with its unit, such as 500us, 2ms or 1.5s";
}

const char *parse_point(const char *text, bool in_ns, uint64_t *time)
{
	/* The log's brackets and the colon of the kernel's trace text get pasted along. */
	text += strspn(text, "[ ");

	const char *end = end_of_number(text), *unit = end + strspn(end, " ");

	if (in_ns && (!*unit || is_one_of(unit, "s sec : ]")) &&
	    scale_decimal(text, end, NS_PER_SEC, time))
		return NULL;
	if (!in_ns && take_digits(&text, time) && (!*text || is_one_of(text, "ticks :")))
		return NULL;
	return in_ns ? "seconds" : "a count of ticks, which is what this trace's clock gives";
}

static bool parse_prefix(const char *text, struct prefix *prefix)
{
	const char *slash = strchr(text, '/');
	size_t length = slash ? (size_t)(slash - text) : strlen(text);
	bool bracketed = length > 2 && text[0] == '[' && text[length - 1] == ']';
	char address[MAX_ENDPOINT];
	struct maybe bits;

	snprintf(address, sizeof(address), "%.*s", (int)length - 2 * bracketed, text + bracketed);
	prefix->version = strchr(address, ':') ? 6 : 4;
	bits = known(prefix->version == 4 ? 32 : 128);
	if (inet_pton(prefix->version == 4 ? AF_INET : AF_INET6, address, prefix->bytes) != 1 ||
	    (slash && parse_number(slash + 1, bits.value, &bits)))
		return false;
	prefix->bits = (uint8_t)bits.value;
	return true;
}

const char *parse_endpoint(const char *text, struct prefix *prefix)
{
	static const char expected[] =
		"an IPv4 or IPv6 address, such as 10.0.0.0/24, 10.0.0.1:53 or [fd00::1]:53";
	char host[MAX_ENDPOINT];

	*prefix = (struct prefix){ 0 };
	if (strlen(text) >= sizeof(host))
		return expected;
	snprintf(host, sizeof(host), "%s", text);

	/* Without brackets, every colon of an IPv6 address is its own. */
	char *colon = strchr(host + (*host == '[' ? strcspn(host, "]") : 0), ':');

	if (colon && !strchr(colon + 1, ':')) {
		*colon = '\0';
		if (!same_text(colon + 1, "*") &&
		    parse_number(colon + 1, UINT16_MAX, &prefix->port))
			return expected;
	}
	return (prefix->port.known && same_text(host, "*")) || parse_prefix(host, prefix)
		       ? NULL
		       : expected;
}

const char *parse_queue(const char *text, struct maybe *queue)
{
	/* As sysfs, the findings and the rings name one. */
	static const char *const prefixes[] = { "tx-", "txq", "tx", "output." };
	size_t skipped = 0;

	for (size_t i = 0; i < COUNT_OF(prefixes) && !skipped; i++)
		if (strncasecmp(text, prefixes[i], strlen(prefixes[i])) == 0)
			skipped = strlen(prefixes[i]);
	return parse_number(text + skipped + strspn(text + skipped, " "), UINT16_MAX, queue)
		       ? "a transmit queue, such as 0 or tx-0"
		       : NULL;
}

/* The views write a task as 91:name. */
const char *parse_pid(const char *text, struct maybe *pid)
{
	pid->known = take_digits(&text, &pid->value) && pid->value <= INT32_MAX &&
		     (!*text || *text == ':');
	return pid->known ? NULL : "a whole number";
}

/* No device has a space in its name. Only the dump can tell whether a comma is part of one. */
const char *parse_devices(struct scope *scope, const char *text, struct lines *lists)
{
	if (!text[strspn(text, ", ")])
		return "a device name, such as eth0 or eth0,eth1";
	for (size_t length; *(text += strspn(text, " ")); text += length) {
		length = strcspn(text, " ");
		*vec_push(scope, lists) = text_escape(scope, text, length);
	}
	return NULL;
}

const char *parse_cpus(struct scope *scope, const char *text, struct filter *filter)
{
	static const char expected[] = "a list of CPUs, such as 0,2-5";
	size_t before = filter->cpus.count;

	if (is_one_of(text, "a all"))
		text = "0-65535";
	while (*(text += strspn(text, ", "))) {
		uint64_t first, last;

		if (!take_digits(&text, &first))
			return expected;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_digits(&text, &last))
				return expected;
		}
		if (first > last || last >= MAX_CPUS)
			return expected;
		*vec_push(scope, &filter->cpus) =
			(struct cpu_range){ (uint32_t)first, (uint32_t)last };
	}
	return filter->cpus.count > before ? NULL : expected;
}

const char *parse_netns(const char *text, struct maybe *inode, bool *is_host)
{
	*is_host = is_one_of(text, "host init_net");
	if (*is_host)
		return NULL;
	/* As readlink shows /proc/PID/ns/net. */
	text += starts_with(text, "net:") ? strlen("net:") : 0;
	text += *text == '[';
	inode->known = take_digits(&text, &inode->value) && (!*text || same_text(text, "]"));
	return inode->known ? NULL : "host, or a namespace's inode number as `state` shows it";
}

const char *parse_address(const char *text, struct maybe *address)
{
	text += strncasecmp(text, "0x", 2) == 0 ? 2 : 0;

	size_t digits = strspn(text, "0123456789abcdefABCDEF");

	*address = known(strtoull(text, NULL, 16));
	return address->value && digits <= 16 && !text[digits] ? NULL : "an address in hex";
}
