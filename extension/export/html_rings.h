// SPDX-License-Identifier: GPL-2.0-or-later
/* The HTML report's pictures of rings. */
#pragma once

#include "diagnose/finding.h"
#include "report/request.h"

/* Draws the troubled rings, first those of devices with a finding. None for a clear verdict. */
void html_rings(struct out *out, struct request *request, const struct diagnosis *diagnosis);
