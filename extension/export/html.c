// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One file for a ticket. It stays under 2 MB because all that is in it is bounded: the devices
 * drawn, the slices of a timeline, the lines of a chart, and each value in the template.
 */
#include "export/excerpt.h"
#include "analysis/stats_rank.h"
#include "events/freeze.h"
#include "export/export.h"
#include "export/html_figures.h"
#include "export/html_path.h"
#include "export/html_rings.h"
#include "export/html_views.h"
#include "export/template.h"
#include "netdev/host.h"
#include "report/diagnosis.h"
#include "report/summary.h"
#include "report/ticket.h"
#include "util/advice.h"

#define MAX_DEVICES_DRAWN 12
#define SLICES 240

struct report {
	struct request *request;
	struct out *out;
	struct page page;
	struct axis axis;
	const struct diagnosis *diagnosis;
	struct trace *trace;
	/* Name ids of the devices to draw: in order, and as a set. */
	VEC(uint32_t) drawn;
	struct map is_drawn;
	/* So many of the first have a finding. */
	size_t guilty, left_out;
};

static void put_note(const struct report *report, const char *text)
{
	page_note(&report->page, text);
}

static const char *format_since(const struct report *report, const struct episode *episode)
{
	struct scope *scope = report->out->scope;
	const char *date = format_utc(scope, report->request->snapshot, episode->began);
	const uint64_t duration = episode_duration(episode);
	const char *lasting =
		duration == NO_TIME
			? ""
			: scope_printf(scope, " for %s%s", format_duration(duration).text,
				       episode->maybe_earlier ? " or more" : "");
	const char *end = episode->ending == ONGOING ? ""
			  : episode->ending == OVER  ? ", and over before the dump"
						     : ", with no end seen";

	if (!date)
		return scope_printf(scope, "%s%s", lasting, end);
	return scope_printf(scope, "%s, %s %.8s UTC%s", lasting,
			    episode->ending == ONGOING ? "since" : "from",
			    date + strlen("2026-01-01T"), end);
}

/* What is broken, since when, and for whom. */
static const char *format_sentence(const struct report *report)
{
	const struct diagnosis *diagnosis = report->diagnosis;
	struct scope *scope = report->out->scope;

	if (diagnosis->verdict == VERDICT_CLEAR || diagnosis->verdict == VERDICT_UNKNOWN)
		return scope_printf(scope, "%s.", diagnosis_headline(scope, diagnosis));

	const struct finding *finding = diagnosis->findings.items[0];
	const char *subject = finding_subject(scope, finding);

	return scope_printf(
		scope, "%s%s%s; this affect%s %s.",
		same_text(subject, "the machine") ? "" : scope_printf(scope, "%s: ", subject),
		finding->summary, format_since(report, &finding->episode),
		finding->episode.ending == ONGOING ? "s" : "ed", finding->impact.who);
}

