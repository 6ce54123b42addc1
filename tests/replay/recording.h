// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a back end answered about one dump. With a source, a recording passes on each question that
 * it cannot answer and keeps the reply. Without one it is a back end itself.
 */
#pragma once

#include "cli/command.h"

#define RECORDED_PAGE 4096
#define EXIT_NOT_RECORDED 3

enum space {
	VIRTUAL,
	PHYSICAL,
	SPACE_COUNT
};

struct recorded_page {
	uint64_t start;
	unsigned char bytes[RECORDED_PAGE];
	bool present[RECORDED_PAGE];
};

/* A size of 0 is the answer "there is no such thing". */
struct answer_bytes {
	const void *bytes;
	size_t size;
};

struct recording {
	struct scope scope;
	/* Questions are text, such as "symbol init_net", and their ids index the answers. */
	struct intern_table questions;
	VEC(struct answer_bytes) answers;
	/* By the page's address. */
	struct map pages[SPACE_COUNT];

	const struct target *source;
	/* Memory is fetched from the source in aligned pieces of this size, at most a page. */
	size_t grain;

	/* Symbols that the dump is to lack, with commas between. init_task takes all tasks along.
	 */
	const char *hidden;
	/* What was not recorded does not exist, and is no error. For memory that was overwritten.
	 */
	bool forgiving;
	/* Told of each read of virtual memory, if set. */
	void (*on_read)(uint64_t address, size_t size);
};

/* recording.c */
const struct answer_bytes *recording_find(const struct recording *recording, const char *question);
const struct answer_bytes *recording_add(struct recording *recording, const char *question,
					 const void *bytes, size_t size);
void recording_add_memory(struct recording *recording, enum space space, uint64_t address,
			  const void *bytes, size_t size);
/* Both end the program if the file cannot be used. */
void recording_load(struct recording *recording, const char *path);
void recording_save(struct recording *recording, const char *path);

/* recorded_target.c */
struct target *recording_target(struct recording *recording, struct scope *scope);
/* Runs a command on a target that has learned nothing yet. A first word hide=A,B sets `hidden`. */
enum status recording_run(struct recording *recording, size_t count, const char *const *words,
			  out_sink *sink);
