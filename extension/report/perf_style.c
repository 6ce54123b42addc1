// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/perf_style.h"

#include "analysis/rx.h"
#include "analysis/tx.h"

#define STEM "         |"
#define JOINT STEM "\n"
#define END_JOINT STEM "            |\n" STEM "      "

struct perf_chart {
	struct out *out;
	struct trace *trace;
	struct filter *filter;
	uint64_t base;
};

/* Programs read this layout, so it gets none of the notes on coverage and missing events. */
static struct perf_chart open_chart(struct request *request, unsigned passes)
{
	const struct choice *choice = request_choice(request);
	struct perf_chart chart = { request->out, NULL, &request->settings.filter, 0 };

	if (choice->problem)
		request_fail(request, choice->problem);
	else if (!choice->trace->buffer->clock_in_ns)
		request_fail(request, "style=perf has no form for a trace clock that counts ticks; "
				      "leave the style out");
	else
		trace_plan_passes(chart.trace = choice->trace, passes);
	return chart;
}

/* Milliseconds, rounded to three decimals. */
static void put_duration(struct out *out, uint64_t ns, size_t width)
{
	/* perf rounds a double, which lies a little to one side of a tie or the other. */
	if (ns % 1000 == 500)
		out_printf(out, "%*.3f", (int)width, (double)ns / 1e6);
	else
		out_micros(out, (ns + 500) / 1000, width);
	out_text(out, "msec");
}

/* Seconds, cut to six decimals. */
static void put_time(struct out *out, uint64_t ns, size_t width)
{
	out_millis(out, ns / 1000, width);
	out_text(out, "sec");
}

static void begin_line(const struct perf_chart *chart, const char *label, uint64_t time)
{
	out_text(chart->out, label);
	put_duration(chart->out, elapsed(chart->base, time), 0);
}

static void draw_irqs(const struct perf_chart *chart, const struct rx_run *run)
{
	struct out *out = chart->out;
	size_t next = 0;

	for (size_t i = 0; i < run->irqs.count; i++) {
		const struct rx_irq *irq = &run->irqs.items[i];

		begin_line(chart, "  irq_entry(+", irq->entry);
		out_text(out, " irq=");
		out_int(out, irq->number);
		out_char(out, ':');
		out_text(out, trace_name(chart->trace, irq->name));
		out_text(out, ")\n" JOINT);
		for (; next < run->handoffs.count && run->handoffs.items[next].irq_index == i;
		     next++) {
			begin_line(chart, STEM "---netif_rx(+", run->handoffs.items[next].time);
			out_text(out, " skb=");
			out_hex(out, run->handoffs.items[next].address);
			out_text(out, ")\n" JOINT);
		}
	}
}

static void draw_packet(const struct perf_chart *chart, const struct rx_item *packet)
{
	const struct rx_end *end = packet->end;
	struct out *out = chart->out;

	begin_line(chart, STEM "---netif_receive_skb(+", packet->time);
	out_text(out, " skb=");
	out_hex(out, packet->address);
	out_text(out, " len=");
	out_uint(out, packet->len, 0);
	if (end->kind == RX_END_READ) {
		begin_line(chart, ")\n" END_JOINT "skb_copy_datagram_iovec(+",
			   packet->time + packet->end_delay);
		out_char(out, ' ');
		out_int(out, end->pid);
		out_char(out, ':');
		out_text(out, comm_of(&chart->trace->comms, end->pid));
	} else if (end->kind == RX_END_DROPPED) {
		begin_line(chart, ")\n" END_JOINT "kfree_skb(+", packet->time + packet->end_delay);
		out_text(out, " location=");
		out_hex(out, end->location);
	}
	out_text(out, ")\n" JOINT);
}

