// SPDX-License-Identifier: GPL-2.0-or-later
#include "program/triage.h"

#include "cli/command.h"
#include "program/answers.h"
#include "program/output.h"
#include "util/text.h"

enum column {
	PATH,
	HOST,
	DATE,
	KERNEL,
	DRIVER,
	VERDICT,
	CLASS,
	FOR,
	SAME_AS,
	COLUMN_COUNT
};

static const struct {
	const char *title, *key;
} columns[COLUMN_COUNT] = {
	{ "DUMP", "path" },	{ "HOST", "host" },	{ "DATE", "date" },
	{ "KERNEL", "kernel" }, { "DRIVER", "driver" }, { "VERDICT", "verdict" },
	{ "CLASS", "class" },	{ "FOR", NULL },	{ "SAME AS", "same_as" },
};

struct row {
	const char *cells[COLUMN_COUNT];
	const char *headline, *doubt, *hop, *reach, *signature, *error;
	/* That the dump is cut short, or only a log or a trace. */
	const char *lack;
	struct maybe duration;
	enum status status;
	size_t index, group;
};

struct rows {
	struct row *items;
	size_t count, capacity;
};

static const char *copy_of(const cJSON *from, const char *path)
{
	const char *text = text_at(from, path);

	return text ? text_of("%s", text) : NULL;
}

static void take_answer(void *context, size_t index, struct answer_of_dump answer)
{
	struct row *row = &((struct rows *)context)->items[index];
	const cJSON *document = answer.document;
	const cJSON *finding = cJSON_GetArrayItem(item_at(document, "findings"), 0);
	const char **cells = row->cells;

	row->error = answer.error;
	cells[HOST] = copy_of(document, "summary.host");
	cells[DATE] = copy_of(document, "summary.date");
	cells[KERNEL] = copy_of(document, "summary.kernel");
	cells[VERDICT] = document ? copy_of(document, "verdict") : "error";
	cells[DRIVER] = copy_of(finding, "driver");
	cells[CLASS] = copy_of(finding, "class");
	row->headline = copy_of(document, "headline");
	row->doubt = copy_of(cJSON_GetArrayItem(item_at(document, "doubts"), 0), "");
	row->lack = copy_of(document, "summary.lack");
	row->hop = copy_of(finding, "hop");
	row->reach = copy_of(finding, "reach");
	row->duration = number_at(finding, "duration_ns");
	if (row->duration.known)
		cells[FOR] = text_of("%s", format_duration(row->duration.value).text);
	if (finding)
		row->signature = text_of("%s%s%s%s%s", cells[CLASS], row->hop ? " at " : "",
					 row->hop ? row->hop : "", cells[DRIVER] ? " on " : "",
					 cells[DRIVER] ? cells[DRIVER] : "");
	for (row->status = STATUS_CLEAR; row->status < STATUS_ERROR; row->status++)
		if (same_text(cells[VERDICT], status_name(row->status)))
			break;
	cJSON_Delete(answer.document);
}

/* A dump that could not be read may hold anything, so it comes before those that are known to be
 * mild. */
static unsigned badness(enum status status)
{
	return status == STATUS_ERROR ? 2 * STATUS_PARTIAL + 1 : 2 * status;
}

static int worst_first(const void *a, const void *b)
{
	const struct row *first = a, *second = b;
	int order = compare_u64(badness(second->status), badness(first->status));

	if (!order)
		order = compare_u64(first->group, second->group);
	return order ? order : compare_u64(first->index, second->index);
}

static void group_rows(struct rows *rows)
{
	struct intern_table signatures = { 0 };
	struct lines firsts = { 0 };

	vec_each(row, rows)
		row->group = row->signature ? intern(&program_scope, &signatures, row->signature,
						     strlen(row->signature))
					    : SIZE_MAX;
	vec_sort(rows, worst_first);
	vec_each(row, rows) {
		if (!row->signature)
			continue;

		const char **first = vec_reach(&program_scope, &firsts, row->group);

		row->cells[SAME_AS] = *first;
		*first = *first ? *first : row->cells[PATH];
	}
}

