// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/explain.h"

#include "evidence/words.h"
#include "report/diagnosis.h"

#define ANSWER_COLUMN 23

static const char *yes_or_no(struct maybe value)
{
	return !value.known ? "unknown" : value.value ? "yes" : "no";
}

static const char *title_of(struct scope *scope, const struct subject *subject)
{
	static const char *const episodes[SUBJECT_KIND_COUNT] = {
		[ON_STALL] = "stall",
		[ON_RESET_LOOP] = "resets",
		[ON_IDLE_POLLS] = "polls with no work",
		[ON_IRQ_BURST] = "burst of interrupts",
		[ON_SOFTIRQ_WAIT] = "late softirq",
		[ON_RX_LOSS] = "missed frames",
		[ON_DROPS] = "burst of drops",
		[ON_FLAPPING] = "falls of the link",
		[ON_LIMIT_HIT] = "hit",
		[ON_PATH] = "unanswered connections",
		[ON_DEPARTURE] = "wait for references",
	};
	struct lines parts = { 0 };

	if (subject->device)
		*vec_push(scope, &parts) = say_device(scope, subject->device->state);
	if (subject->cpu)
		lines_add(scope, &parts, "CPU %u", subject->cpu->state->cpu);
	if (subject->channel)
		lines_add(scope, &parts, "txq %d", subject->channel->queue->index);
	if (subject->ring)
		*vec_push(scope, &parts) = subject->ring->name;
	else if (subject->napi)
		lines_add(scope, &parts, "napi_struct %" PRIx64, subject->napi->state->address);
	else if (subject->irq)
		lines_add(scope, &parts, "irq %d", subject->irq->state->number);
	if (subject->socket)
		lines_add(scope, &parts, "sock %" PRIx64, subject->socket->state->address);
	if (subject->read_queue)
		*vec_push(scope, &parts) = subject->read_queue->name;
	if (subject->limit)
		*vec_push(scope, &parts) = subject->limit->name;
	if (subject->neighbour)
		lines_add(scope, &parts, "neighbour %s",
			  say_address(&subject->neighbour->state->ip).text);
	if (subject->path && subject->path->gateway)
		lines_add(scope, &parts, "gateway %s", say_address(subject->path->gateway).text);
	if (subject->departure)
		*vec_push(scope, &parts) = subject->departure->device->name;
	if (subject->episode)
		lines_add(scope, &parts, "%s from %s", episodes[subject->kind],
			  say_time(subject->episode->began.time).text);
	return parts.count ? lines_join(scope, &parts, parts.count) : "the machine";
}

static void describe_channel(const struct evidence *evidence, struct facts *facts,
			     const struct channel *channel)
{
	struct scope *scope = evidence->scope;

	describe_queue(evidence, facts, channel);
	facts_add(scope, facts, FROM_STATE, "served by %s and %s",
		  channel->napi ? scope_printf(scope, "napi_struct %" PRIx64,
					       channel->napi->state->address)
				: "no known NAPI",
		  channel->irq ? scope_printf(scope, "irq %d", channel->irq->state->number)
			       : "no known irq");
	if (channel->traced_in_flight)
		facts_add(scope, facts, FROM_TRACE, "%" PRIu64 " packets in the driver, for %s",
			  channel->traced_in_flight,
			  say_duration(channel->traced_in_flight_for).text);
}

static void describe_cpu(struct scope *scope, struct facts *facts, const struct cpu_evidence *cpu)
{
	facts_add(scope, facts, FROM_STATE,
		  "runs %s; in a softirq %s; pending mask %s; backlog %s; softirqs overdue by %s",
		  say_task(scope, &cpu->state->current), yes_or_no(cpu->state->in_softirq),
		  say_number(cpu->state->pending).text, say_number(cpu->state->backlog).text,
		  cpu->state->current.pid || cpu->starved_for != NO_TIME
			  ? say_duration(cpu->starved_for).text
			  : "nothing, as it is idle");
}

static void describe_device(struct scope *scope, struct facts *facts,
			    const struct device_evidence *device)
{
	const struct net_device *state = device->state;

	facts_add(scope, facts, FROM_STATE,
		  "driver %s; up %s, present %s, carrier %s; %s frames missed",
		  state->driver ? state->driver : "unknown", yes_or_no(state->up),
		  yes_or_no(state->present), yes_or_no(state->carrier),
		  say_number(state->hardware.rx_missed).text);
	if (device->rx_burst)
		facts_add(scope, facts, FROM_TRACE,
			  "%" PRIu64 " packets received, then none for %s", device->rx_burst,
			  say_duration(device->rx_silent_for).text);
}

static void describe_outage(struct scope *scope, struct facts *facts, const struct subject *subject)
{
	const struct limit *limit = subject->limit ? subject->limit->state : NULL;
	const struct neighbour *entry = subject->neighbour ? subject->neighbour->state : NULL;
	const struct path *path = subject->path;

	if (subject->read_queue)
		facts_add(scope, facts, FROM_STATE, "%s", subject->read_queue->figures);
	if (limit)
		facts_add(scope, facts, FROM_STATE, "%s", say_limit(scope, limit));
	if (entry)
		facts_add(scope, facts, FROM_STATE, "%s for %s; last needed %s ago; %s gateway",
			  neighbour_state_name(entry), say_duration(entry->updated_age).text,
			  say_duration(entry->used_age).text, entry->is_gateway ? "a" : "no");
	if (path)
		facts_add(scope, facts, FROM_STATE,
			  "%" PRIu64 " silent, %" PRIu64 " answered meanwhile, %" PRIu64 " idle",
			  path->silent, path->answering, path->idle);
	if (subject->departure)
		facts_add(scope, facts, FROM_STATE, "usage count %s",
			  say_number(subject->departure->references).text);
}

