// SPDX-License-Identifier: GPL-2.0-or-later
/* One command: what was asked, where the answer goes, and what its views share. */
#pragma once

#include "analysis/filter.h"
#include "analysis/thresholds.h"
#include "events/choose.h"
#include "netdev/snapshot.h"
#include "report/writer.h"

#define JSON_SCHEMA 1

/* Ordered by what a script must hear of first. */
enum status {
	STATUS_OK,
	STATUS_CLEAR,
	STATUS_PARTIAL,
	STATUS_UNKNOWN,
	STATUS_FAULT,
	STATUS_ERROR
};

struct settings {
	struct filter filter;
	struct thresholds thresholds;
	enum grouping by;
	struct maybe uid;
	const char *instance, *out_path;
	bool snapshot, loose, json, perf_style, debug, addresses, explain, all, payload;
	/* since= or until= was given as a time of the day. */
	bool has_wall_time;
};

struct request {
	struct settings settings;
	struct target *target;
	struct scope *scope;
	struct out *out;
	/* NULL for text. Views add their keys to a document that is already open. */
	struct json *json;
	const char *host_version, *folder, *dump_path;
	enum status status;

	/* Made on first use, by the functions below. */
	struct tracing *tracing;
	struct choice choice;
	struct devices *devices;
	struct snapshot *snapshot;
	const struct host *host;
	const struct diagnosis *diagnosis;
	const struct waiting *waiting;
	bool chosen;
	size_t warnings_printed;
	const char *problem;
};

static inline struct writer request_writer(const struct request *request)
{
	return (struct writer){ request->out, request->json };
}

struct tracing *request_tracing(struct request *request);
const struct choice *request_choice(struct request *request);
struct devices *request_devices(struct request *request);
struct snapshot *request_snapshot(struct request *request);

/*
 * The trace with network events, with warnings about its coverage and about those of `kinds` that
 * it lacks. If there is none, says why and returns NULL.
 */
struct trace *request_trace(struct request *request, uint32_t kinds);

/* Says, once, why a view has nothing to show. */
void request_fail(struct request *request, const char *problem);

/* Prints the warnings that came up since the last call. Does nothing for JSON. */
void request_print_warnings(struct request *request);

/* Says why a view of the trace is empty; `what` is "run", "packet" or the like. */
void request_explain_empty(struct request *request, const char *what);
