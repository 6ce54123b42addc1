// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/stats_rank.h"

uint64_t stats_untimed(const struct stats_group *group, enum untimed why)
{
	uint64_t count = 0;

	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		count += group->stages[stage].untimed[why];
	return count;
}

static uint64_t packets_of(const struct stats_group *group)
{
	return stage_total(&group->stages[STAGE_SOFTIRQ_TO_RECEIVE]) +
	       stage_total(&group->stages[STAGE_QDISC]);
}

static int most_telling_first(const void *a, const void *b)
{
	const struct stats_group *first = *(struct stats_group *const *)a;
	const struct stats_group *second = *(struct stats_group *const *)b;
	int order = compare_u64(stats_untimed(second, UNTIMED_UNFINISHED),
				stats_untimed(first, UNTIMED_UNFINISHED));

	/* A few drops in each of many containers must not push the NICs off the screen. */
	order = order ? order : second->is_hardware - first->is_hardware;
	order = order ? order
		      : compare_u64(stats_untimed(second, UNTIMED_DROPPED),
				    stats_untimed(first, UNTIMED_DROPPED));
	order = order ? order : compare_u64(packets_of(second), packets_of(first));
	order = order ? order : compare_u64(first->dev, second->dev);
	return order ? order : first->part - second->part;
}

struct stats_group **stats_ranked(const struct stats *stats)
{
	VEC(struct stats_group *) ranked = { 0 };

	vec_each(group, &stats->groups)
		*vec_push(stats->trace->scope, &ranked) = *group;
	vec_sort(&ranked, most_telling_first);
	return ranked.items;
}
