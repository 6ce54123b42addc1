// SPDX-License-Identifier: GPL-2.0-or-later
/* Shows views one after another, as text or as one JSON document. */
#pragma once

#include "cli/vocabulary.h"

void show_views(struct request *request, const struct view *const *views, size_t count);
