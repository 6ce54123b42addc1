// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/stats_text.h"

#include "analysis/stats_rank.h"
#include "report/units.h"

#define BAR_WIDTH 40
#define TITLE_WIDTH 23
#define MAX_RANKED 20

const struct figure stats_figures[FIGURE_COUNT] = {
	{ "min", "min", 0 },	  { "p50", "p50", 500 },  { "p99", "p99", 990 },
	{ "p999", "p99.9", 999 }, { "max", "max", 1000 },
};

const char *stats_untimed_text(const struct trace *trace, enum stage stage,
			       const struct stage_stats *counts)
{
	static const char *const bypassed[STAGE_COUNT] = {
		[STAGE_IRQ_TO_SOFTIRQ] = "with no interrupt",
		[STAGE_SOFTIRQ_TO_RECEIVE] = "outside NET_RX",
		[STAGE_RECEIVE_TO_APPLICATION] = "forwarded or kept by the kernel",
	};
	static const char *const not_seen[STAGE_COUNT] = {
		"start or end not seen", "start not seen", "unread or end not seen",
		"start or end not seen", "end not seen",
	};
	const uint64_t *count = counts->untimed;
	struct scope *scope = trace->scope;
	struct lines parts = { 0 };

	if (count[UNTIMED_UNFINISHED])
		lines_add(scope, &parts, "%" PRIu64 " UNFINISHED (the oldest for %s)",
			  count[UNTIMED_UNFINISHED],
			  format_span(trace, counts->oldest_unfinished).text);
	if (count[UNTIMED_DROPPED])
		lines_add(scope, &parts, "%" PRIu64 " dropped", count[UNTIMED_DROPPED]);
	if (count[UNTIMED_BYPASSED])
		lines_add(scope, &parts, "%" PRIu64 " %s", count[UNTIMED_BYPASSED],
			  bypassed[stage]);
	if (count[UNTIMED_NOT_SEEN])
		lines_add(scope, &parts, "%" PRIu64 " %s", count[UNTIMED_NOT_SEEN],
			  not_seen[stage]);
	return parts.count ? lines_join(scope, &parts, parts.count) : NULL;
}

const char *stats_polls_text(struct scope *scope, const struct stats_group *group)
{
	return scope_printf(scope, "polls: %" PRIu64 "; with the whole budget used: %s",
			    group->polls, format_number(stats_full_polls(group)).text);
}

static const char *group_title(const struct stats *stats, const struct stats_group *group)
{
	const char *label = trace_label(stats->trace, group->dev);
	struct scope *scope = stats->trace->scope;

	if (group->part >= 0)
		return scope_printf(scope, "%s, %s %d", label,
				    stats->plan.by == BY_CPU ? "cpu" : "queue", group->part);
	return stats->plan.by == BY_QUEUE ? scope_printf(scope, "%s, queue not known", label)
					  : label;
}

static void put_heading(struct out *out, const struct stats *stats, const struct stats_group *group)
{
	out_text(out, group_title(stats, group));
	out_text(out, "\n  ");
	out_left(out, "stage", TITLE_WIDTH);
	out_right(out, "count", 9);
	for (size_t i = 0; i < FIGURE_COUNT; i++)
		out_right(out, stats_figures[i].title, 9);
	out_char(out, '\n');
}

static void put_figures(struct out *out, const struct trace *trace, enum stage stage,
			const struct stage_stats *counts)
{
	const char *untimed = stats_untimed_text(trace, stage, counts);

	out_text(out, "  ");
	out_left(out, stage_title(stage), TITLE_WIDTH);
	out_uint(out, counts->spans.count, 9);
	for (size_t i = 0; i < FIGURE_COUNT; i++) {
		uint64_t span = histogram_percentile(&counts->spans, stats_figures[i].per_mille);

		out_char(out, ' ');
		out_right(out, span == NO_TIME ? "-" : format_span(trace, span).text, 8);
	}
	out_char(out, '\n');
	if (untimed)
		out_wrapped(out, "    not timed:", 15, untimed);
}

static void put_level(struct out *out, const struct stats *stats, const char *place,
		      const struct level *level)
{
	static const char shades[] = " .:-=+*#";
	const int darkest = sizeof(shades) - 2;
	const struct timeline *timeline = &stats->timeline;

	if (!level->means)
		return;

	size_t peak = highest_of(level->means, timeline->slices);

	out_text(out, "  ");
	out_left(out, place, 9);
	out_char(out, '|');
	for (size_t i = 0; i < timeline->slices; i++) {
		double share = level->means[peak] > 0 ? level->means[i] / level->means[peak] : 0;

		out_char(out, shades[(share > 0) +
				     min_u64((uint64_t)(int64_t)(share * darkest), darkest - 1)]);
	}
	out_printf(out, "| %.*f\n", level->means[peak] < 1 ? 4 : 1, level->means[peak]);
}

/* Text that is the same for every group, of which there may be thousands. */
struct frame {
	const char *above, *below;		    /* the packets in flight */
	const char *row_labels[HISTOGRAM_MAX_ROWS]; /* by doubling, once one was needed */
};

static struct frame frame_of(const struct trace *trace, const struct timeline *timeline)
{
	struct phrase slice =
		format_span(trace, (timeline->until - timeline->from) / timeline->slices);

