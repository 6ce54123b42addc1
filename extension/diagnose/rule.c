// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/rule.h"

static int32_t queue_of(const struct subject *subject)
{
	if (subject->channel)
		return subject->channel->queue->index;
	if (subject->napi && subject->napi->queue != NO_INDEX)
		return subject->napi->queue;
	return subject->irq ? subject->irq->queue : NO_INDEX;
}

void suggest_ring(struct context *context, struct finding *finding, const struct ring *ring)
{
	const char *commands[] = { ring->before_check, ring->check };

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (commands[i] && !lines_contain(&finding->checks, commands[i]))
			*vec_push(context->scope, &finding->checks) = commands[i];
}

struct finding *report(struct context *context, const char *summary_format, ...)
{
	const struct subject *subject = context->subject;
	const struct channel *channel = subject->channel;
	struct finding *finding = scope_new(context->scope, struct finding);
	va_list args;

	va_start(args, summary_format);
	*finding = (struct finding){
		.summary = scope_vprintf(context->scope, summary_format, args),
		.device = subject->device ? subject->device->state : NULL,
		.napi = channel ? channel->napi : subject->napi,
		.irq = channel ? channel->irq : subject->irq,
		.queue = queue_of(subject),
		.cpu = subject->cpu ? (int32_t)subject->cpu->state->cpu : NO_INDEX,
		.episode = UNDATED,
	};
	va_end(args);
	if (!finding->napi && finding->irq)
		finding->napi = finding->irq->napi;
	if (subject->socket)
		finding->socket = subject->socket->state->address;
	if (subject->episode) {
		date_by_episode(finding, subject->episode);
		vec_each(fact, &subject->episode->facts)
			*vec_push(context->scope, &finding->episode.facts) = *fact;
	}
	if (channel)
		suggest_check(context, finding, "struct netdev_queue.state,trans_start%s %" PRIx64,
			      channel->queue->bytes_in_flight.known ? ",dql" : "",
			      channel->queue->address);
	if (channel && channel->ring && finding->episode.ending == ONGOING)
		suggest_ring(context, finding, channel->ring);
	return finding;
}

struct answer needs_a_stall(struct context *context, const struct subject *subject)
{
	(void)context;
	return not_found(subject->channel->ongoing ? "its stall is judged on its own"
						   : "it is not known to be stalled");
}

void date_by_episode(struct finding *finding, const struct episode *episode)
{
	struct facts facts = finding->episode.facts;

	finding->episode = *episode;
	finding->episode.facts = facts;
}

void date_by_age(const struct context *context, struct finding *finding, uint64_t age)
{
	struct episode episode = episode_of_age(context->evidence, age);

	date_by_episode(finding, &episode);
}

void cite_log(struct context *context, struct finding *finding, const struct logged_lines *lines,
	      unsigned kinds, uint64_t since)
{
	if (since == NO_TIME)
		since = elapsed(context->evidence->thresholds.recent, context->evidence->end);
	log_quote(context->scope, &finding->episode.facts, lines, kinds, NO_INDEX, since,
		  finding->episode.until == NO_TIME ? NO_TIME
						    : finding->episode.until + NS_PER_SEC);
}

void cite_ring(struct context *context, struct finding *finding, const struct ring *ring)
{
	cite(context, finding, FROM_RING, "%s", say_ring(context->scope, ring));
	suggest_ring(context, finding, ring);
}

void rule_out(struct context *context, struct finding *finding, const char *text)
{
	*vec_push(context->scope, &finding->ruled_out) = text;
}

void leave_open(struct context *context, struct finding *finding, const char *id, const char *text)
{
	*vec_push(context->scope, &finding->alternatives) = (struct alternative){ id, text };
}

bool is_selected(const struct selection *selection, const struct net_device *device, int32_t queue)
{
	return (!device || selection->wants(selection->context, device)) &&
	       (queue == NO_INDEX || !selection->queue.known ||
		selection->queue.value == (uint64_t)queue);
}

const char *about_subject(const struct context *context, const char *text)
{
	const struct device_evidence *device = context->subject->device;

	return device ? scope_printf(context->scope, "%s: %s",
				     say_device(context->scope, device->state), text)
		      : text;
}

void note(struct context *context, const char *format, ...)
{
	const struct subject *subject = context->subject;
	va_list args;

	if (subject->device && !is_selected(&context->selection, subject->device->state, NO_INDEX))
		return;
	va_start(args, format);
	*vec_push(context->scope, &context->diagnosis->notes) =
		about_subject(context, scope_vprintf(context->scope, format, args));
	va_end(args);
}
