// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/compare.h"

#include <unistd.h>

#include "program/differences.h"
#include "program/output.h"
#include "util/text.h"

#define VIEWS "summary state sockets counters"
#define SECONDS_BETWEEN_LOOKS 3
/* Anything may stand still for less. */
#define LEAST_APART NS_PER_SEC
#define MAX_ROWS_SHOWN 20

static const char *const titles[MOTION_COUNT] = { "STILL", "MOVING", "CHANGED" };
static const char *const keys[MOTION_COUNT] = { "still", "moving", "changed" };

struct comparison {
	const char *names[2];
	struct answer_of_dump answers[2];
	size_t taken;
	struct maybe same_boot;
	uint64_t apart;
	struct differences differences;
	struct lines warnings;
};

static void take_answer(void *context, size_t index, struct answer_of_dump answer)
{
	struct comparison *comparison = context;

	comparison->answers[comparison->taken + index] = answer;
}

static void look_twice(const struct arguments *arguments, struct comparison *comparison)
{
	const struct files *paths = &arguments->paths;
	bool is_live = paths->count == 1 && paths->items->kind == FILE_LIVE;

	if (!is_live && paths->count != 2)
		die("compare needs two dumps, or `live`");
	answers_collect(&arguments->job, paths, VIEWS, take_answer, comparison);
	if (is_live && comparison->answers->document) {
		sleep(SECONDS_BETWEEN_LOOKS);
		comparison->taken = 1;
		answers_collect(&arguments->job, paths, VIEWS, take_answer, comparison);
	}
	for (size_t i = 0; i < 2; i++) {
		const struct answer_of_dump *answer = &comparison->answers[i];

		comparison->names[i] = is_live ? "live" : shown(paths->items[i].path);
		if (answer->error)
			die("%s%s%s",
			    strstr(answer->error, comparison->names[i]) ? "" : comparison->names[i],
			    strstr(answer->error, comparison->names[i]) ? "" : ": ", answer->error);
		if (text_at(answer->document, "summary.lack"))
			die("%s cannot be compared, as %s", comparison->names[i],
			    text_at(answer->document, "summary.lack"));
	}
}

static uint64_t time_of(const cJSON *document)
{
	const char *text = text_at(document, "dump_time");

	return text ? (uint64_t)(strtod(text, NULL) * (double)NS_PER_SEC) : NO_TIME;
}

static void find_differences(struct comparison *comparison)
{
	const cJSON *first = comparison->answers[0].document,
		    *second = comparison->answers[1].document;
	const char *boots[] = { text_at(first, "boot"), text_at(second, "boot") };

	comparison->same_boot =
		boots[0] && boots[1] ? known(same_text(boots[0], boots[1])) : UNKNOWN;
	if (comparison->same_boot.value && time_of(second) < time_of(first)) {
		const char *name = comparison->names[0];

		first = second;
		second = comparison->answers[0].document;
		comparison->names[0] = comparison->names[1];
		comparison->names[1] = name;
	}
	comparison->apart =
		comparison->same_boot.value ? elapsed(time_of(first), time_of(second)) : NO_TIME;

	bool counts = at_least(comparison->apart, LEAST_APART);

	if (!counts)
		lines_add(&program_scope, &comparison->warnings,
			  "%s, so counters and sockets are not compared",
			  comparison->same_boot.value	? "they are not known to be a second apart"
			  : comparison->same_boot.known ? "they are not of the same boot"
							: "they may not be of the same boot");
	comparison->differences = differences_find(first, second, counts);
}

