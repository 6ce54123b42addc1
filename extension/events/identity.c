// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/identity.h"

#include "events/same_name.h"

/* A poll's packets may each be forwarded through several devices before it ends. */
#define MAX_AHEAD_TO_POLL 8192
#define MAX_AHEAD_IN_XMIT 256
#define NET_XMIT_DROP 1
#define MAX_NESTED 16
#define MAX_ON_BACKLOG 65536
/* No CPU takes this long from net_dev_queue to the driver of a device without a qdisc. */
#define LONGEST_STEP (100 * NS_PER_MS)

/* The little that is kept of an event; copying each one whole would cost a fifth of a pass. */
struct sent {
	uint64_t address;
	uint32_t name, epoch;
	uint8_t kind;
};

struct polled {
	uint32_t name, epoch;
	bool used_budget;
};

struct resolver {
	struct trace *trace;
	event_source *source;
	void *context;
	VEC(struct event) ahead;
	size_t first;
	bool source_ended;
	struct event event;

	/* The latest queue, start, xmit or netif_rx, and the latest poll. */
	struct sent sent;
	struct polled polled;
	/* Calls of a driver that have not returned, innermost last. */
	struct event calls[MAX_NESTED];
	size_t depth;
	/* Packets that netif_rx put on a backlog: the name id of each, by address. */
	struct map backlog;
	/* The poll that ends this epoch, once it was looked for. Its name is 0 if none does. */
	struct event next_poll;
	bool looked_for_poll;
};

/* The event `index` places after the current one, or NULL. Valid until the next call. */
static const struct event *peek(struct resolver *resolver, size_t index)
{
	while (resolver->first + index >= resolver->ahead.count) {
		const struct event *event =
			resolver->source_ended ? NULL : resolver->source(resolver->context);

		resolver->source_ended = !event;
		if (!event)
			return NULL;
		*vec_push(resolver->trace->scope, &resolver->ahead) = *event;
	}
	return &resolver->ahead.items[resolver->first + index];
}

/* Whether `other` is of no use for following `event`, or comes from an interrupt in between. */
static bool is_beside(const struct event *event, const struct event *other)
{
	return !(KIND(other->kind) & IDENTITY_KINDS) || other->kind == EV_SOFTIRQ_RAISE ||
	       (other->flags & ~event->flags & IN_HARDIRQ);
}

/* The device whose driver is running for this skb, by the event just before; 0 if none. */
static uint32_t sender(const struct resolver *resolver, const struct event *event)
{
	const struct sent *sent = &resolver->sent;
	bool in_driver = sent->kind == EV_START_XMIT ||
			 (sent->kind == EV_QUEUE && !trace_records(resolver->trace, EV_START_XMIT));

	return in_driver && sent->address == event->address && sent->epoch == event->epoch
		       ? sent->name
		       : 0;
}

/* By what the driver did with the skb, from the event `index` places ahead on. */
static uint32_t by_driver(struct resolver *resolver, const struct event *event, size_t index)
{
	struct trace *trace = resolver->trace;

	for (const struct event *next; index < MAX_AHEAD_IN_XMIT && (next = peek(resolver, index));
	     index++) {
		if (is_beside(event, next))
			continue;
		if (next->epoch != event->epoch)
			break;
		if (next->address != event->address)
			continue;
		if (next->kind == EV_NETIF_RX)
			return same_name_that(trace, event->name, PEER_IS, next->name);
		if (next->kind == EV_QUEUE)
			return same_name_that(trace, event->name, LOWER_IS, next->name);
		if (next->kind == EV_XMIT && next->name == event->name && next->rc != NET_XMIT_DROP)
			return same_name_that(trace, event->name, KEPT_THE_SKB, 0);
		/* Any driver may free it, and a virtual one does so to drop it. */
		break;
	}
	return event->name;
}

