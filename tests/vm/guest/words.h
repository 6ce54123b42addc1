// SPDX-License-Identifier: GPL-2.0-or-later
/* The command line of the guests' programs: MODE [NAME=VALUE]... */
#pragma once

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

struct mode {
	const char *name;
	void (*run)(void);
};

static char **options;

/* The last value given wins, so that a caller can override a wrapper's. */
static inline const char *text(const char *name, const char *fallback)
{
	size_t length = strlen(name);

	for (char **option = options; *option; option++)
		if (!strncmp(*option, name, length) && (*option)[length] == '=')
			fallback = *option + length + 1;
	if (!fallback)
		errx(2, "%s= is missing", name);
	return fallback;
}

static inline long number(const char *name, const char *fallback)
{
	return strtol(text(name, fallback), NULL, 0);
}

static inline long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

/* The caller gets the pid, and goes on. */
static inline void go_into_background(void)
{
	long child = must(fork(), "fork");

	if (child) {
		printf("%ld\n", child);
		exit(0);
	}
	close(STDOUT_FILENO);
}

/* `modes` ends with one that has no name. Also names the task, by name= or else the mode. */
static inline const struct mode *take_words(int argc, char **argv, const struct mode *modes)
{
	if (argc < 2)
		errx(2, "usage: %s MODE [NAME=VALUE]...", argv[0]);
	options = argv + 2;
	while (modes->name && strcmp(argv[1], modes->name) != 0)
		modes++;
	if (!modes->name)
		errx(2, "no mode %s", argv[1]);
	prctl(PR_SET_NAME, text("name", argv[1]));
	return modes;
}
