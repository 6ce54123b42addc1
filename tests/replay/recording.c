// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The store and its file. The file is a series of entries, each a line "SIZE QUESTION" and then so
 * many bytes. A run of memory is the answer to "virtual ADDRESS" or "physical ADDRESS".
 */
#include "recording.h"

#include <errno.h>
#include <error.h>
#include <stdio.h>

#define FIRST_LINE "netdev_times recording\n"

static const char *const space_names[SPACE_COUNT] = { "virtual ", "physical " };

const struct answer_bytes *recording_find(const struct recording *recording, const char *question)
{
	uint32_t id = intern_find(&recording->questions, question, strlen(question));

	return id ? &recording->answers.items[id] : NULL;
}

const struct answer_bytes *recording_add(struct recording *recording, const char *question,
					 const void *bytes, size_t size)
{
	struct scope *scope = &recording->scope;
	uint32_t id = intern(scope, &recording->questions, question, strlen(question));
	struct answer_bytes *answer = vec_reach(scope, &recording->answers, id);

	*answer = (struct answer_bytes){ size ? memcpy(scope_alloc(scope, size, 1), bytes, size)
					      : NULL,
					 size };
	return answer;
}

void recording_add_memory(struct recording *recording, enum space space, uint64_t address,
			  const void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t offset = (address + done) % RECORDED_PAGE;
		uint64_t start = address + done - offset;
		struct recorded_page *page = map_get(&recording->pages[space], start);

		if (!page) {
			page = scope_new(&recording->scope, struct recorded_page);
			page->start = start;
			map_put(&recording->scope, &recording->pages[space], start, page);
		}
		part = min_u64(size - done, RECORDED_PAGE - offset);
		memcpy(page->bytes + offset, (const char *)bytes + done, part);
		memset(page->present + offset, true, part);
	}
}

static void add_entry(struct recording *recording, const char *question, const void *bytes,
		      size_t size)
{
	for (enum space space = 0; space < SPACE_COUNT; space++)
		if (starts_with(question, space_names[space])) {
			recording_add_memory(recording, space,
					     strtoull(strchr(question, ' '), NULL, 16), bytes,
					     size);
			return;
		}
	recording_add(recording, question, bytes, size);
}

void recording_load(struct recording *recording, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[1024], *question;
	void *bytes = NULL;

	if (!file)
		error(2, errno, "%s", path);
	if (!same_text(fgets(line, sizeof(line), file), FIRST_LINE))
		error(2, 0, "%s is not an unpacked recording", path);
	while (fgets(line, sizeof(line), file)) {
		size_t size = strtoul(line, &question, 10);

		bytes = scope_resize(&recording->scope, bytes, size + 1, 1);
		if (*question++ != ' ' || fread(bytes, 1, size, file) != size)
			error(2, 0, "%s is damaged", path);
		question[strcspn(question, "\n")] = '\0';
		add_entry(recording, question, bytes, size);
	}
	scope_free(&recording->scope, bytes);
	fclose(file);
}

static void write_entry(FILE *file, const char *question, const void *bytes, size_t size)
{
	fprintf(file, "%zu %s\n", size, question);
	if (size)
		fwrite(bytes, 1, size, file);
}

static int by_start(const void *a, const void *b)
{
	return compare_u64((*(struct recorded_page *const *)a)->start,
			   (*(struct recorded_page *const *)b)->start);
}

struct run {
	uint64_t start;
	VEC(unsigned char) bytes;
};

static void end_run(FILE *file, enum space space, struct run *run)
{
	char question[64];

	snprintf(question, sizeof(question), "%s%" PRIx64, space_names[space], run->start);
	if (run->bytes.count)
		write_entry(file, question, run->bytes.items, run->bytes.count);
	run->bytes.count = 0;
}

static void write_memory(struct recording *recording, FILE *file, enum space space)
{
	const struct map *map = &recording->pages[space];
	struct scope *scope = &recording->scope;
	VEC(const struct recorded_page *) pages = { 0 };
	struct run run = { 0 };

	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*vec_push(scope, &pages) = map->slots[i].value;
	vec_sort(&pages, by_start);
	vec_each(page, &pages)
		for (size_t i = 0; i < RECORDED_PAGE; i++) {
			if (!(*page)->present[i])
				continue;
			if ((*page)->start + i != run.start + run.bytes.count) {
				end_run(file, space, &run);
				run.start = (*page)->start + i;
			}
			*vec_push(scope, &run.bytes) = (*page)->bytes[i];
		}
	end_run(file, space, &run);
}

void recording_save(struct recording *recording, const char *path)
{
	FILE *file = fopen(path, "we");

	if (!file)
		error(2, errno, "%s", path);
	fputs(FIRST_LINE, file);
	for (uint32_t id = 1; id < recording->answers.count; id++)
		write_entry(file, intern_bytes(&recording->questions, id),
			    recording->answers.items[id].bytes, recording->answers.items[id].size);
	for (enum space space = 0; space < SPACE_COUNT; space++)
		write_memory(recording, file, space);
	if (ferror(file) || fclose(file))
		error(2, errno, "%s", path);
}