/* By what happened to a queued skb at once, which is the event `index` places ahead. */
static uint32_t by_next_step(struct resolver *resolver, const struct event *event, size_t index)
{
	struct trace *trace = resolver->trace;
	struct event step = *peek(resolver, index);
	const struct event *segment;

	if (step.kind == EV_KFREE)
		return !reason_is_specific(&trace->reasons, step.reason) ||
				       reason_is_of_qdisc(&trace->reasons, step.reason)
			       ? same_name_that(trace, event->name, HAS_QDISC, 0)
			       : event->name;
	/* It was split, and its first segment follows. */
	if (step.kind == EV_CONSUME && (segment = peek(resolver, ++index)))
		step = *segment;
	if (step.kind == EV_START_XMIT && step.name == event->name)
		return by_driver(resolver, &step, index + 1);
	return trace_records(trace, EV_START_XMIT) ? event->name
						   : by_driver(resolver, event, index);
}

static uint32_t of_queued(struct resolver *resolver, const struct event *event)
{
	struct trace *trace = resolver->trace;
	const char *name = trace_name(trace, event->name);
	uint32_t upper = sender(resolver, event);
	uint32_t id = upper ? same_name_that(trace, event->name, UPPER_IS, upper) : event->name;
	const struct event *next;
	size_t index = 0;

	if (id != event->name)
		return id;
	while ((next = peek(resolver, index)) && is_beside(event, next))
		if (++index == MAX_AHEAD_IN_XMIT)
			return id;
	if (next && next->address == event->address && next->epoch == event->epoch)
		return by_next_step(resolver, event, index);

	/* Without a qdisc it would have gone to the driver at once, whole or as segments. */
	bool waits = next ? next->kind != EV_GAP_BEGIN &&
				     (!(KIND(next->kind) & (SEND_KINDS | KIND(EV_NETIF_RX))) ||
				      trace_sees_all(trace, FREE_KINDS, NULL))
			  : at_least(elapsed(event->time, trace->last_time), LONGEST_STEP);

	return waits && trace_sees_all(trace, KIND(EV_START_XMIT), name)
		       ? same_name_that(trace, event->name, HAS_QDISC, 0)
		       : id;
}

static uint32_t of_started(struct resolver *resolver, const struct event *event)
{
	const struct sent *sent = &resolver->sent;

	if (sent->kind == EV_QUEUE && sent->address == event->address &&
	    sent->epoch == event->epoch && sent->name != event->name &&
	    trace_plain_id(resolver->trace, sent->name) == event->name)
		return sent->name;
	return by_driver(resolver, event, 0);
}

static void begin_call(struct resolver *resolver, const struct event *event)
{
	if (resolver->depth == MAX_NESTED)
		memmove(resolver->calls, resolver->calls + 1, --resolver->depth * sizeof(*event));
	resolver->calls[resolver->depth++] = *event;
}

static uint32_t end_call(struct resolver *resolver, const struct event *event)
{
	for (size_t depth = resolver->depth; depth--;) {
		const struct event *call = &resolver->calls[depth];

		if (call->address == event->address && call->epoch == event->epoch &&
		    trace_plain_id(resolver->trace, call->name) == event->name) {
			resolver->depth = depth;
			return call->name;
		}
	}
	return event->name;
}

static const struct event *enclosing_poll(struct resolver *resolver, const struct event *event)
{
	if (resolver->looked_for_poll && resolver->next_poll.epoch == event->epoch)
		return &resolver->next_poll;
	resolver->looked_for_poll = true;
	resolver->next_poll = (struct event){ .epoch = event->epoch };

	const struct event *next = NULL;

	for (size_t index = 0; index < MAX_AHEAD_TO_POLL; index++)
		if (!(next = peek(resolver, index)) || next->epoch != event->epoch)
			break;
	if (next && next->kind == EV_POLL && next->budget) {
		resolver->next_poll = *next;
		resolver->next_poll.epoch = event->epoch;
		resolver->next_poll.name = same_name_with_napi(resolver->trace, next);
	}
	return &resolver->next_poll;
}

