// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/reasons.h"

#include <ctype.h>

#include "events/event.h"
#include "util/text.h"

/* The print format holds pairs such as { 2, "NO_SOCKET" }, or with the enumerator's name. */
static void load(struct reasons *reasons)
{
	struct target *target = reasons->formats->target;
	const char *text = format_print_text(reasons->formats, reasons->kfree);

	reasons->loaded = true;
	while (text && (text = strchr(text, '{'))) {
		const char *key = text + 1 + strspn(text + 1, " ");
		size_t key_length = strcspn(key, " ,{}");
		const char *quote = key + key_length + strspn(key + key_length, " ,");

		text++;
		if (*quote != '"' || !key_length)
			continue;

		struct maybe number =
			isdigit((unsigned char)*key)
				? known(strtoul(key, NULL, 0))
				: target_enumerator(target,
						    text_escape(target->scope, key, key_length));
		const char *name = text_escape(target->scope, quote + 1, strcspn(quote + 1, "\""));

		if (number.known)
			map_put(target->scope, &reasons->names, (uint32_t)number.value,
				(void *)name);
	}
}

const char *reason_name(struct reasons *reasons, int32_t reason)
{
	if (reason == ABSENT || !reasons->kfree)
		return NULL;
	if (!reasons->loaded)
		load(reasons);

	struct scope *scope = reasons->formats->target->scope;
	char *name = map_get(&reasons->names, (uint32_t)reason);

	if (!name) {
		name = scope_printf(scope, "0x%x", (unsigned)reason);
		map_put(scope, &reasons->names, (uint32_t)reason, name);
	}
	return name;
}

bool reason_is_specific(struct reasons *reasons, int32_t reason)
{
	const char *name = reason_name(reasons, reason);

	/* With the names unreadable, the lowest numbers may be the unspecific ones. */
	if (!name || (name[0] == '0' && reason >= 0 && reason <= 2))
		return false;
	return !same_text(name, "NOT_SPECIFIED") && !same_text(name, "CONSUMED");
}
