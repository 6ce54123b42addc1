// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs one command on several dumps, each in a child, and collects what each printed. */
#pragma once

#include <cjson/cJSON.h>

#include "program/arguments.h"
#include "program/process.h"

struct answer_of_dump {
	/* One of the two is NULL. */
	cJSON *document;
	const char *error;
};

/* `views` has spaces between them. `take` is called as each ends, and must delete the document. */
void answers_collect(const struct job *job, const struct files *paths, const char *views,
		     void (*take)(void *context, size_t index, struct answer_of_dump answer),
		     void *context);

/* By a path such as "summary.host". NULL, or unknown, if it is missing or null. */
const cJSON *item_at(const cJSON *from, const char *path);
const char *text_at(const cJSON *from, const char *path);
struct maybe number_at(const cJSON *from, const char *path);

/* Ends the process if a word is not an option of diagnose. */
bool wants_json(const struct job *job);
