// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/check.h"

#include "util/paste.h"

THRESHOLD(shutdown_takes, 60, SECONDS,
	  "what began up to this long before a reboot or suspend blocked may be its own doing");

struct location at_channel(const struct host_device *device, const struct channel *channel)
{
	struct location at = at_device(device->state);

	if (channel) {
		at.channel = channel;
		at.napi = channel->napi;
		at.irq = channel->irq;
		at.queue = channel->queue->index;
	}
	return at;
}

struct location at_napi(const struct host_device *device, const struct host_napi *napi)
{
	struct location at = at_device(device->state);

	at.napi = napi;
	at.queue = napi->queue;
	return at;
}

struct location at_irq(const struct host_device *device, const struct host_irq *irq)
{
	struct location at = at_device(device->state);

	at.irq = irq;
	at.queue = irq->queue;
	return at;
}

struct location at_object(const struct net_device *device, uint64_t net, const char *name)
{
	struct location at = at_device(device);

	at.net = net;
	at.name = name;
	return at;
}

bool is_selected(const struct selection *selection, const struct location *at)
{
	return (!at->device || selection->wants(selection->context, at->device)) &&
	       (at->queue == NO_INDEX || !selection->queue.known ||
		selection->queue.value == (uint64_t)at->queue);
}

bool may_be_shutdown(const struct host *host, uint64_t time)
{
	const struct dump *dump = &host->state->dump;

	return surely(dump->shutting_down) &&
	       !surely(older_than(age_of(host, time),
				  dump->shutdown_blocked_for + threshold(host, shutdown_takes)));
}

static void add_unchecked(struct context *context, const char *why)
{
	const struct net_device *device = context->at.device;
	struct unchecked *entry = NULL;

	vec_each(each, &context->diagnosis->unchecked)
		if (each->id == context->check->id && same_text(each->why, why))
			entry = each;
	if (!entry) {
		entry = vec_push(context->scope, &context->diagnosis->unchecked);
		*entry = (struct unchecked){ context->check->id, why, .topic = NULL };
	}

	const char *name = device ? format_device(context->scope, device) : NULL;

	if (name && !(entry->devices.count && same_text(*vec_last(&entry->devices), name)))
		*vec_push(context->scope, &entry->devices) = name;
}

void record(struct context *context, struct answer answer)
{
	if (answer.finding && !context->check->holds_in_shutdown &&
	    may_be_shutdown(context->host, answer.finding->episode.began))
		answer = not_checked("the machine was shutting down or suspending, which stops "
				     "devices and traffic");
	if (answer.finding) {
		*vec_push(context->scope, &context->found) = answer.finding;
		answer.finding->serial = context->found.count;
	}
	if ((answer.state != ANSWER_NOT_CHECKED && !context->explain) ||
	    !is_selected(&context->selection, &context->at))
		return;
	if (context->explain)
		*vec_push(context->scope, &context->diagnosis->answers) =
			(struct explained_answer){ context->at, context->check->id, answer };
	if (answer.state == ANSWER_NOT_CHECKED)
		add_unchecked(context, answer.why ? answer.why : "the dump does not show it");
}

void list_unchecked(struct context *context, struct location at, const char *topic, const char *why)
{
	JUDGE(context, at, not_checked(why));
	vec_each(entry, &context->diagnosis->unchecked)
		if (entry->why == why)
			entry->topic = topic;
}

static struct finding *begin_finding(struct context *context, const char *format, va_list args)
{
	struct finding *finding = scope_new(context->scope, struct finding);

	*finding = (struct finding){ .id = context->check->id,
				     .summary = scope_vprintf(context->scope, format, args),
				     .layer = context->check->layer,
				     .at = context->at,
				     .explains_from = context->check->layer + 1,
				     .stops = context->at.device ? STOPS_DEVICE : STOPS_NETNS,
				     .episode = UNDATED };
	if (!finding->at.napi && finding->at.irq)
		finding->at.napi = finding->at.irq->napi;
	return finding;
}

struct finding *report(struct context *context, const char *summary_format, ...)
{
	va_list args;

	va_start(args, summary_format);

	struct finding *finding = begin_finding(context, summary_format, args);

	va_end(args);
	return finding;
}

struct answer suspect(struct context *context, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	struct finding *finding = begin_finding(context, format, args);

	va_end(args);
	finding->is_doubt = true;
	return (struct answer){ ANSWER_SUSPECT, finding->summary, finding };
}

void suggest_ring(struct context *context, struct finding *finding, const struct ring *ring)
{
	const char *commands[] = { ring->before_check, ring->check };

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (commands[i] && !lines_contain(&finding->checks, commands[i]))
			*vec_push(context->scope, &finding->checks) = commands[i];
}

