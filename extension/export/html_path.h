// SPDX-License-Identifier: GPL-2.0-or-later
/* The pictures of the HTML report that need no trace: a flow's path, and the stack of devices. */
#pragma once

#include "export/html_table.h"
#include "path/path.h"

/* That of a flow which the first finding holds up; NULL if none is known. */
const struct path *html_stuck_path(struct request *request);
void html_path(const struct page *page, const struct path *path);
/* What each hop rests on. */
void html_hops(const struct page *page, const struct path *path);

void html_devices(const struct page *page);
