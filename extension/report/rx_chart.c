// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/rx_chart.h"

#include "report/units.h"

#define STEM "                             |"
#define STAGE "                      "
#define JOINT STEM "\n"

struct chart {
	struct out *out;
	struct trace *trace;
	const struct rx_run *run;
};

/* Everything up to the closing parenthesis, which is the caller's. */
static ALWAYS_INLINE void begin_line(const struct chart *chart, const char *label, uint64_t time)
{
	out_text(chart->out, label);
	put_span(chart->out, chart->trace, elapsed(chart->run->time, time), 0);
}

static void put_task(const struct chart *chart, int32_t pid)
{
	if (pid == ABSENT) {
		out_text(chart->out, "in softirq");
		return;
	}
	out_int(chart->out, pid);
	out_char(chart->out, ':');
	out_text(chart->out, comm_of(&chart->trace->comms, pid));
}

static void draw_irq_thread(const struct chart *chart, const struct rx_irq *irq)
{
	begin_line(chart, "irq_exit (+", irq->exit);
	begin_line(chart, ")\n         |------------softirq_raise(+", irq->raise);
	out_text(chart->out, ", ");
	put_task(chart, irq->thread);
	out_text(chart->out, ")\n" JOINT);
}

static void draw_irqs(const struct chart *chart)
{
	const struct rx_run *run = chart->run;
	struct out *out = chart->out;
	size_t next_handoff = 0;

	for (size_t i = 0; i < run->irqs.count; i++) {
		const struct rx_irq *irq = &run->irqs.items[i];

		begin_line(chart, "irq_entry(+", irq->entry);
		out_text(out, ",irq=");
		out_int(out, irq->number);
		out_char(out, ':');
		out_text(out, trace_name(chart->trace, irq->name));
		out_text(out, ")\n");
		for (; next_handoff < run->handoffs.count &&
		       run->handoffs.items[next_handoff].irq_index == i;
		     next_handoff++) {
			begin_line(chart, "         |---netif_rx(+",
				   run->handoffs.items[next_handoff].time);
			out_printf(out, ",len=%u)\n", run->handoffs.items[next_handoff].len);
		}
		if (irq->thread) {
			draw_irq_thread(chart, irq);
			continue;
		}
		begin_line(chart, "         |------------softirq_raise(+", irq->raise);
		out_text(out, ")\n");
		if (irq->exit == NO_TIME) {
			out_text(out, "irq_exit (not seen)          |\n" JOINT);
			continue;
		}
		begin_line(chart, "irq_exit (+", irq->exit);
		out_text(out, ")     |\n" JOINT);
	}
}

static void draw_own_raise(const struct chart *chart)
{
	static const char *const origins[] = {
		[RX_RAISED_AGAIN] = "raised again by the run before",
		[RX_RAISED_BY_NETIF_RX] = "netif_rx on ",
		[RX_RAISED_BY_UNTRACED_IRQ] = "by an IPI, a timer or an untraced irq",
		[RX_RAISED_BY_SOFTIRQ] = "by another softirq",
		[RX_RAISED_BY_TASK] = "by a task",
	};
	const struct rx_run *run = chart->run;

	begin_line(chart, STAGE "softirq_raise(+", run->raise);
	out_text(chart->out, ", ");
	out_text(chart->out, origins[run->origin]);
	if (run->origin == RX_RAISED_BY_NETIF_RX)
		out_text(chart->out, trace_name(chart->trace, run->origin_dev));
	out_text(chart->out, ")\n" JOINT);
}

