// SPDX-License-Identifier: GPL-2.0-or-later
/* The `diagnose` view as text: plain ASCII, 80 columns and about 40 lines, to fit a ticket. */
#include "report/diagnosis.h"

#include "diagnose/diagnose.h"
#include "report/views.h"
#include "util/text.h"

#define TEXT_COLUMN 14
#define MOST_IN_FULL 2
#define MOST_LISTED 4

const struct diagnosis *request_diagnosis(struct request *request)
{
	const struct settings *settings = &request->settings;

	if (request->diagnosis)
		return request->diagnosis;
	request->diagnosis = diagnose(request_snapshot(request), request_choice(request),
				      settings->thresholds, &settings->filter);
	if (request->diagnosis->trace) {
		warn_about_coverage(request->diagnosis->trace);
		warn_about_events(request->diagnosis->trace,
				  SEND_KINDS | FREE_KINDS | SOFTIRQ_KINDS | KIND(EV_IRQ_ENTRY) |
					  KIND(EV_POLL) | KIND(EV_RECEIVE));
	}
	return request->diagnosis;
}

static void put_field(struct out *out, const char *label, const char *text)
{
	if (text && *text)
		out_wrapped(out, label, TEXT_COLUMN, text);
}

static void put_lines(struct out *out, const char *label, const struct lines *lines, size_t most)
{
	for (size_t i = 0; i < lines->count && i < most; i++)
		put_field(out, i ? "" : label, lines->items[i]);
	if (lines->count > most)
		put_field(out, "",
			  scope_printf(out->scope, "and %zu more; `json` lists them all",
				       lines->count - most));
}

const char *finding_headline(struct scope *scope, const struct finding *finding)
{
	const char *lasting =
		finding->duration == NO_TIME
			? ""
			: scope_printf(scope, " for %s%s", say_duration(finding->duration).text,
				       finding->maybe_earlier ? " or more" : "");

	return scope_printf(scope, "%s: %s%s%s", finding_subject(scope, finding), finding->summary,
			    lasting, known_zero(finding->ongoing) ? " (over before the dump)" : "");
}

static const char *say_when(struct scope *scope, const struct finding *finding)
{
	const char *end = !finding->ongoing.known     ? "the dump does not show whether it ended"
			  : finding->ongoing.value    ? "still going on at the dump"
			  : finding->until == NO_TIME ? "over before the dump"
						      : scope_printf(scope, "over at %s",
								     say_time(finding->until).text);

	if (finding->since == NO_TIME)
		return scope_printf(scope, "unknown; %s", end);
	return scope_printf(scope, "%s%s; %s", say_time(finding->since).text,
			    finding->maybe_earlier ? " or earlier" : "", end);
}

static void put_evidence(struct out *out, const struct finding *finding)
{
	static const char *const witnesses[] = { "  trace", "  at dump", "  log" };

	for (size_t i = 0; i < WITNESS_COUNT; i++)
		put_lines(out, witnesses[i], &finding->evidence[i], SIZE_MAX);
}

static void put_finding(struct out *out, const struct finding *finding)
{
	struct scope *scope = out->scope;
	struct lines caused = { 0 }, open = { 0 };

	put_field(out, "  since", say_when(scope, finding));
	put_field(out, "  confidence",
		  scope_printf(scope, "%s: %s", confidence_name(finding->confidence),
			       finding->confidence_reason));
	put_evidence(out, finding);
	vec_each(effect, &finding->consequences)
		*vec_push(scope, &caused) = finding_headline(scope, *effect);
	vec_each(alternative, &finding->alternatives)
		*vec_push(scope, &open) = alternative->text;

	put_field(out, "  ruled out", lines_join(scope, &finding->ruled_out, SIZE_MAX));
	put_lines(out, "  still open", &open, SIZE_MAX);
	put_lines(out, "  check", &finding->checks, SIZE_MAX);
	put_field(out, "  next", finding->next_step);
	put_lines(out, "  with it", &caused, MOST_LISTED);
	if (caused.count == 1 && finding->consequences.items[0]->class != finding->class)
		put_evidence(out, finding->consequences.items[0]);
}

