// SPDX-License-Identifier: GPL-2.0-or-later
/* The views that the HTML report holds, as tables. Each is a section. */
#pragma once

#include "export/html_table.h"

void html_evidence(const struct page *page);
void html_waiting(const struct page *page);
void html_sockets(const struct page *page);
void html_log(const struct page *page);
void html_host(const struct page *page);
void html_counters(const struct page *page);