static void draw_entry(const struct chart *chart)
{
	static const char *const contexts[] = {
		[RX_THREADED] = STAGE "threaded_napi(+",
		[RX_BUSY_POLL] = STAGE "busy_poll(+",
		[RX_TASK] = STAGE "in_task(+",
		[RX_OTHER_SOFTIRQ] = STAGE "in_other_softirq(+",
	};
	const struct rx_run *run = chart->run;

	if (run->context != RX_SOFTIRQ) {
		begin_line(chart, contexts[run->context], run->time);
		if (run->context != RX_OTHER_SOFTIRQ) {
			out_text(chart->out, ", ");
			put_task(chart, run->pid);
		}
	} else if (run->entry != NO_TIME) {
		begin_line(chart, STAGE "softirq_entry(+", run->entry);
		if (!run->irqs.count &&
		    starts_with(comm_of(&chart->trace->comms, run->pid), "ksoftirqd")) {
			out_text(chart->out, ", ");
			put_task(chart, run->pid);
		}
	} else {
		out_text(chart->out, STAGE "softirq_entry(not seen");
	}
	out_text(chart->out, ")\n");
}

static void draw_end(const struct chart *chart, const struct rx_item *packet)
{
	static const char *const labels[] = {
		[RX_END_READ] = STEM "            |\n" STEM "   skb_copy_datagram_iovec(+",
		[RX_END_CONSUMED] = STEM "            |\n" STEM "   consume_skb(+",
		[RX_END_DROPPED] = STEM "            |\n" STEM "   kfree_skb(+",
		[RX_END_FORWARDED] = STEM "            |\n" STEM "   forwarded(+",
	};
	const struct rx_end *end = packet->end;

	begin_line(chart, labels[end->kind], packet->time + packet->end_delay);
	out_text(chart->out, ", ");
	if (end->kind == RX_END_DROPPED)
		put_drop(chart->out, chart->trace, end->reason, end->location);
	else if (end->kind == RX_END_FORWARDED)
		out_printf(chart->out, "to %s", trace_name(chart->trace, end->to_dev));
	else
		put_task(chart, end->pid);
	out_text(chart->out, ")\n");
}

static void draw_item(const struct chart *chart, const struct rx_item *item)
{
	struct out *out = chart->out;

	if (item->is_poll) {
		begin_line(chart, JOINT STAGE "napi_poll_exit(+", item->time);
		out_text(out, ", ");
		out_text(out, trace_name(chart->trace, item->dev));
		out_text(out, ")\n");
		return;
	}
	begin_line(chart, JOINT STEM "---netif_receive_skb(+", item->time);
	out_text(out, ",len=");
	out_uint(out, item->len, 0);
	out_char(out, ')');
	if (trace_needs_label(chart->trace, item->dev))
		out_printf(out, " %s", trace_label(chart->trace, item->dev));
	if (item->flow) {
		out_char(out, ' ');
		put_flow_and_segment(out, chart->trace, item->flow, &item->segment);
	}
	out_char(out, '\n');
	if (item->end->kind != RX_END_NOT_SEEN)
		draw_end(chart, item);
}

void rx_chart_run(struct out *out, struct trace *trace, const struct filter *filter,
		  const struct rx_run *run)
{
	static const char *const cuts[] = {
		[RX_CUT_BY_START] = "(cut by the start of the buffer)\n",
		[RX_CUT_BY_HOLE] = "(cut by a hole in the trace)\n",
		[RX_CUT_BY_END] = "(cut by the dump, or by the end of the recording)\n",
		[RX_CUT_FOR_LENGTH] = "(cut for its length; it spans several blocks)\n",
	};
	const struct chart chart = { out, trace, run };

	put_point(out, trace, run->time, 0);
	out_text(out, " cpu=");
	out_uint(out, run->cpu, 0);
	out_char(out, '\n');
	if (run->cut_start)
		out_printf(out, STAGE "%s" JOINT, cuts[run->cut_start]);
	if (run->raise != NO_TIME)
		draw_own_raise(&chart);
	draw_irqs(&chart);
	draw_entry(&chart);
	vec_each(item, &run->items)
		if (rx_item_is_wanted(filter, trace, item))
			draw_item(&chart, item);
	if (run->exit != NO_TIME) {
		begin_line(&chart, JOINT STAGE "softirq_exit(+", run->exit);
		out_text(out, ")\n");
	}
	if (run->cut_end)
		out_printf(out, JOINT STAGE "%s", cuts[run->cut_end]);
	out_char(out, '\n');
}
