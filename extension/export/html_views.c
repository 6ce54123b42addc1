// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html_views.h"

#include "export/template.h"

void html_view(struct out *out, struct request *request, const char *id, const char *title,
	       void (*show)(struct request *request))
{
	/* A copy, so that a view with nothing to show does not fail the export. */
	struct request inner = *request;

	inner.out = out_open_memory(request->scope);
	inner.json = NULL;
	inner.problem = NULL;
	/* The report has a part of its own for them. */
	inner.warnings_printed = SIZE_MAX;
	show(&inner);
	put_part(out, "view", { "id", id }, { "title", title },
		 { "text", out_memory_text(inner.out) });
}
