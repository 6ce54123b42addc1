// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/output.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define ERROR_PREFIX "netdev_times: "

/* The last piece is held back, because only the command's status tells whether it is an error. */
struct output {
	char held[OUT_BUFFER_SIZE + 1];
	size_t size;
	int error;
};

struct output *output_open(void)
{
	return scope_new(&program_scope, struct output);
}

static void write_all(struct output *output, const char *bytes, size_t size)
{
	while (size && !output->error) {
		ssize_t written = write(STDOUT_FILENO, bytes, size);

		if (written < 0) {
			output->error = errno != EINTR || interrupted() ? errno : 0;
			continue;
		}
		bytes += written;
		size -= (size_t)written;
	}
}

/* A reader that stops early, such as head, is no error, and the verdict is still the status. */
static bool has_failed(const struct output *output)
{
	return output->error && output->error != EPIPE;
}

bool output_write(void *context, const char *bytes, size_t size)
{
	struct output *output = context;

	if (output->size + size > OUT_BUFFER_SIZE) {
		write_all(output, output->held, output->size);
		output->size = 0;
	}
	if (size >= OUT_BUFFER_SIZE) {
		write_all(output, bytes, size);
	} else {
		memcpy(output->held + output->size, bytes, size);
		output->size += size;
	}
	return !has_failed(output);
}

void print_error_lines(const char *text)
{
	for (const char *end; *text; text = end + (*end == '\n')) {
		end = strchrnul(text, '\n');
		if (starts_with(text, ERROR_PREFIX))
			fprintf(stderr, "%.*s\n", (int)(end - text), text);
	}
}

enum exit_status output_close(struct output *output, enum status status)
{
	output->held[output->size] = '\0';
	for (const char *line = output->held, *end; *line; line = end) {
		end = status == STATUS_ERROR ? strchrnul(line, '\n') : line + strlen(line);
		end += *end == '\n';
		if (status != STATUS_ERROR || !starts_with(line, ERROR_PREFIX))
			write_all(output, line, (size_t)(end - line));
	}
	if (status == STATUS_ERROR)
		print_error_lines(output->held);
	if (interrupted())
		die("interrupted; the output is incomplete, and an unfinished export is removed");
	if (has_failed(output))
		die("cannot write the output: %s", strerror(output->error));
	return exit_status_of(status);
}
