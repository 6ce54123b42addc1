// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/fold.h"

#include "diagnose/rules.h"

/* More findings than this are not compared with each other, which would take too long. */
#define MOST_CAUSES_COMPARED 1000
/* The kernel nests devices 8 deep. This bounds the search even if the dump's links form a loop. */
#define MOST_LOWERS_VISITED 4096
#define LONGEST_RTO (120 * NS_PER_SEC)

static bool is_at_or_below(const struct net_device *lower, const struct net_device *upper)
{
	const struct net_device *stack[MOST_LOWERS_VISITED];
	size_t count = 0;

	stack[count++] = upper;
	for (size_t i = 0; i < count; i++) {
		if (stack[i] == lower)
			return true;
		vec_each(next, &stack[i]->lowers)
			if (count < MOST_LOWERS_VISITED)
				stack[count++] = *next;
	}
	return false;
}

static bool are_on_other_channels(const struct finding *first, const struct finding *second)
{
	if (first->device != second->device)
		return false;
	if (first->napi && second->napi)
		return first->napi != second->napi;
	return first->irq && second->irq && first->irq != second->irq;
}

static bool is_same_place(const struct finding *cause, const struct finding *effect)
{
	if (cause->cpu != NO_INDEX && effect->cpu != NO_INDEX)
		return cause->cpu == effect->cpu;
	if (!cause->device)
		return (all_rules[cause->class]->explains_anywhere | cause->also_explains) &
		       CLASS(effect->class);
	if (effect->far_end && is_at_or_below(cause->device, effect->far_end))
		return true;
	/* A container reaches the world through the host's NICs, by routes that are not followed.
	 */
	if ((NO_ANSWERS & CLASS(effect->class)) && !effect->far_end && has_link(cause->device) &&
	    (!effect->device ||
	     (effect->device->passes_through && effect->device->net != cause->device->net)))
		return true;
	if (!effect->device ||
	    (cause->class != effect->class && are_on_other_channels(cause, effect)))
		return false;
	vec_each(device, &cause->also_on)
		if (is_at_or_below(*device, effect->device))
			return true;
	return is_at_or_below(cause->device, effect->device);
}

static bool ended_before(const struct evidence *evidence, const struct episode *first,
			 const struct episode *second, uint64_t margin)
{
	if (first->ending == ONGOING)
		return false;
	if (first->last == NO_TIME || second->began.time == NO_TIME)
		return first->ending == OVER && second->ending != OVER;
	return surely_longer((struct when){ first->last, evidence->coverage.slack }, second->began,
			     margin);
}

static bool explains(const struct evidence *evidence, const struct finding *cause,
		     const struct finding *effect)
{
	const struct rule *rule = all_rules[cause->class];
	bool is_twin = cause->class == effect->class && same_text(cause->key, effect->key);
	unsigned classes = rule->explains | rule->explains_anywhere | cause->also_explains |
			   (rule->stands_alone ? 0 : CLASS(cause->class));
	/* TCP backs off, so a connection stays silent for a while after the network is back. */
	bool lingers = effect->class == CLASS_PEER_SILENT &&
		       elapsed(cause->episode.last, evidence->end) <= LONGEST_RTO;
	/* Two stalls of one queue are two episodes, however close. */
	uint64_t margin = cause->class == effect->class && cause->queue == effect->queue
				  ? 0
				  : evidence->thresholds.stall;

	if ((!is_twin && (!(classes & CLASS(effect->class)) || !is_same_place(cause, effect))) ||
	    (cause->episode.ending == OVER && effect->episode.ending == ONGOING && !lingers))
		return false;
	if (!margin && (TX_STALLS & CLASS(cause->class)) && cause->device == effect->device &&
	    cause->episode.last <= effect->episode.began.time)
		return false;
	return !ended_before(evidence, &cause->episode, &effect->episode, max_u64(margin, 1)) &&
	       !ended_before(evidence, &effect->episode, &cause->episode, max_u64(margin, 1));
}

static void attach(struct scope *scope, struct finding *cause, const struct finding *effect)
{
	*vec_push(scope, &cause->consequences) = effect;
	if (cause->device == effect->device && cause->queue == NO_INDEX &&
	    (TX_STALLS & CLASS(effect->class)))
		cause->queue = effect->queue;
}

