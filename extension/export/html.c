// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One file for a ticket. It stays under 2 MB because all that is in it is bounded: the devices
 * drawn, the slices of a timeline, the lines of a chart, and each value in the template.
 */
#include "export/excerpt.h"
#include "analysis/stats_rank.h"
#include "export/export.h"
#include "export/html_figures.h"
#include "export/html_rings.h"
#include "export/html_views.h"
#include "export/template.h"
#include "netdev/host.h"
#include "report/diagnosis.h"
#include "report/summary.h"
#include "report/views.h"
#include "report/stuck.h"

#define MAX_DEVICES_DRAWN 12
#define SLICES 240

struct report {
	struct request *request;
	struct out *out;
	const struct diagnosis *diagnosis;
	struct trace *trace;
	/* Name ids of the devices to draw: in order, and as a set. */
	VEC(uint32_t) drawn;
	struct map is_drawn;
	size_t left_out;
};

static void put_note(const struct report *report, const char *text)
{
	put_part(report->out, "note", { "text", text });
}

static void put_head(const struct report *report)
{
	const struct diagnosis *diagnosis = report->diagnosis;
	const char *sentence = diagnosis_sentence(report->out->scope, diagnosis);
	const char *headline = scope_printf(report->out->scope, "%s%s%s",
					    diagnosis_headline(report->out->scope, diagnosis),
					    sentence ? ". " : "", sentence ? sentence : "");
	const char *host = host_name(report->request->target),
		   *date = summary_date(report->request);

	put_part(report->out, "head", { "host", host ? host : "unknown host" },
		 { "date", date ? date : "date unknown" },
		 { "verdict", verdict_name(diagnosis->verdict) }, { "headline", headline },
		 { "version", VERSION }, { "release", report->request->target->release });
}

static void draw_device(struct report *report, uint32_t dev)
{
	if (!map_get(&report->is_drawn, dev) && report->drawn.count == MAX_DEVICES_DRAWN)
		report->left_out++;
	else if (map_mark(report->trace->scope, &report->is_drawn, dev))
		*vec_push(report->trace->scope, &report->drawn) = dev;
}

/* Those with a finding, then those with unfinished packets, then the busiest. */
static void choose_devices(struct report *report)
{
	struct request *request = report->request;
	struct stats *all = stats_collect(report->trace, request_devices(request),
					  &request->settings.filter, (struct stats_plan){ 0 });

	vec_each(finding, &report->diagnosis->findings)
		if ((*finding)->at.device && report->drawn.count < MAX_DEVICES_DRAWN)
			draw_device(report, trace_device_id(report->trace, (*finding)->at.device));

	struct stats_group **ranked = stats_ranked(all);

	for (size_t i = 0; i < all->groups.count; i++)
		draw_device(report, ranked[i]->dev);
}

static const struct map *irq_owners(const struct report *report)
{
	struct trace *trace = report->trace;
	struct map *owners = scope_new(trace->scope, struct map);

	vec_each(device, &request_snapshot(report->request)->devices->all) {
		uint32_t *dev = scope_new(trace->scope, uint32_t);

		*dev = trace_device_id(trace, device);
		vec_each(line, &device->irqs)
			map_put(trace->scope, owners,
				stats_irq_key(trace_name_id(trace, line->name), line->number), dev);
	}
	return owners;
}

static const struct stats_group *group_for(const struct stats *stats, uint32_t dev)
{
	vec_each(group, &stats->groups)
		if ((*group)->dev == dev)
			return *group;
	return NULL;
}

static void put_timelines(const struct report *report, const struct stats *stats)
{
	const struct timeline *timeline = &stats->timeline;
	const struct diagnosis *diagnosis = report->diagnosis;
	struct scope *scope = report->out->scope;

	put_part(report->out, "heading", { "text", "Timeline" });
	put_note(
		report,
		scope_printf(scope, "From %s, in slices of %s. Each lane has its own scale.%s",
			     buffer_title(scope, report->trace->buffer),
			     format_span(report->trace, (timeline->until - timeline->from) / SLICES)
				     .text,
			     filter_is_set(stats->filter)
				     ? " Filters were given, so this is only a part of the trace."
				     : ""));
	if (diagnosis->findings.count && !html_can_place(diagnosis, diagnosis->findings.items[0]))
		put_note(report,
			 "The stall is not marked: its start on the trace's clock is not known.");
	vec_each(dev, &report->drawn) {
		const struct stats_group *group = group_for(stats, *dev);

		if (group)
			html_timeline(report->out, stats, group, diagnosis);
		else
			put_note(report, scope_printf(scope, "No event of %s is in this trace.",
						      trace_label(report->trace, *dev)));
	}
	if (!report->drawn.count)
		put_note(report, "No packet matches. `netdev_times info` shows what was recorded.");
	if (report->left_out)
		put_note(report,
			 scope_printf(scope,
				      "Not drawn: %zu more device%s. dev= picks others, and "
				      "`netdev_times stats all` lists them all.",
				      report->left_out, plural(report->left_out)));
}

