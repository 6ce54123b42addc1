// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/diagnosis.h"

static void json_lines(struct json *json, const char *key, const struct lines *lines)
{
	json_strings(json, key, lines->items, lines->count);
}

static void json_finding(struct request *request, const struct finding *finding)
{
	static const char *const witnesses[] = { "trace", "at dump", "log" };
	const struct net_device *device = finding->device;
	struct json *json = request->json;

	json_string(json, "class", class_name(finding->class));
	json_string(json, "dev", device ? device->name : NULL);
	json_string(json, "driver", device ? device->driver : NULL);
	json_maybe(json, "netns", device ? device->namespace : UNKNOWN);
	json_index(json, "queue", finding->queue);
	json_index(json, "cpu", finding->cpu);
	json_string(json, "summary", finding->summary);
	json_seconds(json, "since", finding->since);
	json_bool(json, "maybe_earlier", finding->maybe_earlier);
	json_seconds(json, "until", finding->until);
	json_ns(json, "duration_ns", finding->duration);
	json_maybe_bool(json, "ongoing", finding->ongoing);
	json_string(json, "confidence", confidence_name(finding->confidence));
	json_string(json, "confidence_reason", finding->confidence_reason);
	json_array(json, "evidence");
	for (size_t i = 0; i < WITNESS_COUNT; i++)
		vec_each(line, &finding->evidence[i])
			json_string(json, NULL,
				    scope_printf(request->scope, "%s: %s", witnesses[i], *line));
	json_end_array(json);
	json_lines(json, "ruled_out", &finding->ruled_out);
	json_array(json, "alternatives");
	vec_each(alternative, &finding->alternatives)
		json_string(json, NULL, alternative->id);
	json_end_array(json);
	json_lines(json, "checks", &finding->checks);
	json_string(json, "next", finding->next_step);
}

void diagnosis_json(struct request *request, const struct diagnosis *diagnosis)
{
	struct json *json = request->json;

	json_string(json, "verdict", verdict_name(diagnosis->verdict));
	json_array(json, "findings");
	vec_each(cause, &diagnosis->findings) {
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
	json_lines(json, "doubts", &diagnosis->doubts);
	json_lines(json, "notes", &diagnosis->notes);
	json_lines(json, "not_checked", &diagnosis->unchecked);
	json_string(json, "no_trace", diagnosis->no_trace);
}
