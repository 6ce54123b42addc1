// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html_table.h"

#include "export/template.h"
#include "util/advice.h"

void page_section(const struct page *page, const char *id, const char *title)
{
	put_part(page->menu, "menu-item", { "id", id }, { "title", title });
	put_part(page->out, "heading", { "id", id }, { "title", title });
}

void page_note(const struct page *page, const char *text)
{
	if (text)
		put_part(page->out, "note", { "text", advice_for(page->out, text) });
}

/* With no `cells`, the titles. */
static void put_row(const struct html_table *table, const char *tone, const char *const *cells)
{
	struct out *out = table->page->out;

	put_part(out, "row", { "tone", tone });
	for (const char *title = table->titles; title; title = strchr(title, '|')) {
		title += *title == '|';

		bool is_number = *title == '#';
		const char *text = cells ? advice_for(out, *cells++)
					 : scope_printf(out->scope, "%.*s",
							(int)strcspn(title + is_number, "|"),
							title + is_number);

		put_part(out, cells ? "cell" : "title", { "kind", is_number ? "number" : "text" },
			 { "text", text ? text : "unknown" });
	}
	put_plain_part(out, "row-end");
}

void table_add(struct html_table *table, const char *tone, const char *const *cells)
{
	if (!table->rows) {
		put_plain_part(table->page->out, "table");
		put_row(table, "titles", NULL);
	}
	if (table->rows++ < MAX_TABLE_ROWS)
		put_row(table, tone, cells);
}

void table_end(struct html_table *table, const char *rest)
{
	if (table->rows)
		put_plain_part(table->page->out, "table-end");
	if (table->rows > MAX_TABLE_ROWS)
		page_note(table->page, scope_printf(table->page->out->scope,
						    "%zu more rows are in a ticket's %s.",
						    table->rows - MAX_TABLE_ROWS, rest));
	table->rows = 0;
}
