// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * corrupt RECORDING FIRST_SEED ROUNDS, built with the sanitizers. Each round overwrites a little of
 * the memory that the views read, and runs them. They must end soon, and print one JSON document.
 */
#include "recording.h"

#include <cjson/cJSON.h>
#include <error.h>
#include <execinfo.h>
#include <stdio.h>

#define PLACES_PER_ROUND 16
/* As a multiple of the reads of the whole dump, and on top of that. */
#define MAX_READS_FACTOR 10
#define MAX_EXTRA_READS 2000000
/* Deep enough to get from the ops, through target/, to the reader that asked. */
#define CALLER_DEPTH 8

static const char *const words[] = {
	"diagnose", "summary", "sockets", "state", "timeline", "json"
};

static struct recording recording;
static uint64_t reads, read_limit = UINT64_MAX;

struct range {
	uint64_t address;
	size_t size;
};

/* What the views read of the whole dump, by the id of the call stack that read it. */
struct ranges {
	VEC(struct range) all;
};
static VEC(struct ranges) by_caller;
static struct intern_table callers;
static struct map seen;

static void count_read(uint64_t address, size_t size)
{
	if (++reads > read_limit)
		error(1, 0, "a walk does not end: it is reading %zu bytes at %" PRIx64, size,
		      address);
}

static void note_read(uint64_t address, size_t size)
{
	struct scope *scope = &recording.scope;
	void *stack[CALLER_DEPTH] = { 0 };

	count_read(address, size);
	if (!map_mark(scope, &seen, address))
		return;
	backtrace(stack, CALLER_DEPTH);

	size_t caller = intern(scope, &callers, stack, sizeof(stack)) - 1;
	struct ranges *ranges = vec_reach(scope, &by_caller, caller);

	*vec_push(scope, &ranges->all) = (struct range){ address, size };
}

static uint64_t random_below(uint64_t *state, uint64_t limit)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (*state >> 24) % limit;
}

/* By caller first, or the thousands of log records and hash buckets would get every hit. */
static struct range random_place(uint64_t *state)
{
	const struct ranges *group = &by_caller.items[random_below(state, by_caller.count)];
	struct range range = group->all.items[random_below(state, group->all.count)];

	if (range.size > 8)
		range = (struct range){ range.address + 8 * random_below(state, range.size / 8),
					8 };
	range.size = min_u64(range.size, RECORDED_PAGE - range.address % RECORDED_PAGE);
	return range;
}

static struct recorded_page *page_of(struct range place)
{
	return map_get(&recording.pages[VIRTUAL], place.address - place.address % RECORDED_PAGE);
}

static uint64_t value_at(struct range place)
{
	const struct recorded_page *page = page_of(place);
	uint64_t value = 0;

	if (page)
		memcpy(&value, page->bytes + place.address % RECORDED_PAGE, place.size);
	return value;
}

static void overwrite(uint64_t *state, struct range place, struct recorded_page *page)
{
	/* Another member's value is often a pointer to the wrong kind of thing. */
	uint64_t other = value_at(random_place(state));
	uint64_t flipped = value_at(place) ^ UINT64_C(1) << random_below(state, 8 * place.size);
	const uint64_t values[] = { 0, UINT64_MAX, place.address, other, flipped };

	/* The loss of a page hides much else, so it is rare. */
	switch (random_below(state, 40)) {
	case 0:
		memset(page->bytes, 0, sizeof(page->bytes));
		break;
	case 1:
		memset(page->present, false, sizeof(page->present));
		break;
	default:
		memcpy(page->bytes + place.address % RECORDED_PAGE,
		       &values[random_below(state, COUNT_OF(values))], place.size);
	}
}

/* `learned` is NULL to read the types again, which takes most of a round's time. */
static void run_views(struct learned *learned)
{
	struct scope scope = { 0 };
	struct invocation invocation = { .scope = &scope,
					 .target = recording_target(&recording, &scope),
					 .out = out_open_memory(&scope),
					 .host_version = "replay" };

	invocation.target->learned = learned;
	reads = 0;
	command_run(&invocation, COUNT_OF(words), words);

	cJSON *document = cJSON_ParseWithOpts(out_memory_text(invocation.out), NULL, true);

	if (!document)
		error(1, 0, "the output is not JSON:\n%.2000s", out_memory_text(invocation.out));
	cJSON_Delete(document);
	scope_release(&scope);
}

static void run_round(uint64_t seed, struct learned *learned)
{
	static struct recorded_page before[PLACES_PER_ROUND];
	struct recorded_page *pages[PLACES_PER_ROUND];
	uint64_t state = seed;
	size_t count = 0;

	printf("seed %" PRIu64 "\n", seed);
	fflush(stdout);
	for (size_t i = 0; i < PLACES_PER_ROUND; i++) {
		struct range place = random_place(&state);

		pages[count] = page_of(place);
		if (!pages[count])
			continue;
		before[count] = *pages[count];
		overwrite(&state, place, pages[count++]);
	}
	run_views(seed % 8 ? learned : NULL);
	while (count--)
		*pages[count] = before[count];
}

int main(int argc, char **argv)
{
	static struct learned learned = { .scope = &recording.scope };

	if (argc != 4)
		error(2, 0, "usage: corrupt RECORDING FIRST_SEED ROUNDS");

	uint64_t first = strtoull(argv[2], NULL, 10), rounds = strtoull(argv[3], NULL, 10);

	recording_load(&recording, argv[1]);
	recording.on_read = note_read;
	run_views(&learned);
	read_limit = MAX_READS_FACTOR * reads + MAX_EXTRA_READS;
	recording.on_read = count_read;
	recording.forgiving = true;
	for (uint64_t seed = first; seed < first + rounds; seed++)
		run_round(seed, &learned);
	return 0;
}
