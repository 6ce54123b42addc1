// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_record.h"
#include "report/perf_style.h"
#include "report/tx_chart.h"
#include "report/units.h"
#include "report/views.h"

#define SHORTEST_WAIT (100 * NS_PER_MS)

struct tx_view {
	struct request *request;
	struct trace *trace;
	struct tx_summary summary;
	/* Of all packets, whatever the filter; the second by device name. */
	struct traced_skbs unfinished;
	VEC(struct tx_record) completed;
	bool header_shown;
	uint64_t hidden_by_unknown_queue, stuck_throughout;
};

static void json_packet(struct json *json, struct trace *trace, const char *key,
			const struct tx_packet *packet)
{
	json_object(json, key);
	json_device(json, trace, packet->dev);
	json_uint(json, "len", packet->len);
	json_point(json, trace, "time", tx_time(packet));
	json_span(json, trace, "qdisc", tx_qdisc_time(packet));
	json_span(json, trace, "driver", tx_driver_time(packet));
	json_string(json, "outcome", tx_outcome_name(packet->outcome));
	json_index(json, "queue", packet->queue);
	json_uint(json, "cpu", packet->cpu);
	json_index(json, "pid", packet->pid);
	json_address(json, "skbaddr", packet->address);
	json_flow(json, trace, packet->flow);
	json_segment(json, &packet->segment);
	json_uint(json, "requeues", packet->requeues);
	json_index(json, "gso_size",
		   packet->started == NO_TIME ? ABSENT : packet->offload.gso_size);
	json_string(json, "lower_dev", trace_name(trace, packet->lower_dev));
	json_bool(json, "free_deferred", packet->free_was_deferred);
	json_bool(json, "after_timeout", packet->outlived_timeout);
	if (tx_is_unfinished(packet))
		json_span(json, trace, "age", tx_age(trace, packet));
	if (packet->outcome == TX_DROPPED)
		json_drop(json, trace, packet->drop_reason, packet->drop_location);
	json_end_object(json);
}

/* `packets` has one item for each net_dev_queue, unless that event was off. */
static bool is_listed_apart(const struct trace *trace, const struct tx_packet *packet)
{
	return packet->queued == NO_TIME && trace_records(trace, EV_QUEUE);
}

/* A packet gets its queue number on leaving the qdisc, so queue= would hide the stuck ones. */
static bool is_hidden_by_unknown_queue(struct tx_view *view, const struct tx_packet *packet)
{
	struct filter *filter = &view->request->settings.filter;

	if (!filter->queue.known || packet->queue >= 0)
		return false;

	struct tx_packet on_that_queue = *packet;

	on_that_queue.queue = (int32_t)filter->queue.value;
	return tx_is_wanted(filter, view->trace, &on_that_queue);
}

/* The window selects by when a packet was queued, which on a hung NIC may be long before. */
static bool is_stuck_throughout(struct tx_view *view, const struct tx_packet *packet)
{
	struct filter *filter = &view->request->settings.filter;
	struct maybe since = filter->since;
	bool outlasts =
		tx_is_unfinished(packet) || (filter->until.known && packet->ended != NO_TIME &&
					     packet->ended > filter->until.value);

	if (!outlasts || packet->lower_dev || tx_time(packet) >= since.value ||
	    since.value > view->trace->last_time)
		return false;
	filter->since = UNKNOWN;

	bool wanted = tx_is_wanted(filter, view->trace, packet);

	filter->since = since;
	return wanted;
}

static void show_packet(void *context, const struct tx_packet *packet)
{
	struct tx_view *view = context;
	struct request *request = view->request;

	if (tx_is_unfinished(packet))
		traced_skbs_add(&view->unfinished, packet);
	else
		tx_record_add(vec_reach(request->scope, &view->completed, packet->dev), packet);
	if (!tx_is_wanted(&request->settings.filter, view->trace, packet)) {
		view->hidden_by_unknown_queue += is_hidden_by_unknown_queue(view, packet);
		view->stuck_throughout += is_stuck_throughout(view, packet);
		return;
	}
	tx_summary_add(&view->summary, packet);
	if (request->json) {
		if (!is_listed_apart(view->trace, packet))
			json_packet(request->json, view->trace, NULL, packet);
		return;
	}
	if (!view->header_shown)
		tx_chart_header(request->out);
	view->header_shown = true;
	if (tx_chart_has_row(view->trace, packet))
		tx_chart_row(request->out, view->trace, packet);
}

static void show_unqueued(void *context, const struct tx_packet *packet)
{
	struct tx_view *view = context;

	if (is_listed_apart(view->trace, packet) &&
	    tx_is_wanted(&view->request->settings.filter, view->trace, packet))
		json_packet(view->request->json, view->trace, NULL, packet);
}

static void each_packet(struct tx_view *view, tx_sink *sink)
{
	struct request *request = view->request;

	trace_plan_passes(view->trace, 1);
	tx_each(view->trace, request_devices(request), sink, view);
}

