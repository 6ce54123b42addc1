// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/channels.h"

static struct host_napi *napi_at(const struct host_device *device, uint64_t address)
{
	if (address)
		vec_each(napi, &device->napis)
			if (napi->state->address == address)
				return napi;
	return NULL;
}

static struct host_irq *irq_numbered(const struct host_device *device, int32_t number)
{
	if (number != NO_INDEX)
		vec_each(irq, &device->irqs)
			if (irq->state->number == number)
				return irq;
	return NULL;
}

/* Most drivers name a vector after its queue: eth0-TxRx-3, eth0-tx-3. */
static int32_t queue_in_name(const struct net_device *device, const char *name)
{
	static const char *const kinds[] = { "-TxRx-", "-txrx-", "-rxtx-", "-tx-" };

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		const char *at = strstr(name, kinds[i]);
		char *end;
		unsigned long index = at ? strtoul(at + strlen(kinds[i]), &end, 10) : 0;

		if (at && !*end && index < device->queues.count)
			return (int32_t)index;
	}
	return NO_INDEX;
}

static void take_ring(struct host_device *device, const struct ring *ring)
{
	struct host_napi *napi = napi_at(device, ring->napi);
	const struct host_irq *irq = irq_numbered(device, ring->irq);

	if (napi && !napi->irq)
		napi->irq = irq;
	if (!ring->tx || (size_t)ring->queue >= device->channels.count ||
	    (device->state->hardware.traits & SOFTWARE_RINGS))
		return;

	struct channel *channel = &device->channels.items[ring->queue];

	if (ring->outstanding.known)
		channel->ring = ring;
	if (!channel->napi)
		channel->napi = napi;
	if (irq)
		channel->irq = irq;
}

static struct truth work_in_flight(const struct net_device *device, const struct channel *channel)
{
	const char *why_unknown = "it has neither a BQL count nor a ring that can be read";
	const struct ring *ring = channel->ring;

	if (device->hardware.traits & LAZY_TX_CLEAN)
		return ring && ring->done.known ? yes_if(ring->outstanding.value > ring->done.value)
						: unsure(why_unknown);
	if (ring)
		return yes_if(ring->outstanding.value > ring->unreported ||
			      (ring->outstanding.value && queue_is_stopped(channel->queue)));
	return is_set(channel->queue->bytes_in_flight, why_unknown);
}

bool shares_rings_with_xdp(const struct net_device *device)
{
	if (!device->has_xdp)
		return false;
	vec_each(ring, &device->hardware.rings)
		if (ring->for_xdp)
			return false;
	return true;
}

static void read_channel(const struct host *host, const struct net_device *device,
			 struct channel *channel)
{
	const struct tx_queue *queue = channel->queue;

	channel->in_flight = work_in_flight(device, channel);
	/* The core does not set trans_start for an LLTX driver, though stopping a queue does. */
	channel->idle_for = device->lltx && !queue_is_stopped(queue)
				    ? unknown_age("its driver does not update trans_start (LLTX)")
				    : tick_age(&host->state->dump, queue->trans_start_age,
					       "trans_start is not set");
	if (!queue_is_stopped(queue) && shares_rings_with_xdp(device))
		channel->idle_for = unknown_age("XDP may send on it without updating trans_start");
	channel->skbs.in_ring = channel->skbs.in_qdisc = unknown_age("no skb has a time stamp");
	/* A stop alone may just mean "not in use". */
	channel->has_work = device_should_work(device) &&
			    (surely(channel->in_flight) ||
			     (queue_is_stopped(queue) &&
			      (queue->qdisc.packets.value || device->watchdog_period)));
}

void channels_link(struct host_device *device)
{
	vec_each(napi, &device->napis) {
		struct host_irq *irq = (struct host_irq *)napi->irq;

		napi->queue = NO_INDEX;
		if (irq && !irq->serves_napi)
			irq->napi = napi;
		else if (irq && irq->napi != napi)
			irq->napi = NULL;
		if (irq)
			irq->serves_napi = true;
	}
	/* Backwards, so that what serves several queues ends up with the first of them. */
	for (size_t i = device->channels.count; i--;) {
		struct channel *channel = &device->channels.items[i];

		if (!channel->napi && channel->irq)
			channel->napi = channel->irq->napi;
		if (!channel->napi && device->napis.count == 1)
			channel->napi = device->napis.items;
		if (!channel->irq && channel->napi)
			channel->irq = channel->napi->irq;
		if (!channel->irq && device->irqs.count == 1)
			channel->irq = device->irqs.items;
		if (channel->napi && device->napis.count > 1)
			((struct host_napi *)channel->napi)->queue = (int32_t)i;
		if (channel->irq && device->irqs.count > 1)
			((struct host_irq *)channel->irq)->queue = (int32_t)i;
	}
	vec_each(irq, &device->irqs)
		if (irq->queue == NO_INDEX && irq->napi)
			irq->queue = irq->napi->queue;
}

void channels_collect(struct host *host, struct host_device *device)
{
	const struct net_device *state = device->state;
	struct scope *scope = host->scope;

	vec_each(irq, &state->irqs)
		*vec_push(scope, &device->irqs) =
			(struct host_irq){ .state = irq, .cpu = irq->cpu, .queue = NO_INDEX };
	vec_each(napi, &state->napis)
		*vec_push(scope, &device->napis) =
			(struct host_napi){ .state = napi, .irq = irq_numbered(device, napi->irq) };
	vec_each(queue, &state->queues)
		*vec_push(scope, &device->channels) =
			(struct channel){ .queue = queue, .napi = napi_at(device, queue->napi) };
	vec_each(irq, &device->irqs) {
		int32_t queue = queue_in_name(state, irq->state->name);

		if (queue != NO_INDEX && !device->channels.items[queue].napi)
			device->channels.items[queue].irq = irq;
	}
	vec_each(ring, &state->hardware.rings)
		take_ring(device, ring);
	vec_each(channel, &device->channels)
		read_channel(host, state, channel);
	channels_link(device);
}
