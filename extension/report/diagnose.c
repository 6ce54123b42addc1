// SPDX-License-Identifier: GPL-2.0-or-later
/* The `diagnose` view: its status, and its JSON. */
#include "report/diagnosis.h"
#include "report/explain.h"
#include "report/views.h"

static void json_lines(struct json *json, const char *key, const struct lines *lines)
{
	json_strings(json, key, lines->items, lines->count);
}

static void json_episode(struct request *request, const struct finding *finding)
{
	const struct episode *episode = &finding->episode;
	struct json *json = request->json;

	json_seconds(json, "since", episode->began);
	json_string(json, "since_utc",
		    format_utc(request->scope, request->snapshot, episode->began));
	json_ns(json, "uncertainty_ns", episode->began == NO_TIME ? NO_TIME : episode->clock_error);
	json_bool(json, "maybe_earlier", episode->maybe_earlier);
	json_seconds(json, "until", episode->until);
	json_ns(json, "duration_ns", episode_duration(episode));
	json_maybe_bool(json, "ongoing",
			episode->ending == END_UNKNOWN ? UNKNOWN
						       : known(episode->ending == ONGOING));
	json_array(json, "evidence");
	for (enum source source = 0; source < SOURCE_COUNT; source++)
		vec_each(fact, &finding->facts)
			if (fact->source == source)
				json_string(json, NULL,
					    scope_printf(request->scope, "%s: %s",
							 source_name(request->target, source),
							 fact->text));
	json_end_array(json);
}

static void json_finding(struct request *request, const struct finding *finding)
{
	const struct net_device *device = finding->at.device;
	struct json *json = request->json;

	json_string(json, "class", finding->id);
	json_string(json, "dev", device ? device->name : NULL);
	json_string(json, "driver", device ? device->driver : NULL);
	json_maybe(json, "netns",
		   device ? device->namespace : netns_inode(request->devices, finding->at.net));
	json_index(json, "queue", finding->at.queue);
	json_index(json, "cpu", finding->at.cpu);
	json_index(json, "pid", finding->task ? finding->task->pid : NO_INDEX);
	json_string(json, "comm", finding->task ? finding->task->comm : NULL);
	json_string(json, "summary", finding->summary);
	json_string(json, "hop", finding->hop);
	json_string(json, "reach", reach_name(finding->impact.reach));
	json_string(json, "hurt", finding->impact.who);
	json_maybe(json, "waiting_connections", finding->impact.waiting);
	json_maybe(json, "answered_connections", finding->impact.answered);
	json_string(json, "confidence", confidence_name(finding->confidence));
	json_string(json, "confidence_reason", finding->confidence_reason);
	json_episode(request, finding);
	json_lines(json, "ruled_out", &finding->ruled_out);
	json_array(json, "alternatives");
	vec_each(alternative, &finding->alternatives)
		json_string(json, NULL, alternative->id);
	json_end_array(json);
	json_lines(json, "checks", &finding->checks);
	json_string(json, "next", finding->next_step);
}

static void json_findings(struct request *request, const char *key, const struct findings *causes)
{
	struct json *json = request->json;

	json_array(json, key);
	vec_each(cause, causes) {
		json_object(json, NULL);
		json_finding(request, *cause);
		json_array(json, "consequences");
		vec_each(effect, &(*cause)->consequences) {
			json_object(json, NULL);
			json_finding(request, *effect);
			json_end_object(json);
		}
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void json_unchecked(struct request *request, const struct diagnosis *diagnosis)
{
	struct json *json = request->json;
	struct lines classes = { 0 };

	json_array(json, "not_checked_why");
	vec_each(entry, &diagnosis->unchecked) {
		if (!lines_contain(&classes, entry->id))
			*vec_push(request->scope, &classes) = entry->id;
		json_object(json, NULL);
		json_string(json, "class", entry->id);
		json_string(json, "reason", entry->why);
		json_lines(json, "devices", &entry->devices);
		json_end_object(json);
	}
	json_end_array(json);
	json_lines(json, "not_checked", &classes);
}

static void diagnosis_json(struct request *request, const struct diagnosis *diagnosis)
{
	struct json *json = request->json;

	json_string(json, "verdict", verdict_name(diagnosis->verdict));
	json_string(json, "headline", diagnosis_headline(request->scope, diagnosis));
	json_string(json, "sentence", diagnosis_sentence(request->scope, diagnosis));
	json_string(json, "dump_kind", dump_kind_name(request->snapshot->dump.kind));
	json_findings(request, "findings", &diagnosis->findings);
	json_findings(request, "history", &diagnosis->history);
	json_lines(json, "doubts", &diagnosis->doubts);
	json_lines(json, "notes", &diagnosis->notes);
	json_object(json, "examined");
	json_uint(json, "devices", diagnosis->examined.devices);
	json_uint(json, "queues", diagnosis->examined.queues);
	json_uint(json, "rx_rings", diagnosis->examined.rx_rings);
	json_uint(json, "napis", diagnosis->examined.napis);
	json_uint(json, "irqs", diagnosis->examined.irqs);
	json_uint(json, "cpus", diagnosis->examined.cpus);
	json_uint(json, "limits", diagnosis->examined.limits);
	json_end_object(json);
	json_unchecked(request, diagnosis);
	json_string(json, "no_trace", diagnosis->host->coverage.absence);
}

void view_diagnose(struct request *request)
{
	static const enum status statuses[] = { [VERDICT_CLEAR] = STATUS_CLEAR,
						[VERDICT_PARTIAL] = STATUS_PARTIAL,
						[VERDICT_UNKNOWN] = STATUS_UNKNOWN,
						[VERDICT_FAULT] = STATUS_FAULT };
	const struct diagnosis *diagnosis = request_diagnosis(request);

	if (request->status < statuses[diagnosis->verdict])
		request->status = statuses[diagnosis->verdict];
	if (request->json) {
		diagnosis_json(request, diagnosis);
	} else {
		diagnosis_text(request, request->out);
		request->warnings_printed = warnings_count(request->target->warnings);
	}
	if (request->settings.explain)
		explain_answers(request, diagnosis);
}