static void draw_run(void *context, const struct rx_run *run)
{
	struct perf_chart *chart = context;
	struct out *out = chart->out;

	if (!run->irqs.count || run->entry == NO_TIME || run->exit == NO_TIME ||
	    !rx_is_wanted(chart->filter, chart->trace, run))
		return;
	chart->base = run->irqs.items[0].entry;
	put_time(out, chart->base, 0);
	out_text(out, " cpu=");
	out_uint(out, run->cpu, 0);
	out_char(out, '\n');
	draw_irqs(chart, run);
	begin_line(chart, "  softirq_entry(+", run->entry);
	out_text(out, ")\n" JOINT);
	vec_each(item, &run->items) {
		if (item->is_poll) {
			begin_line(chart, "  napi_poll_exit(+", item->time);
			out_char(out, ' ');
			out_text(out, trace_name(chart->trace, item->dev));
			out_text(out, item == vec_last(&run->items) ? ")\n\n" : ")\n" JOINT);
		} else if (rx_item_is_wanted(chart->filter, chart->trace, item)) {
			draw_packet(chart, item);
		}
	}
}

void perf_style_rx(struct request *request)
{
	struct perf_chart chart = open_chart(request, 2);

	if (chart.trace)
		rx_each_run_by_exit(chart.trace, rx_ends_collect(chart.trace), draw_run, &chart);
}

static void draw_row(void *context, const struct tx_packet *packet)
{
	const struct perf_chart *chart = context;
	struct out *out = chart->out;

	if (tx_qdisc_time(packet) == NO_TIME || tx_driver_time(packet) == NO_TIME ||
	    !tx_is_wanted(chart->filter, chart->trace, packet))
		return;
	out_right(out, trace_name(chart->trace, packet->dev), 7);
	out_char(out, ' ');
	out_uint(out, packet->len, 5);
	out_char(out, ' ');
	put_time(out, packet->queued, 13);
	out_char(out, ' ');
	put_duration(out, tx_qdisc_time(packet), 12);
	out_text(out, "      ");
	put_duration(out, tx_driver_time(packet), 12);
	out_char(out, '\n');
}

void perf_style_tx(struct request *request)
{
	struct perf_chart chart = open_chart(request, 1);

	if (!chart.trace)
		return;
	out_printf(chart.out, "%6s%7s%11s%24s%17s\n", "dev", "len", "Qdisc", "netdevice", "free");
	tx_each(chart.trace, request_devices(request), draw_row, &chart);
}

struct unmatched {
	uint64_t in_qdisc, in_driver, received;
};

static void count_sent(void *context, const struct tx_packet *packet)
{
	struct unmatched *unmatched = context;

	if (packet->queued == NO_TIME || packet->ended != NO_TIME)
		return;
	if (tx_handed_at(packet) == NO_TIME)
		unmatched->in_qdisc++;
	else
		unmatched->in_driver++;
}

static void count_received(void *context, const struct rx_run *run)
{
	struct unmatched *unmatched = context;

	vec_each(item, &run->items)
		unmatched->received += run->entry != NO_TIME && !item->is_poll &&
				       item->end->kind != RX_END_READ &&
				       item->end->kind != RX_END_DROPPED;
}

static void put_unmatched(struct out *out, const char *list, uint64_t count)
{
	/* No packet is ever let go for lack of room. */
	out_printf(out, "%s:remain:%" PRIu64 " overflow:0\n", list, count);
}

void perf_style_debug(struct request *request)
{
	struct perf_chart chart = open_chart(request, 3);
	struct unmatched unmatched = { 0 };

	if (!chart.trace)
		return;
	tx_each(chart.trace, request_devices(request), count_sent, &unmatched);
	rx_each_run(chart.trace, rx_ends_collect(chart.trace), count_received, &unmatched);
	out_text(chart.out, "debug buffer status\n");
	out_repeat(chart.out, '-', 28);
	out_char(chart.out, '\n');
	put_unmatched(chart.out, "xmit Qdisc", unmatched.in_qdisc);
	put_unmatched(chart.out, "xmit netdevice", unmatched.in_driver);
	put_unmatched(chart.out, "receive", unmatched.received);
}
