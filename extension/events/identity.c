// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/identity.h"

/* A poll's packets may each be forwarded through several devices before it ends. */
#define MOST_AHEAD_TO_POLL 8192
#define MOST_AHEAD_IN_XMIT 256
#define NET_XMIT_DROP 1
#define MOST_NESTED 16
#define MOST_ON_BACKLOG 65536
/* No CPU takes this long from net_dev_queue to the driver of a device without a qdisc. */
#define LONGEST_STEP (100 * NS_PER_MS)

/* What an event shows about its device. The first three come with the name of another. */
enum clue {
	PEER_IS,
	LOWER_IS,
	UPPER_IS,
	KEPT_THE_SKB,
	HAS_QDISC,
	HAS_WATCHDOG,
};

struct resolver {
	struct trace *trace;
	event_source *source;
	void *context;
	VEC(struct event) ahead;
	size_t first;
	bool source_ended;
	struct event event;

	/* The latest queue, start, xmit or netif_rx, and the latest poll of this softirq. */
	struct event sent, polled;
	/* Calls of a driver that have not returned, innermost last. */
	struct event calls[MOST_NESTED];
	size_t depth;
	/* Packets that netif_rx put on a backlog: the name id of each, by address. */
	struct map backlog;
	/* The poll that ends this epoch, once it was looked for. Its name is 0 if none does. */
	struct event next_poll;
	bool looked_for_poll;
};

static bool is_named(const struct net_device *device, const struct trace *trace, uint32_t id)
{
	const struct net_device *exact = trace_device(trace, id);

	return device && (exact ? device == exact : same_text(device->name, trace_name(trace, id)));
}

static struct addresses napis_of(struct target *target, const struct net_device *device)
{
	struct addresses napis = { 0 };

	list_collect(target, field_address(target, device->address, DEV_NAPIS), NAPI_LINK,
		     MAX_PER_DEVICE, &napis);
	return napis;
}

/* Whether the trace would show it passing an skb on. A veth whose peer has NAPI uses a ring. */
static bool always_shows_passing_on(struct trace *trace, const struct net_device *device)
{
	const struct net_device *peer = device->is_loopback ? device : device->peer;
	struct target *target = trace->target;

	if (peer)
		return trace_sees_all(trace, KIND(EV_NETIF_RX), peer->name) &&
		       known_zero(list_is_linked(target,
						 field_address(target, peer->address, DEV_NAPIS)));
	vec_each(lower, &device->lowers)
		if (!trace_sees_all(trace, KIND(EV_QUEUE), (*lower)->name))
			return false;
	return device->lowers.count;
}

static bool fits(struct trace *trace, const struct net_device *device, enum clue clue,
		 uint32_t other)
{
	switch (clue) {
	case PEER_IS:
		return is_named(device->is_loopback ? device : device->peer, trace, other);
	case LOWER_IS:
		vec_each(lower, &device->lowers)
			if (is_named(*lower, trace, other))
				return true;
		return false;
	case UPPER_IS:
		vec_each(upper, &device->uppers)
			if (is_named(*upper, trace, other))
				return true;
		return false;
	case KEPT_THE_SKB:
		return !always_shows_passing_on(trace, device);
	case HAS_QDISC:
		return !device->passes_through;
	default:
		return !device->passes_through && !device->peer && !device->lowers.count;
	}
}

/* The id of the one device of that name which fits the clue; else the name's own. */
static uint32_t the_one(struct trace *trace, uint32_t name, enum clue clue, uint32_t other)
{
	const uint32_t question[] = { name, clue, other };
	uint32_t number = intern(trace->scope, &trace->questions, question, sizeof(question));
	uint32_t *answer = vec_reach(trace->scope, &trace->answers, number);
	const struct net_device *found = NULL;
	size_t count = 0;

	if (*answer)
		return *answer;
	for (const struct net_device *device =
		     devices_named(trace->devices, trace_name(trace, name));
	     device && count < 2; device = device->namesake) {
		if (fits(trace, device, clue, other)) {
			found = device;
			count++;
		}
	}
	/* One that could not be listed may fit as well. */
	return *answer = count == 1 && trace->devices->complete ? trace_device_id(trace, found)
								: name;
}

