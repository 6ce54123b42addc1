// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/channels.h"

static struct napi_evidence *napi_at(const struct device_evidence *device, uint64_t address)
{
	if (address)
		vec_each(napi, &device->napis)
			if (napi->state->address == address)
				return napi;
	return NULL;
}

static struct irq_evidence *irq_numbered(const struct device_evidence *device, int32_t number)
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

static void take_ring(struct device_evidence *device, const struct ring *ring)
{
	struct napi_evidence *napi = napi_at(device, ring->napi);
	const struct irq_evidence *irq = irq_numbered(device, ring->irq);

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

static struct maybe work_in_flight(const struct net_device *device, const struct channel *channel)
{
	const struct maybe bytes = channel->queue->bytes_in_flight;
	const struct ring *ring = channel->ring;

	if (device->hardware.traits & LAZY_TX_CLEAN)
		return ring && ring->done.known ? known(ring->outstanding.value > ring->done.value)
						: UNKNOWN;
	if (ring)
		return known(ring->outstanding.value > ring->unreported ||
			     (ring->outstanding.value && queue_is_stopped(channel->queue)));
	return bytes.known ? known(bytes.value != 0) : UNKNOWN;
}

static void read_channel(const struct evidence *evidence, const struct net_device *device,
			 struct channel *channel)
{
	const struct tx_queue *queue = channel->queue;

	channel->in_flight = work_in_flight(device, channel);
	channel->idle_for = age_before_panic(evidence, queue->trans_start_age);
	channel->traced_in_flight_for = channel->traced_backlog_for = NO_TIME;
	/* A stop alone may just mean "not in use". */
	channel->waiting = device_should_work(device) &&
			   (channel->in_flight.value ||
			    (queue_is_stopped(queue) &&
			     (queue->qdisc.packets.value || device->watchdog_period)));
}

void channels_link(struct device_evidence *device)
{
	vec_each(napi, &device->napis) {
		struct irq_evidence *irq = (struct irq_evidence *)napi->irq;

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
			((struct napi_evidence *)channel->napi)->queue = (int32_t)i;
		if (channel->irq && device->irqs.count > 1)
			((struct irq_evidence *)channel->irq)->queue = (int32_t)i;
	}
	vec_each(irq, &device->irqs)
		if (irq->queue == NO_INDEX && irq->napi)
			irq->queue = irq->napi->queue;
}

void channels_collect(struct evidence *evidence, struct device_evidence *device)
{
	const struct net_device *state = device->state;
	struct scope *scope = evidence->scope;

	vec_each(irq, &state->irqs)
		*vec_push(scope, &device->irqs) = (struct irq_evidence){ .state = irq,
									 .cpu = irq->cpu,
									 .queue = NO_INDEX,
									 .last_interrupt = NO_TIME,
									 .silent_for = NO_TIME };
	vec_each(napi, &state->napis)
		*vec_push(scope, &device->napis) =
			(struct napi_evidence){ .state = napi,
						.irq = irq_numbered(device, napi->irq),
						.last_poll = NO_TIME,
						.unpolled_for = NO_TIME };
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
		read_channel(evidence, state, channel);
	channels_link(device);
}
