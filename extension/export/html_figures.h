// SPDX-License-Identifier: GPL-2.0-or-later
/* The pictures and tables of one device in the HTML report. */
#pragma once

#include "analysis/stats.h"
#include "diagnose/finding.h"
#include "export/html_axis.h"

/* Whether the finding has a start that can be placed in the trace. */
bool html_can_place(const struct diagnosis *diagnosis, const struct finding *finding);

/* `group` must have series. */
void html_timeline(const struct axis *axis, const struct stats *stats,
		   const struct stats_group *group);
void html_stages(struct out *out, const struct stats *stats, const struct stats_group *group);