/* Reading the dump's queues takes time, which a packet that is merely under way is not worth. */
static void look_up(struct tx_view *view, struct map *by_device, struct stuck_group *group)
{
	struct request *request = view->request;
	struct trace *trace = view->trace;
	const struct net_device *device =
		group->count ? trace_device(trace, group->first.dev) : NULL;

	if (!device ||
	    (trace->buffer->clock_in_ns && !at_least(tx_age(trace, &group->first), SHORTEST_WAIT)))
		return;

	struct waiting *waiting = map_get(by_device, device->address);

	if (!waiting) {
		waiting = waiting_on_device(request_snapshot(request), device, view->unfinished);
		map_put(request->scope, by_device, device->address, waiting);
	}

	const struct waiting_packet *packet = waiting_find_traced(waiting, group->first.address);

	group->stream = packet ? stream_of(waiting, packet) : NULL;
	if (request->json && packet && group->stream->flow.version && !group->first.flow)
		group->first.flow = intern(trace->scope, &trace->flows, &group->stream->flow,
					   sizeof(struct flow));
}

static void describe_first_packets(struct tx_view *view)
{
	struct map by_device = { 0 };

	vec_each(entry, &view->summary.stuck) {
		struct stuck_queue *stuck = *entry;

		look_up(view, &by_device, &stuck->in_driver);
		look_up(view, &by_device, &stuck->in_qdisc);
		if (stuck->in_driver.count && stuck->dev < view->completed.count)
			stuck->difference = tx_difference(view->trace->scope,
							  &view->completed.items[stuck->dev],
							  &stuck->in_driver.first);
	}
}

static void json_group(struct json *json, struct trace *trace, const char *key,
		       const struct stuck_group *group)
{
	const struct owner *owner = tx_owner(trace, &group->first, group->stream);

	json_object(json, key);
	json_uint(json, "count", group->count);
	json_uint(json, "bytes", group->bytes);
	if (group->count)
		json_packet(json, trace, "first", &group->first);
	else
		json_null(json, "first");
	json_index(json, "first_pid", owner ? owner->pid : NO_INDEX);
	json_string(json, "first_comm", owner ? owner->comm : NULL);
	json_end_object(json);
}

static void json_rest(struct tx_view *view)
{
	struct json *json = view->request->json;
	const struct tx_summary *summary = &view->summary;

	json_array(json, "unqueued");
	if (summary->unqueued)
		each_packet(view, show_unqueued);
	json_end_array(json);
	json_array(json, "unfinished");
	vec_each(entry, &summary->stuck) {
		const struct stuck_queue *stuck = *entry;

		json_object(json, NULL);
		json_device(json, view->trace, stuck->dev);
		json_index(json, "queue", stuck->queue);
		json_group(json, view->trace, "in_driver", &stuck->in_driver);
		json_group(json, view->trace, "in_qdisc", &stuck->in_qdisc);
		json_group(json, view->trace, "passed_down", &stuck->passed_down);
		json_string(json, "difference", stuck->difference);
		json_end_object(json);
	}
	json_end_array(json);
	json_object(json, "totals");
	json_uint(json, "queued", summary->queued);
	for (enum tx_outcome outcome = TX_FREED; outcome < TX_OUTCOME_COUNT; outcome++)
		json_uint(json, tx_outcome_name(outcome), summary->outcomes[outcome]);
	json_end_object(json);
}

void view_tx(struct request *request)
{
	if (request->settings.perf_style) {
		perf_style_tx(request);
		return;
	}

	struct trace *trace = request_trace(request, SEND_KINDS | FREE_KINDS);
	struct tx_view view = { .request = request,
				.trace = trace,
				.summary.trace = trace,
				.unfinished.trace = trace };

	if (request->json)
		json_array(request->json, "packets");
	if (trace) {
		each_packet(&view, show_packet);
		describe_first_packets(&view);
		if (view.hidden_by_unknown_queue)
			warn(request->target->warnings,
			     "queue= hides %" PRIu64 " packet%s whose queue is not known; that "
			     "includes any still in a qdisc",
			     view.hidden_by_unknown_queue, plural(view.hidden_by_unknown_queue));
		if (view.stuck_throughout)
			warn(request->target->warnings,
			     "%" PRIu64
			     " packet%s queued earlier %s stuck all through that time; leave "
			     "out last= or since= to see them",
			     view.stuck_throughout, plural(view.stuck_throughout),
			     view.stuck_throughout == 1 ? "was" : "were");
		if (!view.summary.queued && !view.summary.unqueued)
			request_explain_empty(request, "transmitted packet");
	}
	if (request->json) {
		json_end_array(request->json);
		json_rest(&view);
	} else if (view.header_shown && !request->target->cancelled) {
		tx_chart_summary(request->out, &view.summary);
	}
}
