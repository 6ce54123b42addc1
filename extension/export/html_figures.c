// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html_figures.h"

#include "export/template.h"
#include "report/diagnosis.h"
#include "report/stats_text.h"

/* Pictures are 100 high. Anything above zero stays visible. */
#define HEIGHT 100
#define LEAST_HEIGHT 3
#define MAX_STALLS_MARKED 4
#define NARROWEST_STALL 0.5

enum measure {
	RATE,
	LONGEST,
	HELD
};

struct lane {
	const char *title, *way;
	const double *values; /* NULL for all zeros */
	enum measure measure;
	/* It says nothing unless one of these kinds of event was recorded. */
	uint32_t needs_one_of;
};

struct device_picture {
	struct out *out;
	const struct stats *stats;
	const struct coverage *coverage;
	const struct finding *stalls[MAX_STALLS_MARKED];
	size_t stall_count;
};

static struct phrase format_count(uint64_t count)
{
	return format_number(known(count));
}

static uint64_t top_of(double value, double highest)
{
	return value > 0 ? HEIGHT - max_u64((uint64_t)(value / highest * HEIGHT), LEAST_HEIGHT)
			 : HEIGHT;
}

static const char *outline(struct scope *scope, const double *values, size_t count, double highest)
{
	struct out *path = out_open_memory(scope);

	out_printf(path, "M0 %d", HEIGHT);
	for (size_t i = 0; values && i < count; i++)
		if (i + 1 == count || top_of(values[i + 1], highest) != top_of(values[i], highest))
			out_printf(path, "V%" PRIu64 "H%zu", top_of(values[i], highest), i + 1);
	out_printf(path, "V%dZ", HEIGHT);
	return out_memory_text(path);
}

static const char *format_scale(const struct stats *stats, const struct lane *lane, double highest)
{
	const struct trace *trace = stats->trace;

	if (!(trace->recorded & lane->needs_one_of))
		return "not recorded";
	if (highest <= 0)
		return "none seen";
	if (lane->measure == LONGEST)
		return scope_printf(trace->scope, "up to %s",
				    format_span(trace, (uint64_t)highest).text);
	if (lane->measure == HELD)
		return scope_printf(trace->scope, "up to %.*f on average", highest < 1 ? 4 : 1,
				    highest);
	if (!trace->buffer->clock_in_ns)
		return scope_printf(trace->scope, "up to %.0f a slice", highest);
	highest *= stats->timeline.slices_per_unit * NS_PER_SEC;
	return scope_printf(trace->scope, "up to %.*f a second", highest < 10 ? 2 : 0, highest);
}

static void put_stall(const struct device_picture *picture, const struct finding *stall)
{
	const struct timeline *timeline = &picture->stats->timeline;
	const struct episode *episode = &stall->episode;
	struct scope *scope = picture->out->scope;
	double start =
		timeline_position(timeline, on_trace_clock(picture->coverage, episode->began));
	/* One with no known end is shown only for as long as it is known to last. */
	uint64_t until =
		episode->ending == ONGOING ? NO_TIME : known_max(episode->last, episode->began);
	double width =
		timeline_position(timeline, on_trace_clock(picture->coverage, until)) - start;

	put_part(picture->out, "stall", { "x", scope_printf(scope, "%.2f", start) },
		 { "width", scope_printf(scope, "%.2f",
					 width > NARROWEST_STALL ? width : NARROWEST_STALL) });
}

static bool is_in_view(const struct device_picture *picture, const struct finding *stall)
{
	const struct timeline *timeline = &picture->stats->timeline;

	return on_trace_clock(picture->coverage, stall->episode.began) <= timeline->until &&
	       on_trace_clock(picture->coverage, stall->episode.until) >= timeline->from;
}

static void put_lane(const struct device_picture *picture, const struct lane *lane)
{
	const struct timeline *timeline = &picture->stats->timeline;
	double highest =
		lane->values ? lane->values[highest_of(lane->values, timeline->slices)] : 0;

	put_part(picture->out, "lane", { "title", lane->title }, { "way", lane->way },
		 { "scale", format_scale(picture->stats, lane, highest) },
		 { "width", format_count(timeline->slices).text },
		 { "path", outline(picture->out->scope, lane->values, timeline->slices, highest) });
	for (size_t i = 0; i < picture->stall_count; i++)
		if (is_in_view(picture, picture->stalls[i]))
			put_stall(picture, picture->stalls[i]);
	put_plain_part(picture->out, "lane-end");
}

bool html_can_place(const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct coverage *coverage = &diagnosis->host->coverage;

	return finding->episode.began != NO_TIME &&
	       (coverage->offset_known || (finding->episode.sources & SOURCE(FROM_TRACE)));
}

static void put_key(const struct device_picture *picture, const struct finding *stall)
{
	struct scope *scope = picture->out->scope;

	put_part(picture->out, "stall-key",
		 { "text", scope_printf(scope, "%s, from %s s: %s",
					is_in_view(picture, stall) ? "Shaded" : "Outside this time",
					format_time(stall->episode.began).text,
					finding_headline(scope, stall)) });
}