static void put_findings(struct out *out, const struct diagnosis *diagnosis)
{
	size_t in_full = diagnosis->findings.count > MOST_IN_FULL ? 1 : MOST_IN_FULL;
	struct lines others = { 0 };

	for (size_t i = 0; i < diagnosis->findings.count; i++) {
		const struct finding *finding = diagnosis->findings.items[i];
		const char *title = scope_printf(out->scope, "%s on %s", class_name(finding->class),
						 finding_headline(out->scope, finding));

		if (i >= in_full) {
			*vec_push(out->scope, &others) = title;
			continue;
		}
		out_char(out, '\n');
		out_wrapped(out, "FINDING", strlen("FINDING  "),
			    i ? title
			      : scope_printf(out->scope, "%s on %s", class_name(finding->class),
					     finding_subject(out->scope, finding)));
		put_finding(out, finding);
	}
	out_char(out, '\n');
	put_lines(out, "also found", &others, MOST_LISTED);
}

static void put_verdict(struct request *request, struct out *out, const struct diagnosis *diagnosis)
{
	struct scope *scope = request->scope;
	const char *text = "unknown: no fault was found, but one cannot be ruled out";

	if (diagnosis->verdict == VERDICT_FAULT)
		text = scope_printf(scope, "fault: %s",
				    finding_headline(scope, diagnosis->findings.items[0]));
	else if (diagnosis->verdict == VERDICT_CLEAR)
		text = scope_printf(scope, "clear: no sign of a hang on %zu device%s",
				    diagnosis->devices_examined,
				    plural(diagnosis->devices_examined));
	out_wrapped(out, "VERDICT", strlen("VERDICT  "), text);
	out_wrapped(out, "", strlen("VERDICT  "),
		    scope_printf(scope, "netdev_times " VERSION ", kernel %s, dump at %s s",
				 request->target->release, say_time(request->snapshot->now).text));
}

static const char *say_coverage(struct scope *scope, const struct diagnosis *diagnosis)
{
	const struct trace *trace = diagnosis->trace;

	if (!trace)
		return "state and log only";
	if (trace->covered_from == NO_TIME)
		return "state and log; at no time does the trace cover all CPUs";
	return scope_printf(scope, "state, log, and the trace of all CPUs from %s to %s%s%s",
			    say_time(trace->covered_from).text, say_time(trace->covered_until).text,
			    diagnosis->same_clock ? "" : ", on a clock that is not the log's",
			    buffer_is_damaged(trace->buffer) ? "; some pages are damaged" : "");
}

void diagnosis_text(struct request *request, struct out *out)
{
	const struct diagnosis *diagnosis = request_diagnosis(request);
	const struct warnings *warnings = request->target->warnings;
	struct lines warned = { 0 };

	for (size_t i = 0; i < warnings_count(warnings); i++)
		*vec_push(request->scope, &warned) = warnings_text(warnings, i);
	put_verdict(request, out, diagnosis);
	put_findings(out, diagnosis);
	put_lines(out, "in doubt", &diagnosis->doubts, MOST_LISTED);
	if (diagnosis->verdict != VERDICT_FAULT)
		put_lines(out, "noted", &diagnosis->notes, MOST_LISTED);
	put_field(out, "coverage", say_coverage(request->scope, diagnosis));
	put_field(out, "not checked", lines_join(request->scope, &diagnosis->unchecked, SIZE_MAX));
	put_lines(out, "warning", &warned, MOST_LISTED);
	if (!diagnosis->no_trace)
		return;

	const char *advice = strstr(diagnosis->no_trace, "; " HOW_TO_RECORD);

	put_field(out, "no trace",
		  scope_printf(request->scope, "%.*s",
			       advice ? (int)(advice - diagnosis->no_trace) : INT32_MAX,
			       diagnosis->no_trace));
	put_field(out, "to record",
		  "run `netdev-times-record start` on the machine, or the script that "
		  "`netdev_times arm` prints for this kernel");
}

void view_diagnose(struct request *request)
{
	static const enum status statuses[] = { [VERDICT_CLEAR] = STATUS_CLEAR,
						[VERDICT_UNKNOWN] = STATUS_UNKNOWN,
						[VERDICT_FAULT] = STATUS_FAULT };
	const struct diagnosis *diagnosis = request_diagnosis(request);

	if (request->status < statuses[diagnosis->verdict])
		request->status = statuses[diagnosis->verdict];
	if (request->json) {
		diagnosis_json(request, diagnosis);
		return;
	}
	diagnosis_text(request, request->out);
	request->warnings_printed = warnings_count(request->target->warnings);
}
