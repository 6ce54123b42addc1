// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A crash extension for the benchmark. crash takes long to start, so each measurement runs in a
 * fork of it, and is the first command that this copy has seen.
 *
 *   stopwatch FILE COMMAND...   runs COMMAND with its output in FILE
 *   stopwatch FILE floor        reads the trace's pages and walks them with kbuffer
 *
 * Both print CPU seconds, elapsed seconds, and the most kilobytes that were added to the heap.
 */
#include <kbuffer.h>
#include <malloc.h>

#include "crash/backend.h"
#include "crash/guard.h"
#include "events/choose.h"

#include <defs.h>

struct reading {
	double cpu, wall;
	long file_kb, resident_kb, peak_kb;
};

static double seconds(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void pick_kilobytes(const char *line, const char *key, long *value)
{
	if (starts_with(line, key))
		*value = strtol(line + strlen(key), NULL, 10);
}

static struct reading take_reading(void)
{
	struct reading reading = { .cpu = seconds(CLOCK_PROCESS_CPUTIME_ID),
				   .wall = seconds(CLOCK_MONOTONIC) };
	FILE *status = fopen("/proc/self/status", "re");
	char line[256];

	while (status && fgets(line, sizeof(line), status)) {
		pick_kilobytes(line, "RssFile:", &reading.file_kb);
		pick_kilobytes(line, "VmRSS:", &reading.resident_kb);
		pick_kilobytes(line, "VmHWM:", &reading.peak_kb);
	}
	if (status)
		fclose(status);
	return reading;
}

static const struct buffer *find_pages(struct scope *scope)
{
	struct target *target = scope_new(scope, struct target);
	struct warnings *warnings = scope_new(scope, struct warnings);

	warnings->scope = scope;
	guard_begin();
	if (backend_open(target, scope))
		_exit(1);
	target_init(target, scope, warnings);

	struct choice choice = choose_trace(tracing_open(target), NULL, false);

	if (choice.problem)
		_exit(1);
	return choice.trace->buffer;
}

static void walk_pages(const struct buffer *buffer)
{
	struct kbuffer *kbuffer = kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE);
	char *page = GETBUF(buffer->subbuffer_size + 8);
	unsigned long long time;
	size_t events = 0, pages = 0;

	vec_each(ring, &buffer->cpus) {
		vec_each(entry, &ring->pages) {
			readmem(entry->data, KVADDR, page, (long)buffer->subbuffer_size, "floor",
				FAULT_ON_ERROR);
			kbuffer_load_subbuffer(kbuffer, page);
			for (void *data = kbuffer_read_event(kbuffer, &time); data;
			     data = kbuffer_next_event(kbuffer, &time))
				events++;
			pages++;
		}
	}
	fprintf(fp, "%zu %zu\n", events, pages * buffer->subbuffer_size);
}

static void measure(FILE *report)
{
	const struct command_table_entry *command = get_command_table_entry(args[2]);
	struct scope scope = { 0 };
	const struct buffer *buffer = same_text(args[2], "floor") ? find_pages(&scope) : NULL;

	/* A new file, since ext4 writes a truncated one out at once. Unbuffered, as crash's are. */
	unlink(args[1]);
	fp = fopen(args[1], "we");
	if (!fp || !(command || buffer))
		_exit(1);
	setbuf(fp, NULL);
	argcnt -= 2;
	memmove(args, args + 2, (size_t)argcnt * sizeof(*args));
	args[argcnt] = NULL;

	struct reading before = take_reading();

	if (buffer)
		walk_pages(buffer);
	else
		command->func();

	struct reading after = take_reading();

	/* A fork starts without the pages of its program, and those are not the command's. */
	fprintf(report, "%.4f %.4f %ld\n", after.cpu - before.cpu, after.wall - before.wall,
		after.peak_kb - before.resident_kb - (after.file_kb - before.file_kb));
	fflush(report);
}

static void stopwatch(void)
{
	if (argcnt < 3)
		error(FATAL, "usage: stopwatch FILE COMMAND...\n");
	fflush(NULL);
	/* Or the command would reuse freed memory unnoticed. */
	malloc_trim(0);

	pid_t child = fork();

	if (!child) {
		measure(fp);
		_exit(0);
	}
	if (child > 0)
		waitpid(child, NULL, 0);
}

static struct command_table_entry commands[] = {
	{ "stopwatch", stopwatch, NULL, 0 },
	{ NULL, NULL, NULL, 0 },
};

static void __attribute__((constructor)) load(void)
{
	register_extension(commands);
}
