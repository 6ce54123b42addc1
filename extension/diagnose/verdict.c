// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/verdict.h"

#include "diagnose/doubts.h"
#include "diagnose/fold.h"
#include "diagnose/impact.h"

static bool concerns(const struct context *context, const struct finding *finding)
{
	const struct selection *selection = &context->selection;

	if (finding->is_picked)
		return true;
	/* Another program's or peer's trouble is no answer to a question about this one. */
	if (selection->wants_socket && !finding->is_doubt && finding->impact.reach < REACH_SERVICE)
		return false;
	if (!finding->at.device && finding->at.net && selection->netns.known &&
	    finding->layer >= LAYER_LIMIT)
		return netns_inode(context->state->devices, finding->at.net).value ==
		       selection->netns.value;
	vec_each(device, &finding->also_on)
		if (selection->wants(selection->context, *device))
			return true;
	vec_each(connection, &finding->waiting)
		if ((*connection)->device &&
		    selection->wants(selection->context, (*connection)->device))
			return true;
	return is_selected(selection, &finding->at);
}

static bool is_wanted(const struct context *context, const struct finding *cause)
{
	vec_each(effect, &cause->consequences)
		if (concerns(context, *effect))
			return true;
	return concerns(context, cause);
}

static void add_doubt(struct context *context, struct finding *finding)
{
	struct lines *doubts = &context->diagnosis->doubts;
	const char *text = finding->summary;

	*vec_push(context->scope, &context->diagnosis->suspects) = finding;
	if (!finding->is_doubt)
		text = compose(context, "%s. %s", finding_headline(context->scope, finding),
			       finding_sentence(context->scope, finding));
	else if (finding->at.device)
		text = compose(context, "%s: %s", format_device(context->scope, finding->at.device),
			       text);
	/* The queues of one device follow each other, and may have the same to say. */
	if (!doubts->count || !same_text(*vec_last(doubts), text))
		*vec_push(context->scope, doubts) = text;
}

/* A server may have thousands of dead peers, so each class has one note about those. */
static void add_note(struct context *context, const struct finding *finding)
{
	if (finding->stops != STOPS_PEERS ||
	    map_mark(context->scope, &context->noted, (uintptr_t)finding->id))
		lines_add(context->scope, &context->diagnosis->notes, "%s; %s",
			  finding_headline(context->scope, finding), finding->impact.who);
}

static bool is_outage(const struct finding *finding)
{
	bool is_picked = finding->is_picked;

	vec_each(effect, &finding->consequences)
		is_picked |= (*effect)->is_picked;
	return finding->impact.reach >= REACH_SERVICE || is_picked;
}

static int newest_first(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;
	int order = compare_u64(second->episode.last, first->episode.last);

	return order ? order : compare_u64(first->serial, second->serial);
}

/* What holds for the whole machine is no answer to a question about one device. */
static void put_devices_first(struct scope *scope, struct findings *causes)
{
	struct findings sorted = { 0 };

	for (int round = 0; round < 2; round++)
		vec_each(cause, causes)
			if (round == !((*cause)->at.device && is_outage(*cause) &&
				       (*cause)->episode.ending == ONGOING))
				*vec_push(scope, &sorted) = *cause;
	*causes = sorted;
}

void verdict_find(struct context *context)
{
	struct diagnosis *diagnosis = context->diagnosis;
	const struct host *host = context->host;
	struct findings recent = { 0 }, old = { 0 };
	bool has_outage = false;

	vec_each(entry, &context->found) {
		struct finding *finding = *entry;
		bool is_old = finding->episode.ending != ONGOING &&
			      surely(older_than(age_of(host, finding->episode.last),
						host->thresholds.recent + 1));
		struct findings *list = is_old ? &old : &recent;

		/* Whatever is suspected of a spare port hurts nobody. */
		if (!finding->is_doubt || finding->stops == STOPS_LINK)
			impact_find(context, finding);
		if (finding->stops == STOPS_LINK && finding->impact.reach == REACH_NOBODY)
			finding->is_doubt = false;
		*vec_push(context->scope, list) = finding;
	}
	doubt_the_damaged(context);
	recent = fold_findings(context, recent);
	vec_each(entry, &recent) {
		struct finding *finding = *entry;

		if (!is_wanted(context, finding))
			continue;
		if (finding->is_doubt || finding->impact.reach == REACH_UNKNOWN) {
			add_doubt(context, finding);
		} else if (finding->impact.reach == REACH_NOBODY) {
			add_note(context, finding);
		} else {
			*vec_push(context->scope, &diagnosis->findings) = finding;
			has_outage |= is_outage(finding);
		}
	}
	doubt_the_log(context);
	if (context->selection.names_devices)
		put_devices_first(context->scope, &diagnosis->findings);
	old = fold_findings(context, old);
	vec_each(finding, &old)
		if (!(*finding)->is_doubt && (*finding)->impact.reach != REACH_NOBODY &&
		    is_wanted(context, *finding))
			*vec_push(context->scope, &diagnosis->history) = *finding;
	vec_sort(&diagnosis->history, newest_first);
	diagnosis->verdict = has_outage			 ? VERDICT_FAULT
			     : diagnosis->doubts.count	 ? VERDICT_UNKNOWN
			     : diagnosis->findings.count ? VERDICT_PARTIAL
							 : VERDICT_CLEAR;
}