	return (struct frame){
		.above = scope_printf(trace->scope,
				      "\n  packets in flight, as the mean of each %-32s # is\n",
				      slice.text),
		.below = scope_printf(trace->scope, "%11s%-31s%31s\n", "",
				      format_point(trace, timeline->from).text,
				      format_point(trace, timeline->until).text),
	};
}

static void put_held(struct out *out, const struct stats *stats, const struct stats_group *group,
		     const struct frame *frame)
{
	if (!group->in_driver.means && !group->in_qdisc.means)
		return;
	out_text(out, frame->above);
	put_level(out, stats, "driver", &group->in_driver);
	put_level(out, stats, "qdisc", &group->in_qdisc);
	out_text(out, frame->below);
}

static const char *row_label(const struct trace *trace, struct frame *frame,
			     const struct histogram_row *row)
{
	const char **label = &frame->row_labels[bit_length(row->from)];

	if (!*label)
		*label = scope_printf(trace->scope, "%12s to %8s",
				      format_span(trace, row->from).text,
				      format_span(trace, row->below).text);
	return *label;
}

static void put_histogram(struct out *out, const struct trace *trace, const struct histogram *spans,
			  struct frame *frame)
{
	struct histogram_row rows[HISTOGRAM_MAX_ROWS];
	size_t count = histogram_rows(spans, rows);
	uint64_t most = 1;

	for (size_t i = 0; i < count; i++)
		most = max_u64(most, rows[i].count);
	for (size_t i = 0; i < count; i++) {
		if (!rows[i].count)
			continue;
		out_text(out, row_label(trace, frame, &rows[i]));
		out_uint(out, rows[i].count, 10);
		out_char(out, ' ');
		out_repeat(out, '#', (rows[i].count * BAR_WIDTH + most - 1) / most);
		out_char(out, '\n');
	}
}

static void put_slowest(struct out *out, const struct trace *trace, const struct stage_stats *stage)
{
	for (size_t i = 0; i < stage_slowest_count(stage); i++) {
		const struct slow_packet *packet = &stage->slowest[i];

		out_right(out, i ? "" : "slowest:", 12);
		out_right(out, format_span(trace, packet->span).text, 12);
		out_text(out, "  since=");
		if (trace->buffer->clock_in_ns)
			out_seconds(out, packet->time, 0);
		else
			out_uint(out, packet->time, 0);
		out_text(out, " cpu=");
		out_uint(out, packet->cpu, 0);
		if (packet->address) {
			out_text(out, "  len ");
			out_uint(out, packet->len, 0);
		}
		out_char(out, '\n');
	}
}

static void put_group(struct out *out, const struct stats *stats, const struct stats_group *group,
		      struct frame *frame)
{
	put_heading(out, stats, group);
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		if (stage_total(&group->stages[stage]))
			put_figures(out, stats->trace, stage, &group->stages[stage]);
	if (group->polls)
		out_printf(out, "  %s\n", stats_polls_text(out->scope, group));
	put_held(out, stats, group, frame);
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
		if (!group->stages[stage].spans.count)
			continue;
		out_text(out, "\n  ");
		out_text(out, stage_title(stage));
		out_char(out, '\n');
		put_histogram(out, stats->trace, &group->stages[stage].spans, frame);
		put_slowest(out, stats->trace, &group->stages[stage]);
	}
}

void stats_text(struct out *out, const struct stats *stats)
{
	struct frame frame = frame_of(stats->trace, &stats->timeline);

	vec_each(group, &stats->groups) {
		if (group != stats->groups.items)
			out_char(out, '\n');
		put_group(out, stats, *group, &frame);
	}
}

static void put_ranked(struct out *out, const struct stats *stats, const struct stats_group *group)
{
	uint64_t slowest = NO_TIME;

	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		slowest =
			known_max(slowest, histogram_percentile(&group->stages[stage].spans, 1000));
	out_printf(out, "%-34s %9" PRIu64 " %9" PRIu64 " %10" PRIu64 " %7" PRIu64 " %8s\n",
		   group_title(stats, group), stage_total(&group->stages[STAGE_SOFTIRQ_TO_RECEIVE]),
		   stage_total(&group->stages[STAGE_QDISC]),
		   stats_untimed(group, UNTIMED_UNFINISHED), stats_untimed(group, UNTIMED_DROPPED),
		   slowest == NO_TIME ? "-" : format_span(stats->trace, slowest).text);
}

void stats_ranking(struct out *out, const struct stats *stats)
{
	struct stats_group **ranked = stats_ranked(stats);
	size_t count = stats->groups.count;

	out_printf(out, "%-34s %9s %9s %10s %7s %8s\n", "device", "received", "sent", "unfinished",
		   "dropped", "slowest");
	for (size_t i = 0; i < min_u64(count, MAX_RANKED); i++)
		put_ranked(out, stats, ranked[i]);
	if (count > MAX_RANKED)
		out_printf(out, "and %zu more, with less trouble or traffic\n", count - MAX_RANKED);
	out_text(out,
		 "\ndev= or netns= shows the stages of a device, and `stats all` those of each.\n");
}
