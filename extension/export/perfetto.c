// SPDX-License-Identifier: GPL-2.0-or-later
/* Trace-event JSON, which Perfetto opens: a track for each CPU, and a group for each device. */
#include "analysis/drops.h"
#include "analysis/rx.h"
#include "events/cursor.h"
#include "events/fields.h"
#include "export/export.h"
#include "report/units.h"

/* The format knows only processes and threads, and gives the number 0 a meaning of its own. */
#define CPUS_PID 1
#define FIRST_DEVICE_PID 2
#define SHOWN_KINDS (NETWORK_KINDS | IRQ_KINDS | SOFTIRQ_KINDS | GAP_KINDS)
#define LARGEST_FOR_A_BROWSER (UINT64_C(500) * 1000 * 1000)

struct open_slice {
	uint64_t start;
	int32_t number;
	uint32_t name;
	bool is_open;
};

struct cpu_track {
	struct open_slice irq, softirq;
	/* The latest point in the softirq at which no poll was under way. */
	uint64_t poll_start;
	uint64_t last_time;
	bool named;
};

struct perfetto {
	struct trace *trace;
	struct filter *filter;
	struct json json;
	struct cpu_track *cpus;
	struct map named_devices;
	uint64_t items, next_id;
};

static void put_micros(struct json *json, const char *key, uint64_t ns)
{
	json_key(json, key);
	out_micros(json->out, ns, 0);
}

static void put_track_name(struct json *json, uint32_t pid, uint32_t tid, const char *name)
{
	json_object(json, NULL);
	json_string(json, "ph", "M");
	json_string(json, "name", tid ? "thread_name" : "process_name");
	json_uint(json, "pid", pid);
	json_uint(json, "tid", tid);
	json_object(json, "args");
	json_string(json, "name", name);
	json_end_object(json);
	json_end_object(json);
}

static void begin_item(struct perfetto *export, const char *phase, const char *category,
		       const char *name, uint64_t time)
{
	json_object(&export->json, NULL);
	json_string(&export->json, "ph", phase);
	json_string(&export->json, "cat", category);
	json_string(&export->json, "name", name);
	put_micros(&export->json, "ts", time);
	export->items++;
}

static void end_args(struct perfetto *export)
{
	json_end_object(&export->json);
	json_end_object(&export->json);
}

/* Opens a slice, or a mark if `end` is NO_TIME, up to its arguments. False if it is not wanted. */
static bool begin_on_cpu(struct perfetto *export, uint32_t cpu, const char *category,
			 const char *name, uint64_t start, uint64_t end)
{
	const struct filter *filter = export->filter;
	struct json *json = &export->json;

	if (!filter_cpu(filter, cpu) || known_max(start, end) < filter->since.value ||
	    (filter->until.known && start > filter->until.value))
		return false;
	if (!export->cpus[cpu].named)
		put_track_name(json, CPUS_PID, cpu + 1,
			       scope_printf(export->trace->scope, "CPU %u", cpu));
	export->cpus[cpu].named = true;
	begin_item(export, end == NO_TIME ? "i" : "X", category, name, start);
	if (end != NO_TIME)
		put_micros(json, "dur", elapsed(start, end));
	json_uint(json, "pid", CPUS_PID);
	json_uint(json, "tid", cpu + 1);
	json_object(json, "args");
	return true;
}

static void close_slice(struct perfetto *export, uint32_t cpu, struct open_slice *slice,
			uint64_t end, bool cut)
{
	const bool is_irq = slice == &export->cpus[cpu].irq;

	if (!slice->is_open)
		return;
	slice->is_open = false;

	const char *name = is_irq ? trace_name(export->trace, slice->name)
				  : softirq_name((uint32_t)slice->number);

	if (!begin_on_cpu(export, cpu, is_irq ? "irq" : "softirq", name ? name : "softirq",
			  slice->start, end))
		return;
	json_int(&export->json, is_irq ? "irq" : "vec", slice->number);
	if (cut)
		json_bool(&export->json, "end_not_seen", true);
	end_args(export);
}

/* With no end event, a slice is known to last only as long as its CPU kept logging. */
static void cut_slices(struct perfetto *export, uint32_t cpu, uint64_t end)
{
	close_slice(export, cpu, &export->cpus[cpu].irq, end, true);
	close_slice(export, cpu, &export->cpus[cpu].softirq, end, true);
}

