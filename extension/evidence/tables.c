// SPDX-License-Identifier: GPL-2.0-or-later
/* The shared limits: how full each was at the dump, and when the log says that it was hit. */
#include "evidence/log.h"
#include "evidence/parts.h"

/* Complaints this close together belong to one episode. */
#define COMPLAINT_GAP (120 * NS_PER_SEC)
#define MOST_RUNS 64

struct run {
	const struct logged *first, *last;
	uint64_t count;
};

static const struct {
	enum limit_kind kind;
	const char *name, *phrase;
} complaints[] = {
	{ LIMIT_CONNTRACK, "nf_conntrack_max", "nf_conntrack: table full" },
	{ LIMIT_ARP, "gc_thresh3", "arp_cache: neighbor table overflow" },
	{ LIMIT_ARP, "gc_thresh3", "ipv4: Neighbour table overflow" },
	{ LIMIT_ND, "gc_thresh3", "ndisc_cache: neighbor table overflow" },
	{ LIMIT_ND, "gc_thresh3", "IPv6: Neighbour table overflow" },
	{ LIMIT_TCP_MEMORY, "tcp_mem", "out of memory -- consider tuning tcp_mem" },
	{ LIMIT_ORPHANS, "tcp_max_orphans", "too many orphaned sockets" },
};

static size_t row_of(const char *text)
{
	size_t row = 0;

	while (row < COUNT_OF(complaints) && !strstr(text, complaints[row].phrase))
		row++;
	return row;
}

bool is_limit_complaint(const char *text)
{
	return row_of(text) < COUNT_OF(complaints);
}

static struct episode *episode_of(struct evidence *evidence, struct run run, enum ending ending)
{
	struct episode *episode = scope_new(evidence->scope, struct episode);

	*episode = (struct episode){ .began = exactly(run.first->time),
				     .maybe_earlier = true,
				     .last = ending == ONGOING ? evidence->end : run.last->time,
				     .until = NO_TIME,
				     .ending = ending,
				     .sources = SOURCE(FROM_LOG) };
	episode->duration =
		episode->last > run.first->time ? episode->last - run.first->time : NO_TIME;
	facts_add(evidence->scope, &episode->facts, FROM_LOG, "%s",
		  say_logged(evidence->scope, run.first));
	if (run.count > 1)
		facts_add(evidence->scope, &episode->facts, FROM_LOG,
			  "and %" PRIu64 " more such line%s, up to %s", run.count - 1,
			  plural(run.count - 1), say_time(run.last->time).text);
	return episode;
}

static void add_subject(struct evidence *evidence, struct limit_evidence limit,
			const struct episode *episode)
{
	struct limit_evidence *kept = scope_new(evidence->scope, struct limit_evidence);

	*kept = limit;
	*vec_push(evidence->scope, &evidence->subjects) = (struct subject){
		.kind = episode ? ON_LIMIT_HIT : ON_LIMIT, .limit = kept, .episode = episode
	};
}

/* The log names no namespace, so its lines go to the table that is fullest. */
static const struct limit *fullest(const struct evidence *evidence, enum limit_kind kind)
{
	const struct limit *found = NULL;

	vec_each(limit, &evidence->snapshot->limits.all)
		if (limit->kind == kind && (!found || percent_used(limit) > percent_used(found)))
			found = limit;
	return found;
}

/* Returns the limit if the complaints about it go on. */
static const struct limit *take_complaints(struct evidence *evidence, enum limit_kind kind)
{
	const struct limit *state = fullest(evidence, kind), *going_on = NULL;
	VEC(struct run) runs = { 0 };
	const char *name = NULL;

	vec_each(entry, &evidence->machine_log) {
		const struct logged *line = *entry;

		if (line->kind != LOG_LIMIT || complaints[row_of(line->text)].kind != kind)
			continue;
		name = complaints[row_of(line->text)].name;
		if (!runs.count || line->time - vec_last(&runs)->last->time > COMPLAINT_GAP)
			vec_push(evidence->scope, &runs)->first = line;
		vec_last(&runs)->last = line;
		vec_last(&runs)->count++;
	}
	evidence->left_episodes_out |= runs.count > MOST_RUNS;
	for (size_t i = elapsed(MOST_RUNS, runs.count); i < runs.count; i++) {
		struct run run = runs.items[i];
		bool is_fresh = elapsed(run.last->time, evidence->end) <= COMPLAINT_GAP;
		enum ending ending = OVER;

		if (is_fresh && (!state || !state->used.known || !state->most.known))
			ending = END_UNKNOWN;
		else if (is_fresh && percent_used(state) >= NEARLY_FULL)
			ending = ONGOING;
		if (ending == ONGOING)
			going_on = state;
		add_subject(evidence, (struct limit_evidence){ name, state, run.count },
			    episode_of(evidence, run, ending));
	}
	return going_on;
}

void tables_collect(struct evidence *evidence)
{
	const struct limit *going_on[LIMIT_PORTS_UDP + 1];

	for (enum limit_kind kind = 0; kind < COUNT_OF(going_on); kind++)
		going_on[kind] = take_complaints(evidence, kind);
	vec_each(limit, &evidence->snapshot->limits.all)
		if (limit != going_on[limit->kind])
			add_subject(evidence, (struct limit_evidence){ limit->name, limit, 0 },
				    NULL);
}
