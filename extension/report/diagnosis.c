// SPDX-License-Identifier: GPL-2.0-or-later
/* The `diagnose` view as text: plain ASCII, 80 columns and about 40 lines, to fit a ticket. */
#include "report/diagnosis.h"

#include "analysis/host_analyse.h"
#include "diagnose/diagnose.h"
#include "report/socket_row.h"
#include "util/advice.h"
#include "util/text.h"

#define TEXT_COLUMN 14
#define MAX_IN_FULL 2
#define MAX_LISTED 4
#define MAX_FACTS 8

const struct host *request_host(struct request *request)
{
	const struct choice *choice = request_choice(request);

	if (request->host)
		return request->host;
	request->host =
		host_analyse(request_snapshot(request), choice, request->settings.thresholds);
	if (!request->host->coverage.absence) {
		warn_about_coverage(choice->trace);
		warn_about_events(choice->trace, SEND_KINDS | FREE_KINDS | SOFTIRQ_KINDS |
							 KIND(EV_IRQ_ENTRY) | KIND(EV_POLL) |
							 KIND(EV_RECEIVE));
	}
	return request->host;
}

static bool is_wanted(const void *context, const struct net_device *device)
{
	const struct filter *filter = context;

	if (device->unregistered)
		return filter_device_name(filter, device->name) &&
		       (!filter->netns.known || !device->namespace.known ||
			filter->netns.value == device->namespace.value);
	return filter_wants(filter, device);
}

bool request_wants(const struct request *request, const struct net_device *device)
{
	return is_wanted(&request->settings.filter, device);
}

static bool is_wanted_socket(const void *context, const struct inet_socket *socket)
{
	return filter_socket(context, socket);
}

const struct diagnosis *request_diagnosis(struct request *request)
{
	const struct settings *settings = &request->settings;
	const struct filter *filter = &settings->filter;
	struct selection selection = { is_wanted,
				       filter->picks_sockets ? is_wanted_socket : NULL,
				       filter,
				       filter->queue,
				       filter->netns,
				       filter->pid,
				       filter->devices.count };

	if (!request->diagnosis)
		request->diagnosis = diagnose(request_host(request), selection, settings->explain);
	return request->diagnosis;
}

const char *source_name(const struct target *target, enum source source)
{
	static const char *const names[SOURCE_COUNT] = { "trace", "at dump", "ring", "log",
							 "recorder" };

	return source == FROM_STATE && target->live ? "now" : names[source];
}

static void add_field(struct fields *fields, const char *label, size_t indent, const char *text)
{
	*vec_push(fields->out->scope, fields) = (struct field_row){ label, text, indent };
}

static void put_field(struct fields *fields, const char *label, const char *text)
{
	text = advice_for(fields->out, text);
	if (text && *text)
		add_field(fields, label, TEXT_COLUMN, text);
}

static void put_lines(struct fields *fields, const char *label, const struct lines *lines,
		      size_t most)
{
	if (fields->out->is_for_ticket)
		most = SIZE_MAX;
	for (size_t i = 0; i < lines->count && i < most; i++)
		put_field(fields, i ? "" : label, lines->items[i]);
	if (lines->count > most)
		put_field(fields, "",
			  scope_printf(fields->out->scope, "and %zu more; `json` lists them all",
				       lines->count - most));
}

static const char *format_when(const struct host *host, const struct episode *episode)
{
	struct scope *scope = host->scope;
	const char *date = format_utc(scope, host->state, episode->began);
	bool is_live = host->state->dump.kind == DUMP_LIVE;
	const char *end =
		episode->ending == END_UNKNOWN ? is_live || host->state->target->has_no_state
							 ? "nothing shows whether it ended"
							 : "the dump does not show whether it ended"
		: episode->ending == ONGOING
			? scope_printf(scope, "still going on %s", dump_when(&host->state->dump))
		: episode->until == NO_TIME
			? is_live ? "over by now" : "over before the dump"
			: scope_printf(scope, "over at %s", format_time(episode->until).text);

	if (episode->began == NO_TIME)
		return scope_printf(scope, "unknown; %s", end);
	return scope_printf(scope, "%s%s%s%s%s; %s", format_time(episode->began).text,
			    date ? " (" : "", date ? date : "", date ? ")" : "",
			    episode->maybe_earlier ? " or earlier" : "", end);
}

