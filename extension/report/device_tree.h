// SPDX-License-Identifier: GPL-2.0-or-later
/* The devices in a few lines: ports under their bond or bridge, VLANs under their device. */
#pragma once

#include "diagnose/finding.h"
#include "report/request.h"

/* At most `most` lines, of which the last two count what was left out. Needs links_read(). */
struct lines device_tree(struct request *request, const struct diagnosis *diagnosis, size_t most);