struct finding *report_stall(struct context *context, const struct stall *stall,
			     const char *summary)
{
	struct finding *finding = report(context, "%s", summary);
	const struct channel *channel = stall->channel;
	const char *name = stall->device->state->name;

	finding->episode = stall->episode;
	finding->facts = stall->facts;
	/* Once a stall is over, the queue and the ring hold other packets. */
	if (channel && stall->episode.ending == ONGOING) {
		suggest(context, finding, "struct netdev_queue.state,trans_start%s %" PRIx64,
			channel->queue->bytes_in_flight.known ? ",dql" : "",
			channel->queue->address);
		if (channel->ring)
			suggest_ring(context, finding, channel->ring);
	} else if (stall->packets) {
		suggest(context, finding, "netdev_times tx dev=%s skb=%" PRIx64,
			paste_device(context->scope, name), stall->packets->first.address);
	} else {
		suggest(context, finding, "netdev_times timeline dev=%s",
			paste_device(context->scope, name));
	}
	if (stall->episode.ending == OVER)
		cite(context, finding, FROM_STATE,
		     "the queue and its ring are from after the hang");
	return finding;
}

void cite_log(struct context *context, struct finding *finding, const struct logged_lines *lines,
	      unsigned kinds, uint64_t since)
{
	const struct host *host = context->host;
	const struct episode *episode = &finding->episode;

	describe_log(context->scope, &finding->facts, lines, kinds, NO_INDEX,
		     since == NO_TIME ? elapsed(host->thresholds.recent, host->end) : since,
		     episode->ending == OVER ? episode->last + NS_PER_SEC : NO_TIME);
}

void cite_path(struct context *context, struct finding *finding, const struct path *path)
{
	struct lines passed = { 0 };

	if (!path)
		return;
	finding->leaves_by = path->leaves_by;
	vec_each(hop, &path->hops) {
		bool is_in_doubt = text_in_list(hop->name, "socket neighbour");

		vec_each(other, &path->hops)
			is_in_doubt |=
				other->state != HOP_PASSED && same_text(other->name, hop->name);
		if (!is_in_doubt && !lines_contain(&passed, hop->name))
			*vec_push(context->scope, &passed) = hop->name;
	}
	if (passed.count)
		cite(context, finding, FROM_STATE, "on this host it passes: %s",
		     lines_join(context->scope, &passed, SIZE_MAX));
	if (path->has_static_neighbour)
		leave_open(
			context, finding, "neighbour-failed",
			"the next hop's entry is PERMANENT, so nothing tests it; its address may "
			"be wrong");
	if (path->tunnel)
		cite(context, finding, FROM_STATE, "it goes through %s", path->tunnel);
	vec_each(hop, &path->hops) {
		if (hop->state != HOP_UNKNOWN || same_text(hop->name, "neighbour"))
			continue;
		leave_open(context, finding, "blocked-here",
			   compose(context, "this host's %s may stop it: %s", hop->name,
				   hop->evidence));
		return;
	}
}

void suggest_why(struct context *context, struct finding *finding, const struct flow_query *query)
{
	const struct tuple *tuple = &query->tuple;
	const struct devices *devices = context->state->devices;
	bool by_peer = query->start != TO_HERE && tuple->dst.version;
	struct tuple shown = *tuple;

	/* A server's connection is known by the server's port. */
	if (by_peer && query->socket && service_of(context->flows, query->socket))
		shown.dport = 0;
	suggest(context, finding, "netdev_times why %s%s",
		!by_peer ? compose(context, "port=%u", tuple->sport)
			 : (shown.dport && tuple->dst.version == 4
				    ? format_endpoint(&tuple->dst, shown.dport)
				    : format_address(&tuple->dst))
				   .text,
		query->net == devices->host_net
			? ""
			: compose(context, " netns=%s",
				  format_number(netns_inode(devices, query->net)).text));
}

void rule_out(struct context *context, struct finding *finding, const char *cause,
	      struct truth holds)
{
	if (surely_not(holds))
		*vec_push(context->scope, &finding->ruled_out) = cause;
}

void leave_open(struct context *context, struct finding *finding, const char *id, const char *text)
{
	*vec_push(context->scope, &finding->alternatives) = (struct alternative){ id, text };
}

void note(struct context *context, const char *format, ...)
{
	const struct net_device *device = context->at.device;
	va_list args;

	if (!is_selected(&context->selection, &context->at))
		return;
	va_start(args, format);
	lines_add(context->scope, &context->diagnosis->notes, "%s%s%s",
		  device ? format_device(context->scope, device) : "", device ? ": " : "",
		  scope_vprintf(context->scope, format, args));
	va_end(args);
}