static void put_evidence(struct fields *fields, const struct host *host,
			 const struct finding *finding)
{
	for (enum source source = 0; source < SOURCE_COUNT; source++) {
		struct lines lines = { 0 };

		vec_each(fact, &finding->facts)
			if (fact->source == source)
				*vec_push(fields->out->scope, &lines) = fact->text;
		put_lines(fields,
			  scope_printf(fields->out->scope, "  %s",
				       source_name(host->state->target, source)),
			  &lines, MAX_FACTS);
	}
}

static void put_finding(struct fields *fields, const struct host *host,
			const struct finding *finding)
{
	struct scope *scope = fields->out->scope;
	struct lines caused = { 0 }, open = { 0 };

	put_field(fields, "  reach",
		  scope_printf(scope, "%s: %s", reach_name(finding->impact.reach),
			       finding->impact.who));
	put_field(fields, "  since", format_when(host, &finding->episode));
	put_field(fields, "  confidence",
		  scope_printf(scope, "%s: %s", confidence_name(finding->confidence),
			       finding->confidence_reason));
	put_evidence(fields, host, finding);
	vec_each(effect, &finding->consequences)
		*vec_push(scope, &caused) = finding_headline(scope, *effect);
	vec_each(alternative, &finding->alternatives)
		*vec_push(scope, &open) = alternative->text;

	put_field(fields, "  ruled out", lines_join(scope, &finding->ruled_out, SIZE_MAX));
	put_lines(fields, "  or else", &open, SIZE_MAX);
	if (!fields->out->is_for_ticket)
		put_lines(fields, "  check", &finding->checks, SIZE_MAX);
	put_field(fields, "  next", finding->next_step);
	put_lines(fields, "  effects", &caused, MAX_LISTED);
	if (caused.count == 1 && finding->consequences.items[0]->id != finding->id)
		put_evidence(fields, host, finding->consequences.items[0]);
}

static void put_findings(struct fields *fields, const struct diagnosis *diagnosis)
{
	size_t in_full = diagnosis->findings.count > MAX_IN_FULL ? 1 : MAX_IN_FULL;
	struct lines others = { 0 };

	for (size_t i = 0; i < diagnosis->findings.count; i++) {
		const struct finding *finding = diagnosis->findings.items[i];
		const char *title = scope_printf(fields->out->scope, "%s on %s", finding->id,
						 finding_headline(fields->out->scope, finding));

		if (i >= in_full) {
			*vec_push(fields->out->scope, &others) = title;
			continue;
		}
		add_field(fields, NULL, 0, NULL);
		add_field(fields, "FINDING", strlen("FINDING  "),
			  i ? title
			    : scope_printf(fields->out->scope, "%s on %s", finding->id,
					   finding_subject(fields->out->scope, finding)));
		put_finding(fields, diagnosis->host, finding);
	}
	add_field(fields, NULL, 0, NULL);
	put_lines(fields, "also found", &others, MAX_LISTED);
}

static const char *format_ago(const struct host *host, const struct finding *finding)
{
	return scope_printf(host->scope, "%s ago",
			    format_duration(elapsed(finding->episode.last, host->end)).text);
}