static void put_cells(struct out *out, const char *const *cells, const size_t *widths, size_t count)
{
	while (count && !cells[count - 1])
		count--;
	for (size_t i = 0; i < count; i++)
		out_left(out, cells[i] ? cells[i] : "-", i + 1 < count ? widths[i] + 2 : 0);
	out_char(out, '\n');
}

static void put_table(struct out *out, struct rows *rows)
{
	const char *titles[COLUMN_COUNT];
	size_t widths[COLUMN_COUNT];

	vec_each(row, rows)
		if (row->cells[DATE])
			row->cells[DATE] =
				text_of("%.10s %.5s", row->cells[DATE],
					row->cells[DATE] + strnlen(row->cells[DATE], 11));
	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		titles[i] = columns[i].title;
		widths[i] = strlen(titles[i]);
		vec_each(row, rows)
			widths[i] = max_u64(widths[i], row->cells[i] ? strlen(row->cells[i]) : 0);
	}
	put_cells(out, titles, widths, COLUMN_COUNT);
	vec_each(row, rows) {
		put_cells(out, row->cells, widths, COLUMN_COUNT);

		const char *remark = row->error			     ? row->error
				     : row->lack		     ? row->lack
				     : row->status == STATUS_UNKNOWN ? row->doubt
								     : NULL;

		if (remark)
			out_printf(out, "  %s\n", remark);
	}
}

static void put_json(struct out *out, const struct rows *rows)
{
	struct json json = { .out = out };

	json_object(&json, NULL);
	json_uint(&json, "schema", JSON_SCHEMA);
	json_string(&json, "view", "triage");
	json_array(&json, "dumps");
	vec_each(row, rows) {
		json_object(&json, NULL);
		for (size_t i = 0; i < COLUMN_COUNT; i++)
			if (columns[i].key)
				json_string(&json, columns[i].key, row->cells[i]);
		json_string(&json, "hop", row->hop);
		json_string(&json, "reach", row->reach);
		json_maybe(&json, "duration_ns", row->duration);
		json_string(&json, "headline", row->headline);
		json_string(&json, "signature", row->signature);
		json_string(&json, "lack", row->lack);
		json_string(&json, "error", row->error);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_null(&json, "error");
	json_strings(&json, "warnings", NULL, 0);
	json_end_object(&json);
}

enum exit_status triage(const struct arguments *arguments)
{
	bool as_json = wants_json(&arguments->job);
	struct files paths = { 0 };
	struct rows rows = { 0 };
	enum status worst = STATUS_OK;
	size_t errors = 0;

	if (!arguments->paths.count)
		die("triage needs dumps, or folders that hold them");
	vec_each(named, &arguments->paths) {
		struct files found = named->kind == FILE_FOLDER ? evidence_under(named->path)
								: (struct files){ 0 };

		if (!found.count)
			*vec_push(&program_scope, &paths) = *named;
		vec_each(file, &found)
			*vec_push(&program_scope, &paths) = *file;
	}
	for (size_t i = 0; i < paths.count; i++)
		*vec_push(&program_scope, &rows) =
			(struct row){ .cells[PATH] = shown(paths.items[i].path), .index = i };
	answers_collect(&arguments->job, &paths, "summary diagnose", take_answer, &rows);
	group_rows(&rows);
	vec_each(row, &rows) {
		enum status status = row->error ? STATUS_UNKNOWN : row->status;

		worst = status > worst ? status : worst;
		errors += row->error != NULL;
	}

	struct output *output = output_open();
	struct out *out = out_open(&program_scope, output_write, output);

	if (as_json)
		put_json(out, &rows);
	else
		put_table(out, &rows);
	out_flush(out);
	return output_close(output, errors == rows.count ? STATUS_ERROR : worst);
}
