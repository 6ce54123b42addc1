// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/describe.h"

#define MAX_QUOTED_BYTES 200

struct phrase format_age(struct age age)
{
	return format_duration(is_dated(age) ? age.min : NO_TIME);
}

struct phrase format_trace_time(const struct host *host, uint64_t time)
{
	return format_time(on_trace_clock(&host->coverage, time));
}

const char *format_task(struct scope *scope, const struct task *task)
{
	return task->address ? scope_printf(scope, "%d:%s", task->pid, task->comm)
			     : "an unknown task";
}

const char *format_device(struct scope *scope, const struct net_device *device)
{
	if (!device->name_is_shared || !device->namespace.known)
		return device->name;
	return scope_printf(scope, "%s (netns %" PRIu64 ")", device->name, device->namespace.value);
}

const char *format_out_of_order(struct scope *scope, const struct net_device *device)
{
	const struct hardware *hardware = &device->hardware;
	struct lines parts = { 0 };

	if (known_zero(device->up))
		return "it is down";
	if (known_zero(device->present))
		*vec_push(scope, &parts) = "it is detached";
	if (known_zero(device->carrier))
		*vec_push(scope, &parts) = "it has no carrier";
	if (hardware->resetting || hardware->failed)
		lines_add(scope, &parts, "its driver has set %s",
			  lines_join(scope, &hardware->flags, SIZE_MAX));
	return lines_join(scope, &parts, SIZE_MAX);
}

const char *format_done(const struct ring *ring)
{
	return ring->done_by_dump ? "done and not cleaned, which taking the dump can cause"
				  : "done and not cleaned";
}

const char *format_ring(struct scope *scope, const struct ring *ring)
{
	const char *age = ring->oldest_age == NO_TIME || !ring->outstanding.value
				  ? ""
				  : scope_printf(scope, ", the oldest for %s",
						 format_duration(ring->oldest_age).text);

	return scope_printf(scope, "%s: producer %s, consumer %s; %s of %u %s%s; %s %s", ring->name,
			    format_number(ring->producer).text, format_number(ring->consumer).text,
			    format_number(ring->outstanding).text, ring->size,
			    ring->tx ? "outstanding" : "posted", age,
			    format_number(ring->done).text,
			    ring->tx ? format_done(ring) : "filled and not read");
}

const char *format_irq(struct scope *scope, const struct irq_line *irq)
{
	return scope_printf(scope, "irq %d (%s): depth %s, %smasked, count %s%s%s", irq->number,
			    irq->name, format_number(irq->depth).text, irq->masked ? "" : "not ",
			    format_number(irq->count).text,
			    irq->spurious ? ", disabled as spurious" : "",
			    irq->shared ? ", shared" : "");
}

const char *format_napi(struct scope *scope, const struct napi *napi)
{
	return scope_printf(scope, "the NAPI of %s is %s%s",
			    napi->poll ? napi->poll : "an unknown function", napi->state_names,
			    napi->scheduled && known_zero(napi->linked) ? ", and on no poll list"
									: "");
}

const char *format_logged(struct scope *scope, const struct logged *line)
{
	size_t length = strlen(line->text), shown = min_u64(length, MAX_QUOTED_BYTES);

	while (shown < length && shown > MAX_QUOTED_BYTES / 2 && line->text[shown] != ' ')
		shown--;
	return scope_printf(scope, "[%s] %.*s%s", format_time(line->time).text, (int)shown,
			    line->text, shown < length ? " ..." : "");
}

void describe_queue(struct scope *scope, struct facts *facts, const struct channel *channel)
{
	const struct tx_queue *queue = channel->queue;
	uint64_t age = queue->trans_start_age;

	facts_add(scope, facts, FROM_STATE, "queue %s, %s%s, %s packet%s in %s",
		  queue_state_names(queue),
		  queue->bytes_in_flight.known ? format_number(queue->bytes_in_flight).text : "",
		  queue->bytes_in_flight.known ? " bytes in flight" : "no BQL count",
		  format_number(queue->qdisc.packets).text, plural(queue->qdisc.packets.value),
		  queue->qdisc.kind ? queue->qdisc.kind : "its qdisc");
	facts_add(scope, facts, FROM_STATE, "trans_start %s%s, %s watchdog timeout%s",
		  age ? format_duration(age).text : "under a jiffy", age == NO_TIME ? "" : " ago",
		  format_number(queue->timeouts).text, plural(queue->timeouts.value));
	if (channel->ring)
		facts_add(scope, facts, FROM_RING, "%s", format_ring(scope, channel->ring));
}

void describe_log(struct scope *scope, struct facts *facts, const struct logged_lines *lines,
		  unsigned kinds, int32_t queue, uint64_t from, uint64_t until)
{
	unsigned quoted = 0;
	uint64_t more = 0, last = 0;

	for (size_t i = log_count_before(lines, from);
	     i < lines->count && lines->items[i]->time <= until; i++) {
		const struct logged *line = lines->items[i];

		if (!(kinds & LOGGED(line->kind)) ||
		    (queue != NO_INDEX && line->queue != NO_INDEX && line->queue != queue))
			continue;
		if (quoted & LOGGED(line->kind))
			more++;
		else
			facts_add(scope, facts, FROM_LOG, "%s", format_logged(scope, line));
		quoted |= LOGGED(line->kind);
		last = line->time;
	}
	if (more)
		facts_add(scope, facts, FROM_LOG, "and %" PRIu64 " more such line%s, up to %s",
			  more, plural(more), format_time(last).text);
}