static void put_head(const struct report *report, struct out *out)
{
	const struct diagnosis *diagnosis = report->diagnosis;
	const bool is_hurt =
		diagnosis->verdict == VERDICT_FAULT || diagnosis->verdict == VERDICT_PARTIAL;
	const char *next = is_hurt ? diagnosis->findings.items[0]->next_step : NULL;
	const char *host = host_name(report->request->target),
		   *date = summary_date(report->request);

	put_part(out, "head", { "host", host ? host : "unknown host" },
		 { "date", date ? scope_printf(out->scope, "%.10s %.8s UTC", date,
					       date + strlen("2026-01-01T"))
				: "date unknown" },
		 { "verdict", verdict_name(diagnosis->verdict) },
		 { "sentence", format_sentence(report) },
		 { "more",
		   next	     ? scope_printf(out->scope, "Next: %s.", advice_for(report->out, next))
		   : is_hurt ? NULL
			     : diagnosis_sentence(out->scope, diagnosis) });
	out_text(out, out_memory_text(report->page.menu));
	put_plain_part(out, "head-end");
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

	report->guilty = report->drawn.count;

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

/* Those of the devices from `first` on and before `end`. */
static void put_timelines(const struct report *report, const struct stats *stats, size_t first,
			  size_t end)
{
	for (size_t i = first; i < end; i++) {
		const uint32_t dev = report->drawn.items[i];
		const struct stats_group *group = group_for(stats, dev);

		if (group)
			html_timeline(&report->axis, stats, group);
		else
			put_note(report, scope_printf(report->out->scope,
						      "No event of %s is in this trace.",
						      trace_label(report->trace, dev)));
	}
}

/* With no device to blame, the first stands for all. */
static size_t count_leading(const struct report *report)
{
	return report->guilty ? report->guilty : min_u64(report->drawn.count, 1);
}

static void put_first_timelines(const struct report *report, const struct stats *stats)
{
	const struct timeline *timeline = &stats->timeline;
	const struct diagnosis *diagnosis = report->diagnosis;
	struct scope *scope = report->out->scope;

	page_section(&report->page, "timeline", "Timeline");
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
	put_timelines(report, stats, 0, count_leading(report));
	if (report->axis.frozen_by)
		put_note(report,
			 scope_printf(scope, "The trace was frozen: %s.", report->axis.frozen_by));
	if (!report->drawn.count)
		put_note(report, "No packet matches.");
}

static void put_other_timelines(const struct report *report, const struct stats *stats)
{
	if (report->drawn.count > count_leading(report))
		page_section(&report->page, "other-timelines", "Other timelines");
	put_timelines(report, stats, count_leading(report), report->drawn.count);
	if (report->left_out)
		put_note(report, scope_printf(report->out->scope, "Not drawn: %zu more device%s.",
					      report->left_out, plural(report->left_out)));
}

static void put_stages(const struct report *report, const struct stats *stats)
{
	if (stats->groups.count)
		page_section(&report->page, "stages", "Stages");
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
	page_section(&report->page, "charts", "Charts");
	put_note(
		report,
		scope_printf(scope, "Those of %s %s.",
			     only ? trace_label(report->trace, trace_device_id(report->trace, only))
				  : "all devices",
			     moment == NO_TIME ? "at the end of the trace" : "around the stall"));

	const char *tx =
		excerpt_tx(report->trace, request_devices(report->request), &filter, moment);
	const char *rx = excerpt_rx(report->trace, &filter, moment);

	put_part(report->out, "chart", { "title", "Transmit" },
		 { "text", tx ? tx : "No transmitted packet is in the trace." });
	put_part(report->out, "chart", { "title", "Receive" },
		 { "text", rx ? rx : "No receive run is in the trace." });
}

static void put_warnings(const struct report *report)
{
	const struct warnings *warnings = report->request->target->warnings;

	if (warnings_count(warnings))
		page_section(&report->page, "warnings", "Warnings");
	for (size_t i = 0; i < warnings_count(warnings); i++)
		put_note(report, warnings_text(warnings, i));
}

static const struct stats *study_trace(struct report *report)
{
	struct request *request = report->request;
	struct filter *filter = &request->settings.filter;

	choose_devices(report);

	const struct stats *stats = stats_collect(
		report->trace, request_devices(request), filter,
		(struct stats_plan){ BY_DEVICE, SLICES, &report->is_drawn, irq_owners(report) });

	report->axis = (struct axis){ &report->page, report->trace, &stats->timeline,
				      drops_collect(report->trace, request->devices, filter,
						    &stats->timeline),
				      trace_frozen_by(report->trace) };
	return stats;
}

/* The pictures of what is broken come first, and what is innocent last. */
static void put_body(struct report *report)
{
	const struct page *page = &report->page;
	const struct stats *stats = report->trace ? study_trace(report) : NULL;
	bool has_state = !report->request->target->has_no_state;
	const struct path *path = has_state ? html_stuck_path(report->request) : NULL;

	if (path)
		html_path(page, path);
	if (has_state) {
		html_devices(page);
		html_rings(page, true);
	}
	if (stats)
		put_first_timelines(report, stats);
	html_evidence(page);
	if (path)
		html_hops(page, path);
	if (has_state) {
		html_waiting(page);
		html_sockets(page);
	}
	html_log(page);
	if (has_state) {
		html_host(page);
		html_counters(page);
		html_rings(page, false);
	}
	if (stats) {
		put_other_timelines(report, stats);
		put_stages(report, stats);
		put_charts(report);
	}
	put_warnings(report);
}

const char *export_html(struct request *request, struct outfile *file)
{
	struct out *body = out_open_memory(request->scope), *outer_out = request->out;
	struct report report = { request, body,
				 .page = { request, body, out_open_memory(request->scope) } };
	struct json *outer_json = request->json;

	/* A dump with no trace still has a verdict. */
	if (!request_choice(request)->problem) {
		report.trace = request_trace(request, STATS_KINDS);
		trace_plan_passes(report.trace, 10);
	}
	report.diagnosis = request_diagnosis(request);
	/* What the page takes from the views must add nothing to the command's own output. */
	request->out = out_open_memory(request->scope);
	request->json = NULL;
	request->out->is_for_ticket = body->is_for_ticket = true;
	put_body(&report);
	request->out = outer_out;
	request->json = outer_json;
	put_head(&report, file->out);
	out_text(file->out, out_memory_text(body));
	put_part(file->out, "foot", { "version", VERSION }, { "origin", ticket_origin(request) });
	return scope_printf(request->scope, "a report with the verdict %s",
			    verdict_name(report.diagnosis->verdict));
}