void html_timeline(const struct axis *axis, const struct stats *stats,
		   const struct stats_group *group)
{
	struct out *out = axis->page->out;
	const struct diagnosis *diagnosis = axis->page->request->diagnosis;
	const struct trace *trace = stats->trace;
	const char *name = trace_label(trace, group->dev);
	const uint32_t handing = KIND(EV_XMIT) | KIND(EV_START_XMIT);
	const struct lane lanes[] = {
		{ "packets received", "rx", group->series[SERIES_RECEIVED], RATE,
		  KIND(EV_RECEIVE) },
		{ "slowest, interrupt to read", "rx", group->series[SERIES_LONGEST_RX], LONGEST,
		  KIND(EV_RECEIVE) },
		{ "packets given to the driver", "tx", group->series[SERIES_SENT], RATE, handing },
		{ "slowest, queued to freed", "tx", group->series[SERIES_LONGEST_TX], LONGEST,
		  FREE_KINDS },
		{ "packets in the qdisc", "tx", group->in_qdisc.means, HELD,
		  tx_sees_handing(trace) ? KIND(EV_QUEUE) : 0 },
		{ "packets in the driver", "tx", group->in_driver.means, HELD,
		  tx_sees_handing(trace) ? FREE_KINDS : 0 },
		{ "interrupts", "irq", group->series[SERIES_INTERRUPTS], RATE, KIND(EV_IRQ_ENTRY) },
	};
	struct device_picture picture = { .out = out,
					  .stats = stats,
					  .coverage = &diagnosis->host->coverage };

	vec_each(finding, &diagnosis->findings)
		if (picture.stall_count < MAX_STALLS_MARKED &&
		    html_can_place(diagnosis, *finding) &&
		    (!(*finding)->at.device ||
		     (*finding)->at.device == trace_device(trace, group->dev)))
			picture.stalls[picture.stall_count++] = *finding;
	put_part(out, "timeline", { "dev", name });
	for (size_t i = 0; i < COUNT_OF(lanes); i++)
		put_lane(&picture, &lanes[i]);
	html_axis(axis, group->dev);
	for (size_t i = 0; i < picture.stall_count; i++)
		put_key(&picture, picture.stalls[i]);
	put_plain_part(out, "section-end");
}

static void put_stage_row(struct out *out, const struct trace *trace, enum stage stage,
			  const struct stage_stats *counts)
{
	struct phrase count = format_count(counts->spans.count);
	struct phrase slowest = format_point(trace, counts->slowest[0].time);
	struct phrase figures[FIGURE_COUNT];
	struct slot slots[FIGURE_COUNT + 6] = {
		[FIGURE_COUNT] = { "stage", stage_title(stage) },
		{ "count", count.text },
		{ "slowest", counts->spans.count ? slowest.text : "-" },
		{ "untimed", stats_untimed_text(trace, stage, counts) },
		{ "state", counts->untimed[UNTIMED_UNFINISHED] ? "stuck" : "" },
	};

	for (size_t i = 0; i < FIGURE_COUNT; i++) {
		figures[i] = format_span(
			trace, histogram_percentile(&counts->spans, stats_figures[i].per_mille));
		slots[i] = (struct slot){ stats_figures[i].key,
					  counts->spans.count ? figures[i].text : "-" };
	}
	template_fill(out, "stage", slots);
}

static void put_histogram(struct out *out, const struct trace *trace, enum stage stage,
			  const struct histogram *spans)
{
	struct histogram_row rows[HISTOGRAM_MAX_ROWS];
	size_t count = histogram_rows(spans, rows);
	uint64_t most = 1;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		most = max_u64(most, rows[i].count);
	put_part(out, "histogram", { "stage", stage_title(stage) },
		 { "way", stage < STAGE_QDISC ? "rx" : "tx" },
		 { "width", format_count(count).text });
	for (size_t i = 0; i < count; i++)
		if (rows[i].count)
			put_part(out, "bar", { "x", format_count(i).text },
				 { "y",
				   format_count(top_of((double)rows[i].count, (double)most)).text },
				 { "from", format_span(trace, rows[i].from).text },
				 { "below", format_span(trace, rows[i].below).text },
				 { "count", format_count(rows[i].count).text });
	put_part(out, "histogram-end", { "from", format_span(trace, rows[0].from).text },
		 { "below", format_span(trace, rows[count - 1].below).text });
}

void html_stages(struct out *out, const struct stats *stats, const struct stats_group *group)
{
	put_part(out, "stages", { "dev", trace_label(stats->trace, group->dev) });
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		if (stage_total(&group->stages[stage]))
			put_stage_row(out, stats->trace, stage, &group->stages[stage]);
	put_plain_part(out, "histograms");
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		put_histogram(out, stats->trace, stage, &group->stages[stage].spans);
	put_plain_part(out, "histograms-end");
	if (group->polls)
		put_part(out, "note", { "text", stats_polls_text(out->scope, group) });
	put_plain_part(out, "section-end");
}
