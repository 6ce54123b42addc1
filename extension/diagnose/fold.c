// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/fold.h"

#define CLASS(class) (1U << (class))
#define STALLS                                                                                     \
	(CLASS(CLASS_BQL_LEAK) | CLASS(CLASS_QUEUE_NOT_WOKEN) | CLASS(CLASS_TX_NOT_COMPLETING))
#define NO_POLLS (CLASS(CLASS_TX_NOT_COMPLETING) | CLASS(CLASS_RX_STALLED) | CLASS(CLASS_DROPS))

/* What each class can bring about on its device, beside more of itself. */
static const unsigned effects[CLASS_COUNT] = {
	[CLASS_SOFTIRQ_STARVED] = NO_POLLS | CLASS(CLASS_RESET_STUCK) | CLASS(CLASS_IRQ_LOST) |
				  CLASS(CLASS_QDISC_NOT_RUN),
	[CLASS_RESET_STUCK] = NO_POLLS | STALLS | CLASS(CLASS_NAPI_STUCK) | CLASS(CLASS_IRQ_LOST),
	[CLASS_NAPI_STUCK] = NO_POLLS | CLASS(CLASS_IRQ_STORM) | CLASS(CLASS_IRQ_LOST),
	[CLASS_IRQ_STORM] = NO_POLLS | CLASS(CLASS_IRQ_LOST),
	[CLASS_IRQ_LOST] = NO_POLLS,
	/* A peer that gets no answers stops sending. */
	[CLASS_BQL_LEAK] = CLASS(CLASS_RX_STALLED) | CLASS(CLASS_DROPS),
	[CLASS_QUEUE_NOT_WOKEN] = CLASS(CLASS_RX_STALLED) | CLASS(CLASS_DROPS),
	[CLASS_TX_NOT_COMPLETING] = CLASS(CLASS_RX_STALLED) | CLASS(CLASS_DROPS),
	[CLASS_QDISC_NOT_RUN] = CLASS(CLASS_DROPS),
};

/* More findings than this are not compared with each other, which would take too long. */
#define MOST_CAUSES_COMPARED 1000

static bool is_same_place(const struct finding *cause, const struct finding *effect)
{
	if (cause->cpu != NO_INDEX && cause->cpu == effect->cpu)
		return true;
	if (!cause->device || !effect->device)
		return false;
	vec_each(lower, &effect->device->lowers)
		if (*lower == cause->device)
			return true;
	return cause->device == effect->device;
}

static bool ended_before(const struct inquiry *inquiry, const struct finding *first,
			 const struct finding *second)
{
	if (!known_zero(first->ongoing))
		return false;
	if (first->until == NO_TIME || second->since == NO_TIME)
		return !known_zero(second->ongoing);
	return is_long(inquiry, elapsed(first->until, second->since));
}

static bool explains(const struct inquiry *inquiry, const struct finding *cause,
		     const struct finding *effect)
{
	/* Each full socket is its own application's doing. */
	unsigned classes =
		(effects[cause->class] | CLASS(cause->class)) & ~CLASS(CLASS_APP_NOT_READING);

	if (!(classes & CLASS(effect->class)) || !is_same_place(cause, effect))
		return false;
	/* A loop of resets is made of stalls, whichever of them the trace happens to hold. */
	if (cause->class == CLASS_RESET_STUCK && cause->ongoing.value)
		return true;
	if (known_zero(cause->ongoing) && effect->ongoing.value)
		return false;
	return !ended_before(inquiry, cause, effect) && !ended_before(inquiry, effect, cause);
}

static void attach(struct inquiry *inquiry, struct finding *cause, const struct finding *effect)
{
	*vec_push(inquiry->scope, &cause->consequences) = effect;
	if (cause->device == effect->device && cause->queue == NO_INDEX &&
	    (STALLS & CLASS(effect->class)))
		cause->queue = effect->queue;
}

static int in_order_of_cause(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;
	int order = compare_u64(first->class, second->class);

	if (!order)
		order = compare_u64(known_zero(first->ongoing), known_zero(second->ongoing));
	if (!order)
		order = compare_u64(second->confidence, first->confidence);
	if (!order)
		order = compare_u64(first->since, second->since);
	return order ? order : compare_u64(first->serial, second->serial);
}

static int ongoing_first(const void *a, const void *b)
{
	int order = compare_u64(known_zero((*(struct finding *const *)a)->ongoing),
				known_zero((*(struct finding *const *)b)->ongoing));

	return order ? order : in_order_of_cause(a, b);
}

static bool concerns(const struct filter *filter, const struct finding *finding)
{
	return (!finding->device || filter_wants(filter, finding->device)) &&
	       (finding->queue == NO_INDEX || filter_number(filter->queue, finding->queue));
}

static bool is_wanted(const struct filter *filter, const struct finding *cause)
{
	vec_each(effect, &cause->consequences)
		if (concerns(filter, *effect))
			return true;
	return concerns(filter, cause);
}

static struct finding *cause_of(const struct inquiry *inquiry, const struct finding *effect)
{
	const struct diagnosis *diagnosis = inquiry->diagnosis;

	for (size_t i = 0; i < min_u64(diagnosis->findings.count, MOST_CAUSES_COMPARED); i++) {
		struct finding *cause = diagnosis->findings.items[i];

		if (explains(inquiry, cause, effect))
			return cause;
		/* A held CPU starves several devices, and each of those has its own effects. */
		vec_each(between, &cause->consequences)
			if ((*between)->device != cause->device &&
			    explains(inquiry, *between, effect))
				return cause;
	}
	return NULL;
}

void fold_findings(struct inquiry *inquiry)
{
	struct diagnosis *diagnosis = inquiry->diagnosis;
	size_t kept = 0;

	vec_sort(&inquiry->found, in_order_of_cause);
	vec_each(finding, &inquiry->found) {
		struct finding *cause = cause_of(inquiry, *finding);

		if (cause)
			attach(inquiry, cause, *finding);
		else
			*vec_push(inquiry->scope, &diagnosis->findings) = *finding;
	}
	vec_each(cause, &diagnosis->findings)
		if (is_wanted(inquiry->filter, *cause))
			diagnosis->findings.items[kept++] = *cause;
	diagnosis->findings.count = kept;
	vec_sort(&diagnosis->findings, ongoing_first);
}