const char *diagnosis_sentence(struct scope *scope, const struct diagnosis *diagnosis)
{
	struct lines topics = { 0 };

	if (diagnosis->findings.count && diagnosis->verdict == VERDICT_UNKNOWN)
		return scope_printf(scope, "What was found affects %s.",
				    diagnosis->findings.items[0]->impact.who);
	if (diagnosis->findings.count)
		return finding_sentence(scope, diagnosis->findings.items[0]);
	/* What this host has comes before what no untraced dump shows. */
	for (int round = 0; round < 2; round++) {
		vec_each(entry, &diagnosis->unchecked) {
			const char *topic = entry->topic ? entry->topic : entry->id;

			if (!entry->topic && entry->devices.count &&
			    !starts_with(entry->why, "needs a trace"))
				topic = scope_printf(scope, "%s on %s", topic,
						     lines_join(scope, &entry->devices, 2));

			if (round == !entry->topic && !lines_contain(&topics, topic))
				*vec_push(scope, &topics) = topic;
		}
	}
	return topics.count ? scope_printf(scope, "Not looked at: %s.",
					   lines_join(scope, &topics, SIZE_MAX))
			    : NULL;
}

const char *diagnosis_headline(struct scope *scope, const struct diagnosis *diagnosis)
{
	size_t devices = diagnosis->examined.devices, earlier = diagnosis->history.count;
	const char *text;

	if (diagnosis->verdict == VERDICT_UNKNOWN)
		text = diagnosis->findings.count
			       ? "no outage was found, but one cannot be ruled out"
			       : "no fault was found, but one cannot be ruled out";
	else if (diagnosis->verdict == VERDICT_CLEAR)
		text = scope_printf(scope, "no sign of a hang on %zu device%s", devices,
				    plural(devices));
	else
		text = finding_headline(scope, diagnosis->findings.items[0]);
	if (!earlier)
		return text;
	return scope_printf(scope, "%s; %zu earlier hang%s in the history, %s%s", text, earlier,
			    plural(earlier), earlier > 1 ? "the last " : "",
			    format_ago(diagnosis->host, diagnosis->history.items[0]));
}

static void put_verdict(struct request *request, struct fields *fields,
			const struct diagnosis *diagnosis)
{
	const struct snapshot *snapshot = request->snapshot;
	struct scope *scope = request->scope;
	const char *sentence = diagnosis_sentence(scope, diagnosis);

	add_field(fields, "VERDICT", strlen("VERDICT  "),
		  scope_printf(scope, "%s: %s", verdict_name(diagnosis->verdict),
			       diagnosis_headline(scope, diagnosis)));
	if (sentence)
		add_field(fields, "", strlen("VERDICT  "), sentence);
	add_field(fields, "", strlen("VERDICT  "),
		  scope_printf(scope, "netdev_times " VERSION ", kernel %s, %s at %s s",
			       request->target->release,
			       request->target->live	       ? "now"
			       : request->target->has_no_state ? "it ends"
							       : "dump",
			       format_time(snapshot->now).text));
}

static void put_history(struct fields *fields, const struct diagnosis *diagnosis)
{
	struct lines lines = { 0 };

	vec_each(finding, &diagnosis->history)
		lines_add(fields->out->scope, &lines, "%s, at %s: %s on %s",
			  format_ago(diagnosis->host, *finding),
			  format_time((*finding)->episode.began).text, (*finding)->id,
			  finding_subject(fields->out->scope, *finding));
	put_lines(fields, "history", &lines, MAX_LISTED);
}

static const char *format_examined(struct scope *scope, const struct diagnosis *diagnosis)
{
	const struct examined *examined = &diagnosis->examined;
	const struct {
		size_t count;
		const char *name;
	} kinds[] = { { examined->cpus, "CPU" },	{ examined->devices, "device" },
		      { examined->queues, "tx queue" }, { examined->napis, "NAPI" },
		      { examined->irqs, "IRQ" },	{ examined->rx_rings, "rx ring" },
		      { examined->limits, "limit" } };
	struct lines parts = { 0 };

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].count)
			lines_add(scope, &parts, "%zu %s%s", kinds[i].count, kinds[i].name,
				  plural(kinds[i].count));
	return lines_join(scope, &parts, parts.count);
}

