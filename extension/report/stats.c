// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/stats_text.h"
#include "report/units.h"
#include "report/views.h"

#define TEXT_SLICES 60
/* Each takes a screen or two. */
#define MAX_DEVICES_IN_FULL 8

static void json_slowest(struct json *json, const struct trace *trace,
			 const struct stage_stats *stage)
{
	json_array(json, "slowest");
	for (size_t i = 0; i < stage_slowest_count(stage); i++) {
		const struct slow_packet *packet = &stage->slowest[i];

		json_object(json, NULL);
		json_span(json, trace, "duration", packet->span);
		json_point(json, trace, "time", packet->time);
		json_uint(json, "cpu", packet->cpu);
		if (packet->address) {
			json_uint(json, "len", packet->len);
			json_address(json, "skbaddr", packet->address);
		}
		json_end_object(json);
	}
	json_end_array(json);
}

static void json_stage(struct json *json, const struct trace *trace, const char *key,
		       const struct stage_stats *stage)
{
	static const char *const untimed[] = { "unfinished", "dropped", "bypassed", "not_seen" };
	struct histogram_row rows[HISTOGRAM_MAX_ROWS];
	size_t row_count = histogram_rows(&stage->spans, rows);

	json_object(json, key);
	json_uint(json, "count", stage->spans.count);
	for (size_t i = 0; i < FIGURE_COUNT; i++)
		json_span(json, trace, stats_figures[i].key,
			  histogram_percentile(&stage->spans, stats_figures[i].per_mille));
	for (size_t i = 0; i < UNTIMED_COUNT; i++)
		json_uint(json, untimed[i], stage->untimed[i]);
	json_span(json, trace, "oldest_unfinished",
		  stage->untimed[UNTIMED_UNFINISHED] ? stage->oldest_unfinished : NO_TIME);
	json_array(json, "histogram");
	for (size_t i = 0; i < row_count; i++) {
		json_object(json, NULL);
		json_span(json, trace, "from", rows[i].from);
		json_span(json, trace, "below", rows[i].below);
		json_uint(json, "count", rows[i].count);
		json_end_object(json);
	}
	json_end_array(json);
	json_slowest(json, trace, stage);
	json_end_object(json);
}

static void json_level(struct json *json, const char *key, const struct level *level, size_t slices)
{
	if (!level->means) {
		json_null(json, key);
		return;
	}
	json_array(json, key);
	for (size_t i = 0; i < slices; i++) {
		json_key(json, NULL);
		out_millis(json->out, (uint64_t)(level->means[i] * 1e6 + 0.5), 0);
	}
	json_end_array(json);
}

static void stats_json(struct json *json, const struct stats *stats)
{
	const struct trace *trace = stats->trace;

	vec_each(entry, &stats->groups) {
		const struct stats_group *group = *entry;

		json_object(json, NULL);
		json_device(json, trace, group->dev);
		json_index(json, "queue", stats->plan.by == BY_QUEUE ? group->part : NO_INDEX);
		json_index(json, "cpu", stats->plan.by == BY_CPU ? group->part : NO_INDEX);
		json_object(json, "stages");
		for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
			json_stage(json, trace, stage_key(stage), &group->stages[stage]);
		json_end_object(json);
		json_maybe(json, "polls",
			   trace_records(trace, EV_POLL) ? known(group->polls) : UNKNOWN);
		json_maybe(json, "full_budget_polls",
			   trace_records(trace, EV_POLL) ? stats_full_polls(group) : UNKNOWN);
		json_object(json, "held");
		json_point(json, trace, "since", stats->timeline.from);
		json_point(json, trace, "until", stats->timeline.until);
		json_level(json, "driver", &group->in_driver, stats->timeline.slices);
		json_level(json, "qdisc", &group->in_qdisc, stats->timeline.slices);
		json_end_object(json);
		json_end_object(json);
	}
}

static size_t device_count(const struct stats *stats)
{
	size_t count = 0;

	vec_each(group, &stats->groups)
		count += group == stats->groups.items || group[-1]->dev != group[0]->dev;
	return count;
}

void view_stats(struct request *request)
{
	struct trace *trace = request_trace(request, STATS_KINDS);
	struct filter *filter = &request->settings.filter;

	if (request->json)
		json_array(request->json, "stats");
	if (trace) {
		if (filter->queue.known)
			warn(request->target->warnings,
			     "receive events carry no queue number, so queue= leaves them out");
		trace_plan_passes(trace, filter->queue.known ? 1 : 2);

		const struct stats *stats = stats_collect(
			trace, request_devices(request), filter,
			(struct stats_plan){ .by = request->settings.by, .slices = TEXT_SLICES });

		request_print_warnings(request);
		if (!stats->groups.count)
			request_explain_empty(request, "packet");
		else if (request->json)
			stats_json(request->json, stats);
		else if (!request->settings.all && device_count(stats) > MAX_DEVICES_IN_FULL)
			stats_ranking(request->out, stats);
		else
			stats_text(request->out, stats);
	}
	if (request->json)
		json_end_array(request->json);
}
