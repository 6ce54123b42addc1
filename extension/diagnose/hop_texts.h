// SPDX-License-Identifier: GPL-2.0-or-later
/* What a finding calls the hop that stops traffic, and what to do about it. */
#pragma once

#include "path/path.h"

struct hop_text {
	const char *hop, *place, *next_step;
};

const struct hop_text *hop_text_of(const struct hop *hop);
