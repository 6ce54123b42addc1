// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/notation.h"

#include <ctype.h>

#include "util/text.h"

#define MAX_HEX_DIGITS 16

/* Pairs such as { 2, "NO_SOCKET" }, or with an enumerator's name, up to the closing bracket. */
static void read_names(struct target *target, const char *text, struct map *names)
{
	for (int depth = 1; *text && depth; text++) {
		depth += (*text == '(') - (*text == ')');
		if (*text != '{')
			continue;

		const char *key = text + 1 + strspn(text + 1, " ");
		size_t key_length = strcspn(key, " ,{}");
		const char *quote = key + key_length + strspn(key + key_length, " ,");

		if (*quote != '"' || !key_length)
			continue;

		struct maybe number =
			isdigit((unsigned char)*key)
				? known(strtoul(key, NULL, 0))
				: target_enumerator(target,
						    text_escape(target->scope, key, key_length));
		const char *name = text_escape(target->scope, quote + 1, strcspn(quote + 1, "\""));

		if (number.known)
			map_put(target->scope, names, (uint32_t)number.value, (void *)name);
	}
}

/* What follows the first `before`, `field` and `after` in a row, or NULL. */
static const char *behind(struct scope *scope, const char *text, const char *before,
			  const char *field, const char *after)
{
	char *wanted = scope_printf(scope, "%s%s%s", before, field, after);
	const char *found = text ? strstr(text, wanted) : NULL;

	found = found ? found + strlen(wanted) : NULL;
	scope_free(scope, wanted);
	return found;
}

struct notation notation_of(struct formats *formats, const struct format *format, const char *field)
{
	struct scope *scope = formats->target->scope;
	const char *text = format_print_text(formats, format);
	const char *symbols = behind(scope, text, "__print_symbolic(REC->", field, ",");
	const char *flags = behind(scope, text, "__print_flags(REC->", field, ",");
	const char *hex = behind(scope, text, " ", field, "=0x%");
	struct notation notation = { .is_flags = flags && !symbols };

	if (symbols || flags)
		read_names(formats->target, symbols ? symbols : flags, &notation.names);
	notation.is_hex = hex || flags || behind(scope, text, " ", field, "=%#");
	notation.digits = hex ? (int)min_u64(strtoul(hex, NULL, 10), MAX_HEX_DIGITS) : 0;
	return notation;
}

bool notation_put(struct out *out, const struct notation *notation, uint64_t value)
{
	const char *name = map_get(&notation->names, value);

	if (name) {
		out_text(out, name);
		return true;
	}
	for (uint64_t bit = 1; notation->is_flags && bit <= UINT32_MAX; bit *= 2) {
		if (!(value & bit) || !(name = map_get(&notation->names, bit)))
			continue;
		value &= ~bit;
		out_printf(out, "%s%s", name, value ? "|" : "");
		if (!value)
			return true;
	}
	if (notation->is_hex)
		out_printf(out, "0x%0*" PRIx64, notation->digits, value);
	return notation->is_hex;
}