static void put_poll(struct perfetto *export, const struct event *event)
{
	struct cpu_track *track = &export->cpus[event->cpu];
	bool has_start = track->softirq.is_open && track->softirq.number == SOFTIRQ_NET_RX &&
			 !track->irq.is_open;
	/* No event marks the start. The 1 ns makes every viewer nest it in the softirq. */
	uint64_t start = has_start ? min_u64(track->poll_start + 1, event->time) : event->time;

	if (has_start)
		track->poll_start = event->time;
	if (!filter_device(export->filter, export->trace, event->name) ||
	    !begin_on_cpu(export, event->cpu, "poll", trace_name(export->trace, event->name), start,
			  has_start ? event->time : NO_TIME))
		return;
	json_index(&export->json, "work", event->work);
	json_index(&export->json, "budget", event->budget);
	end_args(export);
}

static void put_timeout(struct perfetto *export, const struct event *event)
{
	if (!filter_device(export->filter, export->trace, event->name) ||
	    !filter_number(export->filter->queue, event->queue) ||
	    !begin_on_cpu(export, event->cpu, "timeout", "transmit timeout", event->time, NO_TIME))
		return;
	json_string(&export->json, "dev", trace_name(export->trace, event->name));
	json_index(&export->json, "queue", event->queue);
	end_args(export);
}

static void put_drop_mark(struct perfetto *export, const struct event *event,
			  const struct drop_key *key)
{
	if (!begin_on_cpu(export, event->cpu, "drop", "drop", event->time, NO_TIME))
		return;
	json_string(&export->json, "dev", trace_name(export->trace, key->dev));
	json_drop(&export->json, export->trace, key->reason, key->location);
	end_args(export);
}

static void feed_cpu_track(struct perfetto *export, const struct event *event)
{
	struct cpu_track *track = &export->cpus[event->cpu];

	if (!(event->flags & IN_HARDIRQ) && event->kind != EV_IRQ_EXIT &&
	    !trace_records(export->trace, EV_IRQ_EXIT))
		close_slice(export, event->cpu, &track->irq, track->last_time, true);
	if (event->kind == EV_IRQ_ENTRY) {
		close_slice(export, event->cpu, &track->irq, track->last_time, true);
		track->irq = (struct open_slice){ event->time, event->irq, event->name, true };
	} else if (event->kind == EV_IRQ_EXIT && event->irq == track->irq.number) {
		close_slice(export, event->cpu, &track->irq, event->time, false);
	} else if (event->kind == EV_SOFTIRQ_ENTRY) {
		cut_slices(export, event->cpu, track->last_time);
		track->softirq = (struct open_slice){ event->time, event->vec, 0, true };
		track->poll_start = event->time;
	} else if (event->kind == EV_SOFTIRQ_EXIT && event->vec == track->softirq.number) {
		close_slice(export, event->cpu, &track->irq, track->last_time, true);
		close_slice(export, event->cpu, &track->softirq, event->time, false);
	} else if (event->kind == EV_POLL) {
		put_poll(export, event);
	} else if (event->kind == EV_TIMEOUT) {
		put_timeout(export, event);
	} else if (event->kind == EV_GAP_BEGIN) {
		cut_slices(export, event->cpu, track->last_time);
	} else if (event->kind == EV_GAP_END &&
		   begin_on_cpu(export, event->cpu, "gap", "events are missing before this",
				event->time, NO_TIME)) {
		end_args(export);
	}
	if (!(event->flags & IN_HARDIRQ) && !(event->flags & IN_SOFTIRQ) &&
	    !trace_records(export->trace, EV_SOFTIRQ_EXIT) && event->kind != EV_SOFTIRQ_ENTRY)
		close_slice(export, event->cpu, &track->softirq, track->last_time, true);
	track->last_time = event->time;
}

static void put_edge(struct perfetto *export, const char *phase, uint32_t dev, const char *stage,
		     uint64_t time)
{
	struct json *json = &export->json;

	begin_item(export, phase, "packet", stage, time);
	json_uint(json, "pid", FIRST_DEVICE_PID + dev);
	json_uint(json, "tid", 0);
	json_object(json, "id2");
	json_address(json, "local", export->next_id);
	json_end_object(json);
}

struct stay {
	const char *stage, *outcome;
	uint64_t address, start, end;
	uint32_t dev, len, flow;
};

/* Packets overlap, so each stay is an async slice; with no known end, an async mark. */
static void put_stay(struct perfetto *export, struct stay stay)
{
	struct json *json = &export->json;

	if (map_mark(export->trace->scope, &export->named_devices, stay.dev))
		put_track_name(json, FIRST_DEVICE_PID + stay.dev, 0,
			       trace_label(export->trace, stay.dev));
	export->next_id++;
	put_edge(export, stay.end == NO_TIME ? "n" : "b", stay.dev, stay.stage, stay.start);
	json_object(json, "args");
	json_address(json, "skbaddr", stay.address);
	json_uint(json, "len", stay.len);
	json_string(json, "outcome", stay.outcome);
	if (stay.flow)
		json_string(json, "flow", flow_text(trace_flow(export->trace, stay.flow)).text);
	end_args(export);
	if (stay.end == NO_TIME)
		return;
	put_edge(export, "e", stay.dev, stay.stage, max_u64(stay.start, stay.end));
	json_end_object(json);
}