static void put_difference(struct json *json, const struct difference *difference)
{
	const cJSON *object = difference->object;
	bool is_socket = same_text(difference->kind, "socket");

	json_object(json, NULL);
	json_string(json, "kind", difference->kind);
	json_string(json, "subject", difference->subject);
	json_string(json, "detail", difference->detail);
	json_string(json, "dev", text_at(object, item_at(object, "name") ? "name" : "dev"));
	json_maybe(json, "netns", number_at(object, "netns"));
	json_maybe(json, "queue", difference->queue);
	if (is_socket) {
		json_string(json, "protocol", text_at(object, "protocol"));
		json_string(json, "src", text_at(object, "src"));
		json_maybe(json, "sport", number_at(object, "sport"));
		json_string(json, "dst", text_at(object, "dst"));
		json_maybe(json, "dport", number_at(object, "dport"));
		json_maybe(json, "pid", number_at(object, "pid"));
		json_string(json, "comm", text_at(object, "comm"));
	}
	json_end_object(json);
}

static void put_json(struct out *out, const struct comparison *comparison)
{
	struct json json = { .out = out };

	json_object(&json, NULL);
	json_uint(&json, "schema", JSON_SCHEMA);
	json_string(&json, "view", "compare");
	json_strings(&json, "paths", comparison->names, 2);
	json_maybe_bool(&json, "same_boot", comparison->same_boot);
	json_ns(&json, "apart_ns", comparison->apart);
	for (size_t motion = 0; motion < MOTION_COUNT; motion++) {
		json_array(&json, keys[motion]);
		vec_each(difference, &comparison->differences.of[motion])
			put_difference(&json, difference);
		json_end_array(&json);
	}
	json_null(&json, "error");
	json_strings(&json, "warnings", comparison->warnings.items, comparison->warnings.count);
	json_end_object(&json);
}

struct row {
	const struct difference *first;
	size_t alike;
};

/* Sockets with the same program and peer make one row, and those that move one for each program. */
static void put_motion(struct out *out, const struct differences *differences, enum motion motion)
{
	struct intern_table seen = { 0 };
	VEC(struct row) rows = { 0 };
	size_t width = 0;

	vec_each(difference, &differences->of[motion]) {
		const char *comm = text_at(difference->object, "comm");
		const char *key =
			!same_text(difference->kind, "socket") || motion == CHANGED
				? text_of("%s %s", difference->subject, difference->detail)
			: motion == MOVING && comm ? comm
						   : difference->subject;
		uint32_t id = intern(&program_scope, &seen, key, strlen(key));
		struct row *row = vec_reach(&program_scope, &rows, id - 1);

		row->alike += row->first != NULL;
		row->first = row->first ? row->first : difference;
	}
	for (size_t i = 0; i < min_u64(rows.count, MAX_ROWS_SHOWN); i++)
		width = max_u64(width, strlen(rows.items[i].first->subject));
	for (size_t i = 0; i < min_u64(rows.count, MAX_ROWS_SHOWN); i++) {
		out_printf(out, "%-8s %-*s  %s", i ? "" : titles[motion], (int)width,
			   rows.items[i].first->subject, rows.items[i].first->detail);
		if (rows.items[i].alike)
			out_printf(out, "; and %zu more of its sockets", rows.items[i].alike);
		out_char(out, '\n');
	}
	if (!rows.count)
		out_printf(out, "%-8s nothing\n", titles[motion]);
	if (rows.count > MAX_ROWS_SHOWN)
		out_printf(out, "%-8s and %zu more, which `json` lists\n", "",
			   rows.count - MAX_ROWS_SHOWN);
}

enum exit_status compare(const struct arguments *arguments)
{
	struct comparison comparison = { 0 };
	bool as_json = wants_json(&arguments->job);
	struct output *output = output_open();
	struct out *out = out_open(&program_scope, output_write, output);

	look_twice(arguments, &comparison);
	find_differences(&comparison);
	if (as_json) {
		put_json(out, &comparison);
	} else {
		if (comparison.warnings.count)
			out_printf(out, "%s and %s: %s\n", comparison.names[0], comparison.names[1],
				   *comparison.warnings.items);
		else
			out_printf(out, "same boot, %s apart\n",
				   format_duration(comparison.apart).text);
		for (enum motion motion = comparison.warnings.count ? CHANGED : STILL;
		     motion < MOTION_COUNT; motion++)
			put_motion(out, &comparison.differences, motion);
	}
	out_flush(out);
	return output_close(output, STATUS_OK);
}