static int in_order_of_cause(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;
	int order = compare_u64(first->class, second->class);

	if (!order)
		order = compare_u64(first->episode.ending, second->episode.ending);
	/* A device that is stacked on another comes after it. */
	if (!order)
		order = compare_u64(first->device && first->device->lowers.count,
				    second->device && second->device->lowers.count);
	if (!order)
		order = compare_u64(second->confidence, first->confidence);
	if (!order)
		order = compare_u64(first->episode.began.time, second->episode.began.time);
	return order ? order : compare_u64(first->serial, second->serial);
}

static int latest_first(const void *a, const void *b)
{
	const struct episode *first = &(*(struct finding *const *)a)->episode;
	const struct episode *second = &(*(struct finding *const *)b)->episode;
	int order = compare_u64(first->ending != ONGOING, second->ending != ONGOING);

	if (!order && first->ending != ONGOING)
		order = compare_u64(second->last, first->last);
	return order ? order : in_order_of_cause(a, b);
}

static bool concerns(const struct selection *selection, const struct finding *finding)
{
	vec_each(device, &finding->also_on)
		if (is_selected(selection, *device, NO_INDEX))
			return true;
	return is_selected(selection, finding->device, finding->queue);
}

static bool is_wanted(const struct selection *selection, const struct finding *cause)
{
	vec_each(effect, &cause->consequences)
		if (concerns(selection, *effect))
			return true;
	return concerns(selection, cause);
}

static struct finding *cause_of(const struct evidence *evidence, const struct findings *causes,
				const struct finding *effect)
{
	for (size_t i = 0; i < min_u64(causes->count, MOST_CAUSES_COMPARED); i++) {
		struct finding *cause = causes->items[i];

		if (explains(evidence, cause, effect))
			return cause;
		for (size_t j = 0; j < min_u64(cause->consequences.count, MOST_CAUSES_COMPARED);
		     j++) {
			const struct finding *between = cause->consequences.items[j];

			if (between->class != effect->class && explains(evidence, between, effect))
				return cause;
		}
	}
	return NULL;
}

/* What holds for the whole machine is no answer to a question about one device. */
static void put_devices_first(struct scope *scope, struct findings *causes)
{
	struct findings sorted = { 0 };

	for (int round = 0; round < 2; round++)
		vec_each(cause, causes)
			if (round == !((*cause)->device && (*cause)->episode.ending == ONGOING))
				*vec_push(scope, &sorted) = *cause;
	*causes = sorted;
}

static void fold_into(struct context *context, struct findings *found, struct findings *causes)
{
	size_t kept = 0;

	vec_sort(found, in_order_of_cause);
	vec_each(finding, found) {
		struct finding *cause = cause_of(context->evidence, causes, *finding);

		if (cause)
			attach(context->scope, cause, *finding);
		else
			*vec_push(context->scope, causes) = *finding;
	}
	vec_each(cause, causes)
		if (is_wanted(&context->selection, *cause))
			causes->items[kept++] = *cause;
	causes->count = kept;
	vec_sort(causes, latest_first);
	if (context->selection.is_narrow)
		put_devices_first(context->scope, causes);
}

/* Somebody who kept a trace of it wants to hear of it, however long ago it was. */
static bool is_history(const struct evidence *evidence, const struct episode *episode)
{
	const struct coverage *coverage = &evidence->coverage;
	bool in_trace = (episode->sources & (SOURCE(FROM_TRACE) | SOURCE(FROM_RECORDER))) ||
			(coverage->from != NO_TIME && episode->last >= coverage->from &&
			 episode->began.time <= coverage->until);

	return episode->ending != ONGOING && !in_trace &&
	       at_least(elapsed(episode->last, evidence->end), evidence->thresholds.recent + 1);
}

void fold_findings(struct context *context, struct findings *all)
{
	struct findings recent = { 0 }, old = { 0 };

	vec_each(finding, all) {
		struct findings *kept =
			is_history(context->evidence, &(*finding)->episode) ? &old : &recent;

		*vec_push(context->scope, kept) = *finding;
	}
	fold_into(context, &recent, &context->diagnosis->findings);
	fold_into(context, &old, &context->diagnosis->history);
}