static void put_sent(void *context, const struct tx_packet *packet)
{
	struct perfetto *export = context;
	uint64_t handed = tx_handed_at(packet);
	uint64_t end = tx_is_unfinished(packet) ? export->trace->last_time : packet->ended;
	struct stay stay = { .outcome = tx_outcome_name(packet->outcome),
			     .address = packet->address,
			     .dev = packet->dev,
			     .len = packet->len,
			     .flow = packet->flow };

	if (!tx_is_wanted(export->filter, export->trace, packet))
		return;
	if (packet->queued != NO_TIME) {
		/* With neither xmit event, the way from the queue to the free is one piece. */
		stay.stage = tx_sees_handing(export->trace) ? "qdisc" : "qdisc and driver";
		stay.start = packet->queued;
		stay.end = handed != NO_TIME ? handed : end;
		put_stay(export, stay);
	}
	if (handed != NO_TIME) {
		stay.stage = "driver";
		stay.start = handed;
		stay.end = end;
		put_stay(export, stay);
	}
}

static void put_received(void *context, const struct rx_run *run)
{
	static const char *const outcomes[] = { "end_not_seen", "read", "consumed", "dropped",
						"forwarded" };
	struct perfetto *export = context;

	vec_each(item, &run->items) {
		if (item->is_poll || !rx_packet_is_wanted(export->filter, export->trace, run, item))
			continue;
		put_stay(export, (struct stay){ "received", outcomes[item->end->kind],
						item->address, item->time,
						item->end->kind == RX_END_NOT_SEEN
							? NO_TIME
							: item->time + item->end_delay,
						item->dev, item->len, item->flow });
	}
}

struct pass {
	struct perfetto *export;
	/* Only the whole trace tells a drop from a driver's way of freeing what it sent. */
	const struct drops *judged;
	struct drops *drops;
	struct rx_ends *ends;
};

static void feed(void *context, const struct event *event)
{
	struct pass *pass = context;
	const struct drop_key *key = drops_feed(pass->drops, event);

	rx_ends_feed(pass->ends, event);
	feed_cpu_track(pass->export, event);
	if (key && drops_is_real(pass->judged, key))
		put_drop_mark(pass->export, event, key);
}

static void put_events(struct perfetto *export, const struct devices *devices)
{
	struct trace *trace = export->trace;
	struct pass pass = { .export = export,
			     .judged = drops_collect(trace, devices, export->filter, NULL) };

	pass.drops = drops_open(trace, export->filter, tx_open(trace, devices, put_sent, export));
	pass.ends = rx_ends_open(trace, true);
	pass_run(trace, SHOWN_KINDS, feed, &pass);
	rx_ends_forget_open(pass.ends);
	drops_finish(pass.drops);
	vec_each(ring, &trace->buffer->cpus)
		cut_slices(export, ring->cpu, export->cpus[ring->cpu].last_time);
	if (!export->filter->queue.known)
		rx_each_run(trace, pass.ends, put_received, export);
}

const char *export_perfetto(struct request *request, struct outfile *file)
{
	struct trace *trace = request_trace(request, SHOWN_KINDS);
	struct perfetto export = { .trace = trace,
				   .filter = &request->settings.filter,
				   .json.out = file->out };

	if (!trace)
		return NULL;
	if (!trace->buffer->clock_in_ns) {
		request_fail(request, "Perfetto would show this trace's ticks as time; export a "
				      ".dat or .html file instead");
		return NULL;
	}
	export.cpus = scope_array(request->scope, trace->target->cpu_count, struct cpu_track);
	trace_plan_passes(trace, 3);
	json_object(&export.json, NULL);
	json_string(&export.json, "displayTimeUnit", "ns");
	json_array(&export.json, "traceEvents");
	put_track_name(&export.json, CPUS_PID, 0, "CPUs");
	put_events(&export, request_devices(request));
	json_end_array(&export.json);
	json_end_object(&export.json);
	if (!export.items) {
		request_fail(request, "no event matches these filters, so nothing was written");
		return NULL;
	}
	if (outfile_size(file) > LARGEST_FOR_A_BROWSER)
		warn(request->target->warnings,
		     "a browser may not open a file this large; last= or since= make it smaller");
	return scope_printf(request->scope, "%" PRIu64 " trace events for Perfetto", export.items);
}
