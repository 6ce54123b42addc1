// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/template.h"

#include <stdio.h>

#include "util/embed.h"

#define PART_MARK "<!--part "
#define LONG_MARK "|long"
#define LONGEST_WORD 64

EMBED_TEXT(report_template, "extension/export/report.html");

static void put_escaped(struct out *out, const char *text, size_t most)
{
	for (size_t written = 0; *text; text++) {
		bool is_plain =
			(*text >= ' ' && *text <= '~' && !strchr("<>&\"'", *text)) || *text == '\n';

		written += is_plain ? 1 : sizeof("&#255;") - 1;
		/* Half an address would not be known for one, and so escape `mask`. */
		if (written >
		    most + (is_plain && *text != ' ' && *text != '\n' ? LONGEST_WORD : 0)) {
			out_text(out, " [cut here, to keep the report small]");
			return;
		}
		if (is_plain)
			out_char(out, *text);
		else
			out_printf(out, "&#%u;", (unsigned char)*text);
	}
}

/* Returns where the template goes on. */
static const char *fill_slot(struct out *out, const char *name, const struct slot *slots)
{
	size_t length = strcspn(name, "|}");
	bool is_long = starts_with(name + length, LONG_MARK);

	for (; slots && slots->name; slots++)
		if (strlen(slots->name) == length && starts_with(name, slots->name) && slots->value)
			put_escaped(out, slots->value,
				    is_long ? MAX_BYTES_IN_A_LONG_VALUE : MAX_BYTES_IN_A_VALUE);
	return name + length + (is_long ? strlen(LONG_MARK) : 0) + strlen("}}");
}

void template_fill(struct out *out, const char *part, const struct slot *slots)
{
	char mark[64];

	snprintf(mark, sizeof(mark), PART_MARK "%s-->\n", part);

	const char *at = strstr(report_template, mark);

	for (at = at ? at + strlen(mark) : ""; *at && !starts_with(at, PART_MARK);) {
		if (starts_with(at, "{{"))
			at = fill_slot(out, at + strlen("{{"), slots);
		else
			out_char(out, *at++);
	}
}
