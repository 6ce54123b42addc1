// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/words.h"

const char *say_queue(struct scope *scope, const struct tx_queue *queue)
{
	const char *in_flight = queue->bytes_in_flight.known
					? scope_printf(scope, "%" PRIu64 " bytes in flight",
						       queue->bytes_in_flight.value)
					: "no BQL count";

	return scope_printf(scope, "queue %s, %s, %s packet%s in %s", queue_state_names(queue),
			    in_flight, say_number(queue->qdisc.packets).text,
			    plural(queue->qdisc.packets.value),
			    queue->qdisc.kind ? queue->qdisc.kind : "its qdisc");
}

const char *say_stamps(struct scope *scope, const struct tx_queue *queue)
{
	uint64_t age = queue->trans_start_age;

	return scope_printf(scope, "trans_start %s%s, %s watchdog timeout%s",
			    age ? say_duration(age).text : "under a jiffy",
			    age == NO_TIME ? "" : " ago", say_number(queue->timeouts).text,
			    plural(queue->timeouts.value));
}

const char *say_done(const struct ring *ring)
{
	return ring->done_by_dump ? "done and not cleaned, which taking the dump can cause"
				  : "done and not cleaned";
}

const char *say_ring(struct scope *scope, const struct ring *ring)
{
	const char *age = ring->oldest_age == NO_TIME || !ring->outstanding.value
				  ? ""
				  : scope_printf(scope, ", the oldest for %s",
						 say_duration(ring->oldest_age).text);

	return scope_printf(scope, "%s: producer %s, consumer %s; %s of %u %s%s; %s %s", ring->name,
			    say_number(ring->producer).text, say_number(ring->consumer).text,
			    say_number(ring->outstanding).text, ring->size,
			    ring->tx ? "outstanding" : "posted", age, say_number(ring->done).text,
			    ring->tx ? say_done(ring) : "filled and not read");
}

const char *say_irq(struct scope *scope, const struct irq_line *irq)
{
	return scope_printf(
		scope, "irq %d (%s): depth %s, %smasked, count %s%s%s", irq->number, irq->name,
		say_number(irq->depth).text, irq->masked ? "" : "not ", say_number(irq->count).text,
		irq->spurious ? ", disabled as spurious" : "", irq->shared ? ", shared" : "");
}

const char *say_napi(struct scope *scope, const struct napi *napi)
{
	return scope_printf(scope, "the NAPI of %s is %s%s",
			    napi->poll ? napi->poll : "an unknown function", napi->state_names,
			    napi->scheduled && known_zero(napi->linked) ? ", and on no poll list"
									: "");
}

const char *say_backlog(const struct evidence *evidence, const struct channel *channel)
{
	return scope_printf(
		evidence->scope,
		"%" PRIu64 " queued packet%s never reached the driver, which got none "
		"after %s",
		channel->traced_backlog, plural(channel->traced_backlog),
		say_time(elapsed(channel->traced_backlog_for, evidence->coverage.until)).text);
}

const char *say_out_of_order(struct scope *scope, const struct net_device *device)
{
	const struct hardware *hardware = &device->hardware;
	struct lines parts = { 0 };

	if (known_zero(device->present))
		*vec_push(scope, &parts) = "it is detached";
	if (known_zero(device->carrier))
		*vec_push(scope, &parts) = "it has no carrier";
	if (hardware->resetting || hardware->failed)
		lines_add(scope, &parts, "its driver has set %s",
			  lines_join(scope, &hardware->flags, hardware->flags.count));
	return lines_join(scope, &parts, parts.count);
}

void describe_queue(const struct evidence *evidence, struct facts *facts,
		    const struct channel *channel)
{
	struct scope *scope = evidence->scope;

	*vec_push(scope, facts) = (struct fact){ FROM_STATE, say_queue(scope, channel->queue) };
	*vec_push(scope, facts) = (struct fact){ FROM_STATE, say_stamps(scope, channel->queue) };
	if (channel->ring)
		*vec_push(scope, facts) =
			(struct fact){ FROM_RING, say_ring(scope, channel->ring) };
}

const char *say_limit(struct scope *scope, const struct limit *limit)
{
	return scope_printf(scope, "%s of %s %s (%s%s%s)", say_number(limit->used).text,
			    say_number(limit->most).text, limit->unit, limit->sysctl,
			    limit->netns.known ? ", netns " : "",
			    limit->netns.known ? say_number(limit->netns).text : "");
}
