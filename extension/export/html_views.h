// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of the HTML report that are a view's text. */
#pragma once

#include "report/request.h"

/* `id` is the view's name, for links to it. */
void html_view(struct out *out, struct request *request, const char *id, const char *title,
	       void (*show)(struct request *request));
