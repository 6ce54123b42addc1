// SPDX-License-Identifier: GPL-2.0-or-later
/* The diagnosis in words, for the `diagnose` view and for reports that include it. */
#pragma once

#include "analysis/log_clock.h"
#include "diagnose/finding.h"
#include "report/request.h"

/* Both are made on first use. They do not set the request's status. */
const struct host *request_host(struct request *request);
/* Whether dev= and netns= take it in, also if it is on no list any more. */
bool request_wants(const struct request *request, const struct net_device *device);
const struct diagnosis *request_diagnosis(struct request *request);

struct field_row {
	const char *label, *text; /* both NULL for an empty line */
	size_t indent;
};

struct fields {
	struct field_row *items;
	size_t count, capacity;
	/* So many of the first are the verdict. */
	size_t verdict_count;
	const struct out *out;
};

/* The rows that diagnosis_text() would write to `out`. */
struct fields diagnosis_fields(struct request *request, const struct out *out);
/* As `diagnose` prints it, with the warnings so far. */
void diagnosis_text(struct request *request, struct out *out);

/* What follows the verdict: the first finding's headline, if there is one, and any history. */
const char *diagnosis_headline(struct scope *scope, const struct diagnosis *diagnosis);
/* Who is hurt, or with no finding what was not looked at, as a sentence; or NULL. */
const char *diagnosis_sentence(struct scope *scope, const struct diagnosis *diagnosis);
/* What a source's evidence is labelled: "trace", "at dump" and so on. */
const char *source_name(const struct target *target, enum source source);
