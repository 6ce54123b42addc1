// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/answers.h"

#include <sched.h>
#include <unistd.h>

#include "cli/options.h"
#include "program/job.h"

/* Each may run crash, or unpack an archive. */
#define MAX_AT_ONCE 8

static struct lines words_for(const struct job *job, const char *views)
{
	struct lines words = { 0 };

	for (char *rest = text_of("%s", views), *view; (view = strsep(&rest, " "));)
		*vec_push(&program_scope, &words) = view;
	vec_each(word, &job->words)
		*vec_push(&program_scope, &words) = *word;
	return words;
}

static struct options options_of(const struct job *job, const char *views)
{
	struct lines words = words_for(job, views);
	struct options options;
	const char *mistake = options_parse(&program_scope, words.count, words.items, &options);

	if (mistake)
		die("%s", mistake);
	if (options.wants_mask)
		die("mask does not apply to triage and compare, which name each dump's file");
	if (options.view_count != words.count - job->words.count)
		die("triage and compare take options, but no view");
	return options;
}

bool wants_json(const struct job *job)
{
	return options_of(job, "diagnose").settings.json;
}

static const char *last_message(const char *errors)
{
	static const char *const prefixes[] = { "netdev-times: ", "netdev_times: " };
	const char *message = "it gave no answer";

	for (char *rest = text_of("%s", errors ? errors : ""), *line; (line = strsep(&rest, "\n"));)
		for (size_t i = 0; i < COUNT_OF(prefixes); i++)
			if (starts_with(line, prefixes[i]))
				message = line + strlen(prefixes[i]);
	return message;
}

static struct answer_of_dump answer_of(const struct child *child)
{
	char *output = child->status == EXIT_ERROR ? NULL : read_whole_file(child->output);
	cJSON *document = output ? cJSON_Parse(output) : NULL;

	scope_free(&program_scope, output);
	return (struct answer_of_dump){ document,
					document ? NULL
						 : last_message(read_whole_file(child->errors)) };
}

void answers_collect(const struct job *job, const struct files *paths, const char *views,
		     void (*take)(void *context, size_t index, struct answer_of_dump answer),
		     void *context)
{
	struct child children[MAX_AT_ONCE] = { 0 };
	size_t indexes[MAX_AT_ONCE] = { 0 }, running = 0, next = 0;
	struct job each = *job;
	cpu_set_t cpus;
	size_t most = sched_getaffinity(0, sizeof(cpus), &cpus)
			      ? MAX_AT_ONCE
			      : min_u64((size_t)CPU_COUNT(&cpus), MAX_AT_ONCE);

	each.words = words_for(job, wants_json(job) ? views : text_of("%s json", views));
	while (running || (next < paths->count && !interrupted())) {
		struct child *child = children;

		if (running == most || next == paths->count || interrupted()) {
			child = child_wait(children, most);
			running--;
			take(context, indexes[child - children], answer_of(child));
			continue;
		}
		while (child->pid)
			child++;
		indexes[child - children] = next;
		each.inputs.evidence = (struct files){ &paths->items[next++], 1, 1 };
		child->output = work_path(text_of("output%td", child - children));
		child->errors = work_path(text_of("errors%td", child - children));
		child_start(child, job_run, &each);
		running++;
	}
	if (interrupted())
		die("interrupted");
}

const cJSON *item_at(const cJSON *from, const char *path)
{
	for (size_t length; from && *path; path += length + (path[length] == '.')) {
		length = strcspn(path, ".");
		for (from = from->child; from; from = from->next)
			if (from->string && !strncmp(from->string, path, length) &&
			    !from->string[length])
				break;
	}
	return cJSON_IsNull(from) ? NULL : from;
}

const char *text_at(const cJSON *from, const char *path)
{
	return cJSON_GetStringValue(item_at(from, path));
}

struct maybe number_at(const cJSON *from, const char *path)
{
	const cJSON *item = item_at(from, path);

	if (cJSON_IsBool(item))
		return known((uint64_t)cJSON_IsTrue(item));
	return cJSON_IsNumber(item) && item->valuedouble >= 0 &&
			       item->valuedouble < (double)UINT64_MAX
		       ? known((uint64_t)item->valuedouble)
		       : UNKNOWN;
}
