// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/diagnose.h"

#include "diagnose/complaints.h"
#include "diagnose/fold.h"
#include "diagnose/rules.h"

static void add_unchecked(struct context *context, const char *id, const char *why)
{
	const struct device_evidence *device = context->subject->device;
	struct unchecked *entry = NULL;

	vec_each(each, &context->diagnosis->unchecked)
		if (each->id == id && same_text(each->why, why))
			entry = each;
	if (!entry) {
		entry = vec_push(context->scope, &context->diagnosis->unchecked);
		*entry = (struct unchecked){ .id = id, .why = why };
	}

	const char *name = device ? say_device(context->scope, device->state) : NULL;

	if (name && !(entry->devices.count && same_text(*vec_last(&entry->devices), name)))
		*vec_push(context->scope, &entry->devices) = name;
}

static void add_doubt(struct context *context, const char *why)
{
	struct lines *doubts = &context->diagnosis->doubts;
	const char *text = about_subject(context, why);

	/* The queues of one device follow each other, and may have the same to say. */
	if (!doubts->count || !same_text(*vec_last(doubts), text))
		*vec_push(context->scope, doubts) = text;
}

/* Every rule that is asked about a stall offers a cause for it, so the others qualify the first. */
static void add_other_causes(struct context *context, struct finding *finding,
			     const struct answer *answers)
{
	for (enum hang_class class = 0; class < finding->class; class ++) {
		const struct rule *rule = all_rules[class];

		if (rule->on[ON_STALL] && answers[class].kind == NOT_FOUND)
			rule_out(context, finding, rule->id);
		else if (rule->on[ON_STALL] && answers[class].why)
			leave_open(context, finding, rule->id,
				   scope_printf(context->scope, "%s: %s", rule->id,
						answers[class].why));
	}
}

static void ask_about(struct context *context, const struct subject *subject,
		      struct findings *findings, bool explain)
{
	struct diagnosis *diagnosis = context->diagnosis;
	bool selected =
		is_selected(&context->selection, subject->device ? subject->device->state : NULL,
			    subject->channel ? subject->channel->queue->index : NO_INDEX);
	struct answer answers[CLASS_COUNT] = { 0 };
	struct finding *first = NULL;

	context->subject = subject;
	diagnosis->examined[subject->kind] += selected;
	for (enum hang_class class = 0; class < CLASS_COUNT; class ++) {
		const struct rule *rule = all_rules[class];

		if (!rule->on[subject->kind])
			continue;

		struct answer answer = answers[class] = rule->on[subject->kind](context, subject);

		if (explain && selected)
			*vec_push(context->scope, &diagnosis->answers) =
				(struct explained_answer){ subject, rule->id, answer };
		if (answer.kind == FOUND && !(first && subject->stall)) {
			first = *vec_push(context->scope, findings) = answer.finding;
			first->serial = findings->count;
			first->class = class;
			first->id = rule->id;
		}
		if (answer.kind != CANNOT_TELL || !selected || subject->stall)
			continue;
		if (answer.suspicious)
			add_doubt(context, answer.why);
		else
			add_unchecked(context, rule->id, answer.why);
	}
	if (first && subject->stall && first->class == CLASS_TX_NOT_COMPLETING)
		add_other_causes(context, first, answers);
}

/* Damage hides from every rule alike. */
static void doubt_the_damaged(struct context *context)
{
	const struct evidence *evidence = context->evidence;
	struct diagnosis *diagnosis = context->diagnosis;

	vec_each(gap, &evidence->gaps)
		*vec_push(context->scope, &diagnosis->doubts) = *gap;
	vec_each(device, &evidence->snapshot->devices->all) {
		bool is_nameless = same_text(device->name, "?");

		if ((device->damaged || device->hardware.rings_damaged) &&
		    (is_nameless || is_selected(&context->selection, device, NO_INDEX)))
			lines_add(context->scope, &diagnosis->doubts,
				  "%s: %snet_device %" PRIx64 " is damaged or not all in the dump",
				  say_device(context->scope, device),
				  device->damaged ? "" : "a ring of ", device->address);
	}
	if (evidence->left_episodes_out)
		*vec_push(context->scope, &diagnosis->notes) =
			"there were more episodes than are kept; the oldest are left out";
}

struct diagnosis *diagnose(const struct evidence *evidence, struct selection selection,
			   bool explain)
{
	struct diagnosis *diagnosis = scope_new(evidence->scope, struct diagnosis);
	struct context context = {
		evidence->scope, evidence, evidence->snapshot, selection, diagnosis, NULL, { 0 }
	};
	struct findings findings = { 0 };

	diagnosis->evidence = evidence;
	doubt_the_damaged(&context);
	vec_each(subject, &evidence->subjects)
		ask_about(&context, subject, &findings, explain);
	doubt_the_unexplained(&context, &findings);
	fold_findings(&context, &findings);
	diagnosis->verdict = diagnosis->findings.count ? VERDICT_FAULT
			     : diagnosis->doubts.count ? VERDICT_UNKNOWN
						       : VERDICT_CLEAR;
	return diagnosis;
}