static void put_stages(const struct report *report, const struct stats *stats)
{
	if (stats->groups.count)
		put_part(report->out, "heading", { "text", "Time in each stage" });
	vec_each(dev, &report->drawn)
		if (group_for(stats, *dev))
			html_stages(report->out, stats, group_for(stats, *dev));
}

static void put_charts(const struct report *report)
{
	const struct diagnosis *diagnosis = report->diagnosis;
	const struct finding *first =
		diagnosis->findings.count ? diagnosis->findings.items[0] : NULL;
	const uint64_t moment =
		first && html_can_place(diagnosis, first)
			? on_trace_clock(&diagnosis->host->coverage, first->episode.began)
			: NO_TIME;
	struct filter filter = report->request->settings.filter;
	const struct net_device *only = first ? first->at.device : NULL;
	struct scope *scope = report->out->scope;

	if (only)
		filter_narrow_to(scope, &filter, only);
	put_part(report->out, "heading",
		 { "text",
		   scope_printf(
			   scope, "Charts%s%s %s", only ? " of " : "",
			   only ? trace_label(report->trace, trace_device_id(report->trace, only))
				: "",
			   moment == NO_TIME ? "at the end of the trace" : "around the stall") });

	const char *tx =
		excerpt_tx(report->trace, request_devices(report->request), &filter, moment);
	const char *rx = excerpt_rx(report->trace, &filter, moment);

	put_part(report->out, "chart", { "title", "Transmit" },
		 { "text", tx ? tx : "No transmitted packet is in the trace." });
	put_part(report->out, "chart", { "title", "Receive" },
		 { "text", rx ? rx : "No receive run is in the trace." });
}

static void put_stuck(const struct report *report)
{
	struct request *request = report->request;
	struct out *text = out_open_memory(request->scope);
	const bool payload = request->settings.payload;

	if (!request_waiting(request)->packets.count)
		return;
	/* A page is for passing on, so it has no payload even where the same command shows some. */
	request->settings.payload = false;
	stuck_text(request, text);
	request->settings.payload = payload;
	put_part(report->out, "stuck", { "text", out_memory_text(text) });
}

static void put_evidence(const struct report *report)
{
	struct out *text = out_open_memory(report->out->scope);

	diagnosis_text(report->request, text);
	put_part(report->out, "evidence", { "text", out_memory_text(text) });
	html_rings(report->out, report->request, report->diagnosis);
	put_stuck(report);
}

static void put_warnings(const struct report *report)
{
	const struct warnings *warnings = report->request->target->warnings;
	struct out *text = out_open_memory(report->out->scope);

	for (size_t i = 0; i < warnings_count(warnings); i++)
		out_wrapped(text, "-", 2, warnings_text(warnings, i));
	if (warnings_count(warnings))
		put_part(report->out, "warnings", { "text", out_memory_text(text) });
}

const char *export_html(struct request *request, struct outfile *file)
{
	struct report report = { .request = request, .out = file->out };

	/* A dump with no trace still has a verdict. */
	if (!request_choice(request)->problem) {
		report.trace = request_trace(request, STATS_KINDS);
		trace_plan_passes(report.trace, 8);
	}
	report.diagnosis = request_diagnosis(request);
	put_head(&report);
	if (report.trace) {
		choose_devices(&report);

		const struct stats *stats = stats_collect(
			report.trace, request_devices(request), &request->settings.filter,
			(struct stats_plan){ BY_DEVICE, SLICES, &report.is_drawn,
					     irq_owners(&report) });

		put_timelines(&report, stats);
		put_evidence(&report);
		put_stages(&report, stats);
		put_charts(&report);
	} else {
		put_evidence(&report);
		put_note(&report, "With no trace there is no timeline, and there are no charts.");
	}
	html_view(report.out, request, "summary", "Summary", view_summary);
	html_view(report.out, request, "timeline", "Episodes and the log", view_timeline);
	html_view(report.out, request, "sockets", "Sockets", view_sockets);
	html_view(report.out, request, "counters", "Counters", view_counters);
	put_warnings(&report);
	put_plain_part(report.out, "foot");
	return scope_printf(request->scope, "a report with the verdict %s",
			    verdict_name(report.diagnosis->verdict));
}
