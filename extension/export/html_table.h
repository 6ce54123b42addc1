// SPDX-License-Identifier: GPL-2.0-or-later
/* The sections and tables of the HTML report. */
#pragma once

#include "report/request.h"

#define MAX_TABLE_ROWS 100

struct page {
	struct request *request;
	/* The body, and the menu, which is written before it. */
	struct out *out, *menu;
};

void page_section(const struct page *page, const char *id, const char *title);
/* Does nothing for NULL. */
void page_note(const struct page *page, const char *text);

struct html_table {
	const struct page *page;
	/* Separated by |. A column whose title begins with # holds numbers. */
	const char *titles;
	size_t rows;
};

/* The first row opens the table. `tone` is "", or "bad" or "doubt" for a row that stands out. */
void table_add(struct html_table *table, const char *tone, const char *const *cells);
#define table_row(table, tone, ...) table_add(table, tone, (const char *const[]){ __VA_ARGS__ })
/* `rest` is the file of a ticket that has the rows beyond MAX_TABLE_ROWS. */
void table_end(struct html_table *table, const char *rest);