static struct facts values_of(const struct evidence *evidence, const struct subject *subject)
{
	const struct rtnl *rtnl = &evidence->snapshot->rtnl;
	struct scope *scope = evidence->scope;
	struct facts facts = { 0 };

	if (subject->episode) {
		facts_add(scope, &facts,
			  subject->episode->sources ? __builtin_ctz(subject->episode->sources) : 0,
			  "it lasted %s", say_duration(subject->episode->duration).text);
		vec_each(fact, &subject->episode->facts)
			*vec_push(scope, &facts) = *fact;
	} else if (subject->channel) {
		describe_channel(evidence, &facts, subject->channel);
	} else if (subject->ring) {
		facts_add(scope, &facts, FROM_RING, "%s", say_ring(scope, subject->ring));
	} else if (subject->napi) {
		facts_add(scope, &facts, FROM_STATE, "%s", say_napi(scope, subject->napi->state));
		if (subject->napi->last_poll != NO_TIME)
			facts_add(scope, &facts, FROM_TRACE, "last poll %s",
				  say_time(subject->napi->last_poll).text);
	} else if (subject->irq) {
		facts_add(scope, &facts, FROM_STATE, "%s", say_irq(scope, subject->irq->state));
		if (subject->irq->last_interrupt != NO_TIME)
			facts_add(scope, &facts, FROM_TRACE, "last interrupt %s",
				  say_time(subject->irq->last_interrupt).text);
	} else if (subject->cpu) {
		describe_cpu(scope, &facts, subject->cpu);
	} else if (subject->socket) {
		facts_add(scope, &facts, FROM_STATE,
			  "%s port %u holds %" PRIu64 " bytes of %" PRIu64,
			  subject->socket->state->protocol, subject->socket->state->port,
			  subject->socket->state->queued_bytes, subject->socket->state->limit);
	} else if (subject->kind == ON_DEVICE) {
		describe_device(scope, &facts, subject->device);
	} else if (subject->kind == ON_MACHINE) {
		facts_add(scope, &facts, FROM_STATE,
			  "RTNL held %s, %zu waiting; %zu lines in the log",
			  yes_or_no(rtnl->locked), rtnl->waiters.count,
			  evidence->snapshot->log.count);
	}
	describe_outage(scope, &facts, subject);
	if (subject->drops)
		facts_add(scope, &facts, FROM_TRACE, "%" PRIu64 " of %s packets dropped at %s",
			  subject->drops->drops, say_number(subject->drops->packets).text,
			  subject->drops->place);
	return facts;
}

static void put_subject(struct request *request, const struct subject *subject)
{
	struct facts values = values_of(request->evidence, subject);
	const char *title = title_of(request->scope, subject);
	const struct net_device *device = subject->device ? subject->device->state : NULL;
	struct json *json = request->json;

	if (json) {
		json_object(json, NULL);
		json_string(json, "subject", title);
		json_string(json, "dev", device ? device->name : NULL);
		json_maybe(json, "netns", device ? device->namespace : UNKNOWN);
		json_index(json, "queue",
			   subject->channel ? subject->channel->queue->index : NO_INDEX);
		json_array(json, "values");
	} else {
		out_char(request->out, '\n');
		out_wrapped(request->out, "", 0, title);
	}
	vec_each(value, &values) {
		const char *source = source_name(value->source);

		if (json)
			json_string(json, NULL,
				    scope_printf(request->scope, "%s: %s", source, value->text));
		else
			out_wrapped(request->out, scope_printf(request->scope, "  %s", source),
				    ANSWER_COLUMN, value->text);
	}
	if (json) {
		json_end_array(json);
		json_array(json, "answers");
	}
}

static void put_answer(struct request *request, const struct explained_answer *entry)
{
	static const char *const kinds[] = { "not found", "cannot tell", "found" };
	const struct answer *answer = &entry->answer;
	const char *why = answer->why ? answer->why : "the state from that time is gone";
	struct json *json = request->json;

	if (!json) {
		out_wrapped(request->out, scope_printf(request->scope, "  %s", entry->id),
			    ANSWER_COLUMN,
			    scope_printf(request->scope, "%s: %s", kinds[answer->kind], why));
		return;
	}
	json_object(json, NULL);
	json_string(json, "class", entry->id);
	json_string(json, "answer", kinds[answer->kind]);
	json_bool(json, "suspicious", answer->suspicious);
	json_string(json, "reason", why);
	json_end_object(json);
}

void explain_answers(struct request *request, const struct diagnosis *diagnosis)
{
	const struct explained_answer *answers = diagnosis->answers.items;
	struct json *json = request->json;

	if (json)
		json_array(json, "explain");
	for (size_t i = 0; i < diagnosis->answers.count && !request->out->failed;) {
		const struct subject *subject = answers[i].subject;

		put_subject(request, subject);
		while (i < diagnosis->answers.count && answers[i].subject == subject)
			put_answer(request, &answers[i++]);
		if (json) {
			json_end_array(json);
			json_end_object(json);
		}
	}
	if (json)
		json_end_array(json);
}
