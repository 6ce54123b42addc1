// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/explain.h"

#include "diagnose/describe.h"
#include "report/diagnosis.h"

#define ANSWER_COLUMN 23

static const char *yes_or_no(struct maybe value)
{
	return !value.known ? "unknown" : value.value ? "yes" : "no";
}

static const char *title_of(struct scope *scope, const struct location *at)
{
	struct lines parts = { 0 };

	if (at->device)
		*vec_push(scope, &parts) = format_device(scope, at->device);
	if (at->cpu != NO_INDEX)
		lines_add(scope, &parts, "CPU %d", at->cpu);
	if (at->channel)
		lines_add(scope, &parts, "txq %d", at->queue);
	else if (at->ring)
		*vec_push(scope, &parts) = at->ring->name;
	else if (at->napi)
		lines_add(scope, &parts, "napi_struct %" PRIx64, at->napi->state->address);
	else if (at->irq)
		lines_add(scope, &parts, "irq %d", at->irq->state->number);
	if (at->name)
		*vec_push(scope, &parts) = at->name;
	return parts.count ? lines_join(scope, &parts, parts.count) : "the machine";
}

static void describe_cpu(struct scope *scope, struct facts *facts, const struct cpu_state *cpu)
{
	facts_add(scope, facts, FROM_STATE,
		  "runs %s; in a softirq %s; pending mask %s; backlog %s; tick overdue by %s",
		  format_task(scope, &cpu->current), yes_or_no(cpu->in_softirq),
		  format_number(cpu->pending).text, format_number(cpu->backlog).text,
		  format_duration(cpu->tick_overdue).text);
}

static struct facts values_of(const struct host *host, const struct location *at)
{
	const struct net_device *device = at->device;
	struct scope *scope = host->scope;
	struct facts facts = { 0 };

	if (at->name)
		return facts;
	if (at->channel) {
		describe_queue(scope, &facts, at->channel);
		facts_add(scope, &facts, FROM_STATE, "served by %s and %s",
			  at->napi ? scope_printf(scope, "napi_struct %" PRIx64,
						  at->napi->state->address)
				   : "no known NAPI",
			  at->irq ? scope_printf(scope, "irq %d", at->irq->state->number)
				  : "no known irq");
	} else if (at->ring) {
		facts_add(scope, &facts, FROM_RING, "%s", format_ring(scope, at->ring));
	} else if (at->napi) {
		facts_add(scope, &facts, FROM_STATE, "%s", format_napi(scope, at->napi->state));
	} else if (at->irq) {
		facts_add(scope, &facts, FROM_STATE, "%s", format_irq(scope, at->irq->state));
	} else if (at->cpu != NO_INDEX) {
		describe_cpu(scope, &facts, &host->state->cpus.items[at->cpu]);
	} else if (device) {
		facts_add(scope, &facts, FROM_STATE, "driver %s; up %s, present %s, carrier %s",
			  device->driver ? device->driver : "unknown", yes_or_no(device->up),
			  yes_or_no(device->present), yes_or_no(device->carrier));
	}
	return facts;
}

static void put_values(struct request *request, const struct facts *values)
{
	vec_each(value, values) {
		const char *source = source_name(request->target, value->source);

		if (request->json)
			json_string(request->json, NULL,
				    scope_printf(request->scope, "%s: %s", source, value->text));
		else
			out_wrapped(request->out, scope_printf(request->scope, "  %s", source),
				    ANSWER_COLUMN, value->text);
	}
}

static void put_answer(struct request *request, const struct explained_answer *entry)
{
	static const char *const states[] = { [ANSWER_NOT_CHECKED] = "cannot tell",
					      [ANSWER_OK] = "not found",
					      [ANSWER_SUSPECT] = "cannot tell",
					      [ANSWER_FAULT] = "found" };
	const struct answer *answer = &entry->answer;
	const char *why = answer->why ? answer->why : "the dump does not show it";
	struct json *json = request->json;

	if (!json) {
		out_wrapped(request->out, scope_printf(request->scope, "  %s", entry->id),
			    ANSWER_COLUMN,
			    scope_printf(request->scope, "%s: %s", states[answer->state], why));
		return;
	}
	json_object(json, NULL);
	json_string(json, "class", entry->id);
	json_string(json, "answer", states[answer->state]);
	json_bool(json, "suspicious", answer->state == ANSWER_SUSPECT);
	json_string(json, "reason", why);
	json_end_object(json);
}

static bool is_same_location(const struct location *a, const struct location *b)
{
	return a->device == b->device && a->channel == b->channel && a->napi == b->napi &&
	       a->irq == b->irq && a->ring == b->ring && a->cpu == b->cpu && a->name == b->name;
}

/* `count` answers about one object. */
static void put_object(struct request *request, const struct explained_answer *answers,
		       size_t count)
{
	const struct location *at = &answers->at;
	struct facts values = values_of(request->host, at);
	struct writer writer = request_writer(request);
	const char *title = title_of(request->scope, at);

	open_object(writer, NULL);
	print_string(writer, "subject", "\n{}\n", title);
	print_string(writer, "dev", NULL, at->device ? at->device->name : NULL);
	print_number(writer, "netns", NULL, at->device ? at->device->namespace : UNKNOWN);
	print_index(writer, "queue", NULL, at->channel ? at->queue : NO_INDEX);
	open_array(writer, "values");
	put_values(request, &values);
	for (size_t i = 0; i < count; i++)
		if (answers[i].answer.finding)
			put_values(request, &answers[i].answer.finding->facts);
	close_array(writer);
	open_array(writer, "answers");
	for (size_t i = 0; i < count; i++)
		put_answer(request, &answers[i]);
	close_array(writer);
	close_object(writer);
}

void explain_answers(struct request *request, const struct diagnosis *diagnosis)
{
	const struct explained_answer *answers = diagnosis->answers.items;

	open_array(request_writer(request), "explain");
	for (size_t first = 0, next = 0; first < diagnosis->answers.count && !request->out->failed;
	     first = next) {
		while (next < diagnosis->answers.count &&
		       is_same_location(&answers[first].at, &answers[next].at))
			next++;
		put_object(request, answers + first, next - first);
	}
	close_array(request_writer(request));
}