static uint32_t by_napi(struct trace *trace, const struct event *poll)
{
	if (!trace_is_ambiguous(trace, poll->name))
		return poll->name;
	if (map_mark(trace->scope, &trace->names_with_napis_read, poll->name)) {
		for (struct net_device *device =
			     devices_named(trace->devices, trace_name(trace, poll->name));
		     device; device = device->namesake) {
			struct addresses napis = napis_of(trace->target, device);

			vec_each(napi, &napis)
				map_put(trace->scope, &trace->napi_owners, *napi, device);
		}
	}

	const struct net_device *owner = map_get(&trace->napi_owners, poll->address);

	return is_named(owner, trace, poll->name) ? trace_device_id(trace, owner) : poll->name;
}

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
	const struct event *sent = &resolver->sent;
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

	for (const struct event *next; index < MOST_AHEAD_IN_XMIT && (next = peek(resolver, index));
	     index++) {
		if (is_beside(event, next))
			continue;
		if (next->epoch != event->epoch)
			break;
		if (next->address != event->address)
			continue;
		if (next->kind == EV_NETIF_RX)
			return the_one(trace, event->name, PEER_IS, next->name);
		if (next->kind == EV_QUEUE)
			return the_one(trace, event->name, LOWER_IS, next->name);
		if (next->kind == EV_XMIT && next->name == event->name && next->rc != NET_XMIT_DROP)
			return the_one(trace, event->name, KEPT_THE_SKB, 0);
		/* Any driver may free it, and a virtual one does so to drop it. */
		break;
	}
	return event->name;
}

static uint32_t of_queued(struct resolver *resolver, const struct event *event)
{
	struct trace *trace = resolver->trace;
	const char *name = trace_name(trace, event->name);
	uint32_t upper = sender(resolver, event);
	uint32_t id = upper ? the_one(trace, event->name, UPPER_IS, upper) : event->name;
	const struct event *next;
	size_t index = 0;

	if (id != event->name)
		return id;
	while ((next = peek(resolver, index)) && is_beside(event, next))
		if (++index == MOST_AHEAD_IN_XMIT)
			return id;
	if (next && next->address == event->address && next->epoch == event->epoch) {
		bool starts = next->kind == EV_START_XMIT && next->name == event->name;

		if (starts || !trace_records(trace, EV_START_XMIT))
			return by_driver(resolver, event, index + starts);
		return id;
	}

	/* Without a qdisc it would have gone to the driver at once, whole or as segments. */
	bool waits = next ? next->kind != EV_GAP_BEGIN &&
				     (!(KIND(next->kind) & (SEND_KINDS | KIND(EV_NETIF_RX))) ||
				      trace_sees_all(trace, FREE_KINDS, NULL))
			  : at_least(elapsed(event->time, trace->last_time), LONGEST_STEP);

	return waits && trace_sees_all(trace, KIND(EV_START_XMIT), name)
		       ? the_one(trace, event->name, HAS_QDISC, 0)
		       : id;
}

static uint32_t of_started(struct resolver *resolver, const struct event *event)
{
	const struct event *sent = &resolver->sent;

	if (sent->kind == EV_QUEUE && sent->address == event->address &&
	    sent->epoch == event->epoch && sent->name != event->name &&
	    trace_plain_id(resolver->trace, sent->name) == event->name)
		return sent->name;
	return by_driver(resolver, event, 0);
}

static void begin_call(struct resolver *resolver, const struct event *event)
{
	if (resolver->depth == MOST_NESTED)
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

	for (size_t index = 0; index < MOST_AHEAD_TO_POLL; index++)
		if (!(next = peek(resolver, index)) || next->epoch != event->epoch)
			break;
	if (next && next->kind == EV_POLL && next->budget) {
		resolver->next_poll = *next;
		resolver->next_poll.epoch = event->epoch;
		resolver->next_poll.name = by_napi(resolver->trace, next);
	}
	return &resolver->next_poll;
}

static uint32_t of_received(struct resolver *resolver, const struct event *event)
{
	struct trace *trace = resolver->trace;
	uint32_t handed = (uint32_t)(uintptr_t)map_get(&resolver->backlog, event->address);
	const struct event *poll = enclosing_poll(resolver, event), *before = &resolver->polled;
	bool sees_all_polls = trace_sees_all(trace, KIND(EV_POLL), NULL);
	bool in_own_poll =
		poll->pid == event->pid && trace_plain_id(trace, poll->name) == event->name;
	/* What GRO holds after a poll that used its budget goes up after that poll's event. */
	bool after_own_poll = before->epoch == event->epoch && before->work >= before->budget &&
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
	uint32_t id = from ? the_one(resolver->trace, event->name, PEER_IS, from) : event->name;

	if (resolver->backlog.count == MOST_ON_BACKLOG)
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
		event->name = by_napi(trace, event);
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
		event->name = the_one(trace, event->name, HAS_WATCHDOG, 0);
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
	const struct event *next = take(resolver);
	struct event *event = &resolver->event;

	if (!next)
		return NULL;
	*event = *next;
	if ((KIND(event->kind) & DEVICE_KINDS) && trace_is_ambiguous(resolver->trace, event->name))
		resolve(resolver, event);
	if (KIND(event->kind) & (SEND_KINDS | KIND(EV_NETIF_RX)))
		resolver->sent = *event;
	else if (event->kind == EV_POLL)
		resolver->polled = *event;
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
