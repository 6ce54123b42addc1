// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/perf_style.h"
#include "report/rx_chart.h"
#include "report/units.h"
#include "report/views.h"

struct rx_view {
	struct request *request;
	struct trace *trace;
	uint64_t shown;
};

static void json_irq(struct json *json, const struct trace *trace, const struct rx_run *run,
		     const struct rx_irq *irq)
{
	json_object(json, NULL);
	json_int(json, "irq", irq->number);
	json_string(json, "name", trace_name(trace, irq->name));
	json_span(json, trace, "entry", elapsed(run->time, irq->entry));
	json_span(json, trace, "raise", elapsed(run->time, irq->raise));
	json_span(json, trace, "exit", elapsed(run->time, irq->exit));
	json_end_object(json);
}

static void json_poll(struct json *json, const struct trace *trace, const struct rx_item *poll)
{
	json_object(json, NULL);
	json_device(json, trace, poll->dev);
	json_point(json, trace, "time", poll->time);
	json_address(json, "napi", poll->address);
	json_index(json, "work", poll->work);
	json_index(json, "budget", poll->budget);
	json_end_object(json);
}

static void json_packet(struct json *json, struct trace *trace, const struct rx_item *packet)
{
	static const char *const ends[] = {
		[RX_END_READ] = "skb_copy_datagram_iovec",
		[RX_END_CONSUMED] = "consume_skb",
		[RX_END_DROPPED] = "kfree_skb",
		[RX_END_FORWARDED] = "forwarded",
	};
	const struct rx_end *end = packet->end;

	json_object(json, NULL);
	json_device(json, trace, packet->dev);
	json_uint(json, "len", packet->len);
	json_point(json, trace, "time", packet->time);
	json_address(json, "skbaddr", packet->address);
	json_flow(json, trace, packet->flow);
	json_segment(json, &packet->segment);
	json_string(json, "end", ends[end->kind]);
	json_span(json, trace, "end", packet->end_delay);
	json_task(json, trace, end->pid);
	if (end->kind == RX_END_DROPPED)
		json_drop(json, trace, end->reason, end->location);
	if (end->kind == RX_END_FORWARDED)
		json_string(json, "to", trace_name(trace, end->to_dev));
	json_end_object(json);
}

static void json_run(const struct rx_view *view, const struct rx_run *run)
{
	static const char *const contexts[] = { "softirq", "threaded", "busy_poll", "task",
						"other_softirq" };
	static const char *const origins[] = { NULL,	       "again",	  "netif_rx",
					       "untraced_irq", "softirq", "task" };
	static const char *const cuts[] = { NULL, "start", "hole", "end", "length" };
	struct json *json = view->request->json;
	struct trace *trace = view->trace;

	json_object(json, NULL);
	json_point(json, trace, "time", run->time);
	json_uint(json, "cpu", run->cpu);
	json_string(json, "context", contexts[run->context]);
	json_task(json, trace, run->pid);
	json_string(json, "raised_by",
		    run->irqs.count && !run->origin ? "irq" : origins[run->origin]);
	json_span(json, trace, "entry", elapsed(run->time, run->entry));
	json_span(json, trace, "exit", elapsed(run->time, run->exit));
	json_string(json, "cut_start", cuts[run->cut_start]);
	json_string(json, "cut_end", cuts[run->cut_end]);
	json_array(json, "irqs");
	vec_each(irq, &run->irqs)
		json_irq(json, trace, run, irq);
	json_end_array(json);
	json_array(json, "polls");
	vec_each(item, &run->items)
		if (item->is_poll)
			json_poll(json, trace, item);
	json_end_array(json);
	json_array(json, "packets");
	vec_each(item, &run->items)
		if (!item->is_poll &&
		    rx_item_is_wanted(&view->request->settings.filter, trace, item))
			json_packet(json, trace, item);
	json_end_array(json);
	json_end_object(json);
}

static void show_run(void *context, const struct rx_run *run)
{
	struct rx_view *view = context;
	struct request *request = view->request;

	if (!rx_is_wanted(&request->settings.filter, view->trace, run))
		return;
	view->shown++;
	if (request->json)
		json_run(view, run);
	else
		rx_chart_run(request->out, view->trace, &request->settings.filter, run);
}

void view_rx(struct request *request)
{
	if (request->settings.perf_style) {
		perf_style_rx(request);
		return;
	}

	struct rx_view view = { request, request_trace(request, RX_RUN_KINDS | RX_END_KINDS), 0 };

	if (request->json)
		json_array(request->json, "runs");
	if (view.trace) {
		trace_plan_passes(view.trace, 2);

		const struct rx_ends *ends = rx_ends_collect(view.trace);

		if (request->settings.filter.queue.known)
			warn(request->target->warnings, "receive events carry no queue number, so "
							"queue= does not apply to rx");
		request_print_warnings(request);
		rx_each_run(view.trace, ends, show_run, &view);
		if (!view.shown)
			request_explain_empty(request, "receive run");
	}
	if (request->json)
		json_end_array(request->json);
}
