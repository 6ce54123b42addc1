// SPDX-License-Identifier: GPL-2.0-or-later
/* Every word of the command. The parser, the help text and the tests all read these tables. */
#pragma once

#include "report/request.h"

/* Options come in groups, and a view lists the groups that mean something to it. */
enum option_group {
	TAKES_DEV = 1 << 0,
	TAKES_CPU = 1 << 1,
	TAKES_QUEUE = 1 << 2,
	TAKES_PID = 1 << 3,
	TAKES_WINDOW = 1 << 4,
	TAKES_SLOWER = 1 << 5,
	TAKES_FLOW = 1 << 6,
	TAKES_BUFFER = 1 << 7,
	TAKES_LOOSE = 1 << 8,
	TAKES_STYLE = 1 << 9,
	TAKES_THRESHOLDS = 1 << 10,
	TAKES_OUT = 1 << 11,
	TAKES_ADDRESSES = 1 << 12,
	TAKES_JSON = 1 << 13,
	TAKES_BY = 1 << 14,
	TAKES_EXPLAIN = 1 << 15,
	TAKES_ALL = 1 << 16,
	TAKES_SKB = 1 << 17,
	TAKES_PAYLOAD = 1 << 18,
	/* An address by itself, comm=, tcp and udp. */
	TAKES_SOCKET = 1 << 19,
	TAKES_UID = 1 << 20,
	TAKES_MASK = 1 << 21,
};

/* For the packets that wait in the dump, of which no trace is needed. */
#define TAKES_WAITING (TAKES_DEV | TAKES_QUEUE | TAKES_PID | TAKES_FLOW | TAKES_SKB | TAKES_PAYLOAD)

struct view {
	const char *name;
	void (*show)(struct request *request);
	unsigned takes;
	const char *help;
};

#define MAX_VIEWS 32

struct options {
	struct settings settings;
	const struct view *views[MAX_VIEWS];
	size_t view_count;
	/* As typed, in nanoseconds; they become the filter's once the trace's clock is known. */
	struct maybe last;
	const char *since, *until;
	/* The values of dev=, escaped. */
	struct lines device_lists;
	/* Neither views nor options, so mistakes unless they name devices. */
	struct lines bare_words;
	const char *key_path;
	bool wants_help, wants_host, wants_mask;
};

struct option {
	const char *name;
	const char *value; /* how the help shows it; NULL for a word that takes none */
	enum option_group group;
	/* Returns what was expected, if the value is not that. */
	const char *(*parse)(struct scope *scope, struct options *options, const char *value);
	const char *help;
};

static inline bool options_name(const struct options *options, const char *view)
{
	for (size_t i = 0; i < options->view_count; i++)
		if (same_text(options->views[i]->name, view))
			return true;
	return false;
}

/* Both end with a row whose name is NULL. */
extern const struct view all_views[];
extern const struct option all_options[];
