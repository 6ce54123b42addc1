// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks the buffer to analyse, and says what a reader must know about it. */
#pragma once

#include "events/marks.h"
#include "events/survey.h"

#define HOW_TO_RECORD "`netdev_times arm` prints a script that records the next hang"

struct choice {
	struct trace *trace;
	/* Set when there is no trace, or it has no network events: the cause and the next step. */
	const char *problem;
	/* The user named a buffer that is not there. */
	bool mistyped;
	/* There may have been another buffer to choose. */
	bool damaged;
};

/* instance= is a name, or else a glob, as which a name is printed that cannot be quoted. */
bool instance_means(const struct tracing *tracing, const struct buffer *buffer,
		    const char *instance);

/* With no `instance`, takes the buffer that holds network events. */
struct choice choose_trace(struct tracing *tracing, const char *instance, bool snapshot);

/* Warns of the times that not all CPUs cover, and of a clock that does not count time. */
void warn_about_coverage(struct trace *trace);

/* Warns of those of `kinds` that were off or filtered. */
void warn_about_events(struct trace *trace, uint32_t kinds);

/* Whether the trace is the recorder's, and its --dev did not take in the device of this name. */
bool recorder_left_out(const struct trace *trace, const char *device);
