// SPDX-License-Identifier: GPL-2.0-or-later
#include "netdev/log_names.h"

#include <ctype.h>

typedef const char *masker(struct mask *mask, const char *name);

static const char *mask_user(struct mask *mask, const char *name)
{
	return mask_name(mask, "user", name);
}

static const char *mask_other(struct mask *mask, const char *name)
{
	return mask_name(mask, "text", name);
}

/* In a line that has `sign`, the name lies between two texts. An empty one is the line's edge. */
static const struct place {
	const char *sign, *before, *after;
	masker *mask;
	/* The name is followed by this character and a number. */
	char before_pid;
} places[] = {
	{ "soft lockup", "! [", "]", mask_program, ':' },
	{ "blocked for more", "task ", " blocked for", mask_program, ':' },
	{ "", "", ": page allocation failure", mask_program, 0 },
	{ "page allocation failure", "cpuset=", ",", mask_other, 0 },
	{ "scheduling while atomic", "atomic: ", "/0x", mask_program, '/' },
	{ "BUG: ", " in process ", " pfn", mask_program, 0 },
	{ "WARNING: ", ", CPU#", "", mask_other, 0 },
	{ "", " by task ", "", mask_program, '/' },
	{ "", "Comm: ", " ", mask_program, 0 },
	{ "", "comm=\"", "\"", mask_program, 0 },
	{ "", "exe=\"", "\"", mask_path, 0 },
	{ "", "acct=\"", "\"", mask_user, 0 },
	{ "", "process `", "'", mask_program, 0 },
	{ "", "process '", "'", mask_program, 0 },
	{ "", "warning: `", "'", mask_program, 0 },
	{ "", "netlink: '", "'", mask_program, 0 },
	{ "nfs: server ", "nfs: server ", " ", mask_host, 0 },
	{ "lockd: server ", "lockd: server ", " ", mask_host, 0 },
	{ "CIFS", "\\\\", " ", mask_host, 0 },
};

static const char *replaced(struct mask *mask, const char *text, const char *start, const char *end,
			    const char *stand_in)
{
	return scope_printf(mask->scope, "%.*s%s%s", (int)(start - text), text, stand_in, end);
}

static const char *mask_place(struct mask *mask, const struct place *place, const char *text)
{
	const char *start = strstr(text, place->sign) ? strstr(text, place->before) : NULL;

	if (!start)
		return text;
	start += strlen(place->before);

	const char *end = *place->after ? strstr(start, place->after) : NULL;

	if (!end && !*place->before)
		return text;
	end = end ? end : start + strlen(start);

	const char *pid = end;

	while (pid > start && isdigit((unsigned char)pid[-1]))
		pid--;
	if (place->before_pid && pid > start && pid[-1] == place->before_pid)
		end = pid - 1;
	return replaced(
		mask, text, start, end,
		place->mask(mask, scope_printf(mask->scope, "%.*s", (int)(end - start), start)));
}

const char *log_mask_names(struct mask *mask, const char *text)
{
	/* A firewall's line begins with the words that its rule was given. */
	const char *packet = mask && strstr(text, " OUT=") ? strstr(text, "IN=") : NULL;

	if (packet)
		return packet;
	for (size_t i = 0; mask && i < COUNT_OF(places); i++)
		text = mask_place(mask, &places[i], text);
	return text;
}

static const char *mask_word(struct mask *mask, const char *word, const char *host,
			     const char *text)
{
	const size_t length = strlen(word);

	for (const char *at = text; length && (at = strstr(at, word));) {
		if ((at > text && isalnum((unsigned char)at[-1])) ||
		    isalnum((unsigned char)at[length])) {
			at++;
			continue;
		}

		const char *stand_in = mask_host(mask, host);
		size_t done = (size_t)(at - text) + strlen(stand_in);

		text = replaced(mask, text, at, at + length, stand_in);
		at = text + done;
	}
	return text;
}

const char *log_mask_host(struct mask *mask, const char *host, const char *text)
{
	if (!mask || !host || mask_host(mask, host) == host)
		return text;
	text = mask_word(mask, host, host, text);
	if (!strchr(host, '.'))
		return text;
	return mask_word(mask, scope_printf(mask->scope, "%.*s", (int)strcspn(host, "."), host),
			 host, text);
}
