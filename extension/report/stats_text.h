// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of the `stats` view, and the wording that its JSON and the HTML report share. */
#pragma once

#include "analysis/stats.h"
#include "util/json.h"

#define FIGURE_COUNT 5

struct figure {
	const char *key, *title;
	unsigned per_mille;
};

/* min, p50, p99, p99.9 and max. */
extern const struct figure stats_figures[FIGURE_COUNT];

void stats_text(struct out *out, const struct stats *stats);
/* A line for each of the devices with most trouble and traffic. */
void stats_ranking(struct out *out, const struct stats *stats);

/* "6 unfinished (the oldest for 4.4 s), 2 dropped"; NULL if every packet was timed. */
const char *stats_untimed_text(const struct trace *trace, enum stage stage,
			       const struct stage_stats *counts);

const char *stats_polls_text(struct scope *scope, const struct stats_group *group);

/* Polls carry their work and budget only since Linux 4.8. */
static inline struct maybe stats_full_polls(const struct stats_group *group)
{
	return group->polls_lack_budget ? UNKNOWN : known(group->full_polls);
}