static const char *format_coverage(const struct host *host)
{
	const struct coverage *coverage = &host->coverage;
	const struct snapshot *snapshot = host->state;
	struct scope *scope = host->scope;
	const char *log = scope_printf(
		scope, "the log from %s",
		format_time(snapshot->log.count ? snapshot->log.items[0].time : NO_TIME).text);
	const char *clock =
		!coverage->offset_known ? "; its clock is not tied to the log's, so these times "
					  "are the latest possible"
		: coverage->offset / (int64_t)NS_PER_MS
			? scope_printf(scope, "; its own clock is %s %s the log's",
				       format_duration((uint64_t)llabs(coverage->offset)).text,
				       coverage->offset < 0 ? "ahead of" : "behind")
			: "";

	if (snapshot->target->has_no_state)
		return coverage->absence
			       ? log
			       : scope_printf(scope, "the trace of all CPUs from %s to %s",
					      format_time(coverage->from).text,
					      format_time(coverage->until).text);
	if (coverage->absence)
		return scope_printf(scope, "the state, and %s", log);
	if (coverage->from == NO_TIME)
		return scope_printf(
			scope, "the state and %s; at no time does the trace cover all CPUs", log);
	return scope_printf(scope, "the state, %s, and the trace of all CPUs from %s to %s%s%s",
			    log, format_time(coverage->from).text,
			    format_time(coverage->until).text, clock,
			    coverage->damaged ? "; some pages are damaged" : "");
}

static void put_unchecked(struct fields *fields, const struct diagnosis *diagnosis,
			  bool with_reasons)
{
	struct lines lines = { 0 };

	vec_each(entry, &diagnosis->unchecked) {
		const char *what = scope_printf(
			fields->out->scope, "%s%s%s", entry->id, entry->devices.count ? " on " : "",
			lines_join(fields->out->scope, &entry->devices, MAX_LISTED));

		if (with_reasons)
			lines_add(fields->out->scope, &lines, "%s: %s", what, entry->why);
		else if (!lines_contain(&lines, what))
			*vec_push(fields->out->scope, &lines) = what;
	}
	if (with_reasons)
		put_lines(fields, "not checked", &lines, SIZE_MAX);
	else
		put_field(fields, "not checked", lines_join(fields->out->scope, &lines, SIZE_MAX));
}

static void put_diagnosis(struct request *request, struct fields *fields)
{
	const struct diagnosis *diagnosis = request_diagnosis(request);
	const struct warnings *warnings = request->target->warnings;
	const char *no_trace = diagnosis->host->coverage.absence;
	struct lines warned = { 0 };

	for (size_t i = 0; i < warnings_count(warnings); i++)
		*vec_push(request->scope, &warned) = warnings_text(warnings, i);
	put_verdict(request, fields, diagnosis);
	fields->verdict_count = fields->count;
	put_findings(fields, diagnosis);
	put_lines(fields, "inconclusive", &diagnosis->doubts, MAX_LISTED);
	put_lines(fields, "notes", &diagnosis->notes, MAX_LISTED);
	put_history(fields, diagnosis);
	if (!diagnosis->findings.count)
		put_field(fields, "examined", format_examined(request->scope, diagnosis));
	put_field(fields, "coverage", format_coverage(diagnosis->host));
	put_unchecked(fields, diagnosis, !diagnosis->findings.count);
	put_lines(fields, "warning", &warned, MAX_LISTED);
	if (!no_trace)
		return;

	const char *advice = strstr(no_trace, "; " HOW_TO_RECORD);

	put_field(fields, "no trace",
		  scope_printf(request->scope, "%.*s",
			       advice ? (int)(advice - no_trace) : INT32_MAX, no_trace));
	put_field(fields, "to record",
		  fields->out->is_for_ticket
			  ? "run `netdev-times-record start` on the machine"
			  : "run `netdev-times-record start` on the machine, or the script that "
			    "`netdev_times arm` prints for this kernel");
}

struct fields diagnosis_fields(struct request *request, const struct out *out)
{
	struct fields fields = { .out = out };

	put_diagnosis(request, &fields);
	return fields;
}

void diagnosis_text(struct request *request, struct out *out)
{
	struct fields fields = diagnosis_fields(request, out);

	vec_each(field, &fields) {
		if (field->label)
			out_wrapped(out, field->label, field->indent, field->text);
		else
			out_char(out, '\n');
	}
}
