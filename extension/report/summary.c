// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The `summary` view: the first look at a dump. Its text has at most 60 lines on any host, because
 * each part has a limit and no line is folded: 4 for the host, 6 for the verdict, 16 for the
 * devices, 5 for routes, 2 for sockets, 7 + 2 for tables, 8 for the log, 3 for warnings, and 4
 * empty ones.
 */
#include "report/summary.h"

#include "netdev/host.h"
#include "report/device_tree.h"
#include "report/diagnosis.h"
#include "report/link.h"
#include "report/socket_row.h"
#include "report/tables.h"
#include "report/views.h"
#include "util/advice.h"
#include "util/text.h"

#define TEXT_COLUMN 11
#define LONGEST_LINE 132
#define MAX_FINDINGS 3
#define MAX_DEVICES_SHOWN 16
#define MAX_ROUTES 5
#define MAX_LOG_LINES 8
#define MAX_WARNINGS_SHOWN 3

static void put_line(struct request *request, const char *label, const char *text)
{
	const int room = LONGEST_LINE - TEXT_COLUMN;

	text = advice_for(request->out, text);
	if (!text || (!*text && !*label))
		return;

	bool is_cut = strlen(text) > (size_t)room && !request->out->is_for_ticket;

	print_text(request_writer(request), "%-*s%.*s%s\n", TEXT_COLUMN, label,
		   is_cut ? room - 3 : INT32_MAX, text, is_cut ? "..." : "");
}

static void put_lines(struct request *request, const char *label, struct lines lines, size_t most)
{
	size_t shown = lines.count > most ? most - 1 : lines.count;

	for (size_t i = 0; i < shown; i++)
		put_line(request, i ? "" : label, lines.items[i]);
	if (shown < lines.count)
		put_line(request, "",
			 scope_printf(request->scope, "and %zu more, which `json` lists",
				      lines.count - shown));
}

const char *summary_date(struct request *request)
{
	const struct snapshot *snapshot = request_snapshot(request);
	const char *date = format_utc(request->scope, snapshot, snapshot->dump.stopped_at);

	return date ? scope_printf(request->scope, "%.*s+00:00", (int)strcspn(date, "Z"), date)
		    : NULL;
}

const char *summary_kernel(const struct request *request)
{
	const struct target *target = request->target;

	if (target->has_no_state)
		return target->release;
	return scope_printf(request->scope, "%s, %s, %u CPU%s", target->release,
			    target->machine ? target->machine : "unknown", target->cpu_count,
			    plural(target->cpu_count));
}

