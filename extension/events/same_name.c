// SPDX-License-Identifier: GPL-2.0-or-later
#include "events/same_name.h"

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
		return !device->is_noqueue;
	default:
		return !device->is_noqueue && !device->peer && !device->lowers.count;
	}
}

uint32_t same_name_that(struct trace *trace, uint32_t name, enum clue clue, uint32_t other)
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
	     device && count < 2; device = device->next_same_name) {
		if (fits(trace, device, clue, other)) {
			found = device;
			count++;
		}
	}
	/* One that could not be listed may fit as well. */
	return *answer = count == 1 && trace->devices->complete ? trace_device_id(trace, found)
								: name;
}

uint32_t same_name_with_napi(struct trace *trace, const struct event *poll)
{
	if (!trace_is_ambiguous(trace, poll->name))
		return poll->name;
	if (map_mark(trace->scope, &trace->names_with_napis_read, poll->name)) {
		for (struct net_device *device =
			     devices_named(trace->devices, trace_name(trace, poll->name));
		     device; device = device->next_same_name) {
			struct addresses napis = napis_of(trace->target, device);

			vec_each(napi, &napis)
				map_put(trace->scope, &trace->napi_owners, *napi, device);
		}
	}

	const struct net_device *owner = map_get(&trace->napi_owners, poll->address);

	return is_named(owner, trace, poll->name) ? trace_device_id(trace, owner) : poll->name;
}
