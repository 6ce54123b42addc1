// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/reasons.h"

#include "events/event.h"
#include "events/notation.h"

const char *reason_name(struct reasons *reasons, int32_t reason)
{
	if (reason == ABSENT || !reasons->kfree)
		return NULL;
	if (!reasons->loaded)
		reasons->names = notation_of(reasons->formats, reasons->kfree, "reason").names;
	reasons->loaded = true;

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

bool reason_is_of_qdisc(struct reasons *reasons, int32_t reason)
{
	const char *name = reason_name(reasons, reason);

	return name && (starts_with(name, "QDISC_") || starts_with(name, "CAKE_") ||
			starts_with(name, "FQ_"));
}