static const char *format_uptime(struct scope *scope, uint64_t ns)
{
	uint64_t seconds = ns / NS_PER_SEC, days = seconds / 86400;

	if (ns == NO_TIME)
		return "unknown";
	return scope_printf(scope, "%s%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64,
			    days ? scope_printf(scope, "%" PRIu64 " day%s, ", days, plural(days))
				 : "",
			    seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

static const char *format_no_panic(const struct snapshot *snapshot)
{
	if (snapshot->target->live)
		return "none: this is the running kernel";
	return snapshot->log_known ? "none in the log" : "unknown: the log is damaged";
}

static void put_host(struct request *request)
{
	const struct snapshot *snapshot = request->snapshot;
	const struct target *target = request->target;
	struct writer writer = request_writer(request);
	const char *name = host_name(request->target), *date = summary_date(request);
	const char *panic = host_panic_message(snapshot);

	print_string(writer, "host", NULL, name);
	print_string(writer, "kernel", NULL, target->release);
	print_string(writer, "arch", NULL, target->machine);
	print_string(writer, "date", NULL, date);
	print_duration(writer, "uptime_ns", NULL, host_uptime(snapshot));
	print_seconds(writer, "dump_time", NULL, snapshot->now);
	print_string(writer, "panic", NULL, panic);
	print_string(writer, "lack", NULL, request->target->lack);
	put_line(request, "host", name ? name : "unknown");
	put_line(request, "kernel", summary_kernel(request));
	put_line(request, "date",
		 scope_printf(request->scope, "%s, up %s (%s in the log)",
			      date ? scope_printf(request->scope, "%.10s %.8s UTC", date, date + 11)
				   : "unknown",
			      format_uptime(request->scope, host_uptime(snapshot)),
			      format_time(snapshot->now).text));
	put_line(request, "panic", panic ? panic : format_no_panic(snapshot));
}

static void put_verdict(struct request *request, const struct diagnosis *diagnosis)
{
	struct writer writer = request_writer(request);
	struct scope *scope = request->scope;
	const char *headline = diagnosis_headline(scope, diagnosis);
	struct lines findings = { 0 }, classes = { 0 };

	print_string(writer, "verdict", NULL, verdict_name(diagnosis->verdict));
	print_string(writer, "headline", NULL, headline);
	print_string(writer, "sentence", NULL, diagnosis_sentence(scope, diagnosis));
	open_array(writer, "findings");
	vec_each(finding, &diagnosis->findings) {
		open_object(writer, NULL);
		print_string(writer, "class", NULL, (*finding)->id);
		print_string(writer, "reach", NULL, reach_name((*finding)->impact.reach));
		print_string(writer, "headline", NULL, finding_headline(scope, *finding));
		close_object(writer);
		if (findings.count < MAX_FINDINGS - 1 || diagnosis->findings.count == MAX_FINDINGS)
			lines_add(scope, &findings, "%s on %s", (*finding)->id,
				  finding_subject(scope, *finding));
		else if (!lines_contain(&classes, (*finding)->id))
			*vec_push(scope, &classes) = (*finding)->id;
	}
	if (classes.count)
		lines_add(scope, &findings, "and %zu more: %s",
			  diagnosis->findings.count - findings.count,
			  lines_join(scope, &classes, classes.count));
	close_array(writer);
	print_list(writer, "doubts", NULL, &diagnosis->doubts, 0);
	put_line(request, "VERDICT",
		 scope_printf(scope, "%s: %s", verdict_name(diagnosis->verdict), headline));
	put_line(request, "", diagnosis_sentence(scope, diagnosis));
	if (findings.count)
		put_lines(request, "findings", findings, MAX_FINDINGS);
	else
		put_lines(request, "doubts", diagnosis->doubts, MAX_FINDINGS);
	put_line(request, "",
		 request->out->is_for_ticket ? "diagnosis.txt has the evidence"
		 : diagnosis->unchecked.count
			 ? "`netdev_times diagnose` has the evidence, and says what was not checked"
			 : "`netdev_times diagnose` has the evidence");
}

static void json_device(struct request *request, const struct net_device *device)
{
	struct writer writer = request_writer(request);
	struct lines lowers = { 0 };

	vec_each(lower, &device->lowers)
		*vec_push(request->scope, &lowers) = (*lower)->name;
	open_object(writer, NULL);
	print_string(writer, "name", NULL, device->name);
	print_number(writer, "netns", NULL, device->namespace);
	print_string(writer, "driver", NULL, device->driver);
	print_flag(writer, "up", NULL, device->up);
	print_flag(writer, "carrier", NULL, device->carrier);
	print_list(writer, "lowers", NULL, &lowers, 0);
	link_describe(writer, device);
	close_object(writer);
}

static void put_devices(struct request *request, const struct diagnosis *diagnosis)
{
	links_read(request->snapshot);
	routes_read(request->snapshot);
	if (!request->json) {
		put_lines(request, "devices", device_tree(request, diagnosis, MAX_DEVICES_SHOWN),
			  MAX_DEVICES_SHOWN);
		return;
	}
	taps_read(request->snapshot);
	json_array(request->json, "devices");
	vec_each(device, &request->devices->all)
		if (filter_wants(&request->settings.filter, device))
			json_device(request, device);
	json_end_array(request->json);
}

static void put_sockets(struct request *request)
{
	struct socket_list sockets = request_sockets(request);
	const struct table *table = &request->snapshot->inet.table;
	struct writer writer = request_writer(request);

	if (!table->known) {
		print_string(writer, "sockets", NULL, NULL);
		put_line(request, "sockets",
			 scope_printf(request->scope, "unknown: %s", table->problem));
		return;
	}
	open_object(writer, "sockets");

	struct socket_totals totals = socket_totals(request, &sockets);

	close_object(writer);
	put_line(request, "sockets",
		 scope_printf(request->scope, "%s%s", table->damaged ? "at least " : "",
			      totals.states));
	put_line(request, "troubled", totals.troubles);
}

/* Containers that come and go would push all else out of the text. */
static bool is_shown(const struct request *request, const struct logged *line)
{
	const struct filter *filter = &request->settings.filter;

	if (!line->device || !filter_wants(filter, line->device))
		return !line->device;
	return request->json || filter_has_devices(filter) || !line->device->peer ||
	       line->kind != LOG_OTHER;
}

static void put_log(struct request *request, const struct host *host)
{
	struct writer writer = request_writer(request);
	struct lines newest_first = { 0 };
	const char *previous = NULL;

	open_array(writer, "log");
	vec_each(line, &host->log) {
		if (!request->json || !is_shown(request, line))
			continue;
		open_object(writer, NULL);
		print_seconds(writer, "time", NULL, line->time);
		print_string(writer, "text", NULL, line->text);
		close_object(writer);
	}
	close_array(writer);
	for (size_t i = host->log.count; i-- && newest_first.count < MAX_LOG_LINES;) {
		const struct logged *line = &host->log.items[i];

		if (!is_shown(request, line) || same_text(previous, line->text))
			continue;
		lines_add(request->scope, &newest_first, "[%s] %s", format_time(line->time).text,
			  line->text);
		previous = line->text;
	}
	for (size_t i = newest_first.count; i--;)
		put_line(request, i + 1 == newest_first.count ? "log" : "", newest_first.items[i]);
	if (!newest_first.count)
		put_line(request, "log",
			 request->snapshot->log_known ? "no line about the network"
						      : "unknown: it is damaged");
}

static void put_warnings(struct request *request)
{
	const struct warnings *warnings = request->target->warnings;
	struct lines lines = { 0 };

	while (!request->json && request->warnings_printed < warnings_count(warnings))
		*vec_push(request->scope, &lines) =
			warnings_text(warnings, request->warnings_printed++);
	put_lines(request, "warning", lines, MAX_WARNINGS_SHOWN);
}

static void put_state(struct request *request, const struct diagnosis *diagnosis)
{
	struct writer writer = request_writer(request);

	put_devices(request, diagnosis);
	put_lines(request, "routes", summarize_routes(request, MAX_ROUTES), MAX_ROUTES);
	put_lines(request, "neighbours", summarize_neighbours(request), 1);
	print_text(writer, "\n");
	put_sockets(request);
	put_lines(request, "limits", summarize_limits(request), LIMIT_PORTS_TO_PEER + 1);
	put_lines(request, "NFQUEUE", summarize_nfqueues(request), 1);
	print_text(writer, "\n");
}

void view_summary(struct request *request)
{
	const struct diagnosis *diagnosis = request_diagnosis(request);
	struct writer writer = request_writer(request);

	open_object(writer, "summary");
	put_host(request);
	print_text(writer, "\n");
	put_verdict(request, diagnosis);
	print_text(writer, "\n");
	if (!request->target->has_no_state)
		put_state(request, diagnosis);
	put_log(request, diagnosis->host);
	put_warnings(request);
	close_object(writer);
}