static uint32_t of_received(struct resolver *resolver, const struct event *event)
{
	struct trace *trace = resolver->trace;
	uint32_t handed = (uint32_t)(uintptr_t)map_get(&resolver->backlog, event->address);
	const struct event *poll = enclosing_poll(resolver, event);
	const struct polled *before = &resolver->polled;
	bool sees_all_polls = trace_sees_all(trace, KIND(EV_POLL), NULL);
	bool in_own_poll =
		poll->pid == event->pid && trace_plain_id(trace, poll->name) == event->name;
	/* What GRO holds after a poll that used its budget goes up after that poll's event. */
	bool after_own_poll = before->epoch == event->epoch && before->used_budget &&
			      trace_plain_id(trace, before->name) == event->name;

	map_remove(&resolver->backlog, event->address);
	/* With RPS another CPU takes the packet, and leaves its netif_rx here for the next skb. */
	if (trace_plain_id(trace, handed) == event->name && !(in_own_poll && sees_all_polls))
		return handed;
	/* A filter hides the backlog's polls, and its packets would pass for the next poll's. */
	if (!sees_all_polls &&
	    !trace_sees_all(trace, KIND(EV_NETIF_RX), trace_name(trace, event->name)))
		return event->name;
	if (in_own_poll && (!after_own_poll || before->name == poll->name))
		return poll->name;
	return after_own_poll && !poll->name ? before->name : event->name;
}

static uint32_t of_handed_up(struct resolver *resolver, const struct event *event)
{
	struct scope *scope = resolver->trace->scope;
	uint32_t from = sender(resolver, event);
	uint32_t id =
		from ? same_name_that(resolver->trace, event->name, PEER_IS, from) : event->name;

	if (resolver->backlog.count == MAX_ON_BACKLOG)
		map_clear(scope, &resolver->backlog);
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds ids
	map_put(scope, &resolver->backlog, event->address, (void *)(uintptr_t)id);
	return id;
}

static void resolve(struct resolver *resolver, struct event *event)
{
	struct trace *trace = resolver->trace;

	switch (event->kind) {
	case EV_POLL:
		event->name = same_name_with_napi(trace, event);
		break;
	case EV_RECEIVE:
		event->name = of_received(resolver, event);
		break;
	case EV_NETIF_RX:
		event->name = of_handed_up(resolver, event);
		break;
	case EV_QUEUE:
		event->name = of_queued(resolver, event);
		if (!trace_records(trace, EV_START_XMIT))
			begin_call(resolver, event);
		break;
	case EV_START_XMIT:
		event->name = of_started(resolver, event);
		begin_call(resolver, event);
		break;
	case EV_XMIT:
		event->name = end_call(resolver, event);
		break;
	default:
		event->name = same_name_that(trace, event->name, HAS_WATCHDOG, 0);
	}
}

struct resolver *resolver_open(struct trace *trace, event_source *source, void *context)
{
	struct resolver *resolver = scope_new(trace->scope, struct resolver);

	resolver->trace = trace;
	resolver->source = source;
	resolver->context = context;
	return resolver;
}

static const struct event *take(struct resolver *resolver)
{
	size_t left = resolver->ahead.count - resolver->first;

	if (!left)
		return resolver->source_ended ? NULL : resolver->source(resolver->context);
	if (resolver->first >= left) {
		memcpy(resolver->ahead.items, resolver->ahead.items + resolver->first,
		       left * sizeof(struct event));
		resolver->ahead.count = left;
		resolver->first = 0;
	}
	return &resolver->ahead.items[resolver->first++];
}

const struct event *resolver_next(struct resolver *resolver)
{
	const struct event *event = take(resolver);

	if (!event)
		return NULL;
	if (trace_is_ambiguous(resolver->trace, event->name) &&
	    (KIND(event->kind) & DEVICE_KINDS)) {
		/* Looking ahead overwrites the source's event. */
		resolver->event = *event;
		event = &resolver->event;
		resolve(resolver, &resolver->event);
	}
	if (KIND(event->kind) & (SEND_KINDS | KIND(EV_NETIF_RX)))
		resolver->sent =
			(struct sent){ event->address, event->name, event->epoch, event->kind };
	else if (event->kind == EV_POLL)
		resolver->polled =
			(struct polled){ event->name, event->epoch, event->work >= event->budget };
	else if (event->kind == EV_GAP_BEGIN)
		map_clear(resolver->trace->scope, &resolver->backlog);
	return event;
}

void resolver_close(struct resolver *resolver)
{
	map_clear(resolver->trace->scope, &resolver->backlog);
	scope_free(resolver->trace->scope, resolver->ahead.items);
	scope_free(resolver->trace->scope, resolver);
}
