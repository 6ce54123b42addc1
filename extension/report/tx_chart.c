// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/tx_chart.h"

#include "report/units.h"

#define TIME_WIDTH 16
#define SPAN_WIDTH 12

void tx_chart_header(struct out *out)
{
	out_text(out,
		 "   dev    len      dev_queue_xmit|----------|dev_hard_start_xmit|-----|free_skb\n"
		 "                         |             |                           |\n");
}

bool tx_chart_has_row(const struct trace *trace, const struct tx_packet *packet)
{
	if (tx_is_unfinished(packet))
		return false;
	return tx_handed_at(packet) != NO_TIME || packet->outcome == TX_SEGMENTED ||
	       packet->outcome == TX_FREED || !tx_sees_handing(trace);
}

static inline void put_column(struct out *out, const struct trace *trace, uint64_t span)
{
	if (span == NO_TIME)
		out_right(out, "-", SPAN_WIDTH + strlen("msec"));
	else
		put_span(out, trace, span, SPAN_WIDTH);
}

static void put_remarks(struct out *out, struct trace *trace, const struct tx_packet *packet)
{
	if (packet->outcome == TX_DROPPED) {
		out_text(out, "  dropped: ");
		put_drop(out, trace, packet->drop_reason, packet->drop_location);
	} else if (packet->outcome == TX_SEGMENTED) {
		out_text(out, "  segmented");
	} else if (packet->outcome == TX_END_NOT_SEEN) {
		out_text(out, "  end not seen");
	} else if (tx_handed_at(packet) == NO_TIME) {
		out_text(out, "  freed after ");
		put_span(out, trace, elapsed(packet->queued, packet->ended), 0);
	}
	if (packet->queued == NO_TIME)
		out_text(out, "  (not seen queued)");
	if (packet->free_was_deferred)
		out_text(out, "  (free deferred)");
	else if (packet->outlived_timeout)
		out_text(out, "  (freed after a watchdog timeout)");
	if (trace_needs_label(trace, packet->dev))
		out_printf(out, "  (netns %s)",
			   format_number(trace_netns(trace, packet->dev)).text);
	if (packet->flow) {
		out_text(out, "  ");
		put_flow_and_segment(out, trace, packet->flow, &packet->segment);
	}
}

void tx_chart_row(struct out *out, struct trace *trace, const struct tx_packet *packet)
{
	out_right(out, trace_name(trace, packet->dev), 7);
	out_char(out, ' ');
	out_uint(out, packet->len, 5);
	out_char(out, ' ');
	put_point(out, trace, tx_time(packet), TIME_WIDTH);
	out_char(out, ' ');
	put_column(out, trace,
		   packet->outcome == TX_SEGMENTED ? elapsed(packet->queued, packet->ended)
						   : tx_qdisc_time(packet));
	out_text(out, "      ");
	put_column(out, trace, tx_driver_time(packet));
	put_remarks(out, trace, packet);
	out_char(out, '\n');
}

static void put_group(struct out *out, struct trace *trace, const char *where,
		      const struct stuck_group *group)
{
	if (!group->count)
		return;
	out_printf(out, "    %" PRIu64 " %s (%" PRIu64 " bytes), for %s to %s\n", group->count,
		   where, group->bytes, format_span(trace, group->newest_age).text,
		   format_span(trace, tx_age(trace, &group->first)).text);
	out_text(out, "      first: ");
	if (group->first.queued != NO_TIME) {
		out_text(out, "queued ");
		put_point(out, trace, group->first.queued, 0);
		out_text(out, ", ");
	}
	if (tx_handed_at(&group->first) != NO_TIME) {
		out_text(out, "to the driver ");
		put_point(out, trace, tx_handed_at(&group->first), 0);
		out_text(out, ", ");
	}
	out_printf(out, "cpu %u\n", group->first.cpu);
	out_wrapped(out, "", 13, tx_describe(trace, &group->first));

	const char *whose = tx_say_whose(trace, &group->first, group->stream);

	if (whose)
		out_wrapped(out, "", 13, whose);
}

static void put_stuck(struct out *out, struct trace *trace, const struct stuck_queue *stuck)
{
	out_printf(out, "  %s, ", trace_label(trace, stuck->dev));
	if (stuck->queue < 0)
		out_text(out, "queue not known:\n");
	else
		out_printf(out, "queue %d:\n", stuck->queue);
	put_group(out, trace, "held by the driver", &stuck->in_driver);
	if (stuck->difference)
		out_wrapped(out, "", 13, stuck->difference);
	put_group(out, trace, "waiting in the qdisc", &stuck->in_qdisc);
	if (stuck->passed_down.count)
		put_group(out, trace,
			  scope_printf(trace->scope, "passed down to %s",
				       trace_label(trace, stuck->passed_down.first.lower_dev)),
			  &stuck->passed_down);
}

void tx_chart_summary(struct out *out, const struct tx_summary *summary)
{
	struct trace *trace = summary->trace;
	const uint64_t *count = summary->outcomes;

	out_char(out, '\n');
	if (summary->stuck.count) {
		out_text(out, "Never finished, as of the end of the trace at ");
		put_point(out, trace, trace->last_time, 0);
		out_text(out, ":\n");
		vec_each(stuck, &summary->stuck)
			put_stuck(out, trace, *stuck);
		out_char(out, '\n');
	}
	out_printf(out,
		   "%" PRIu64 " queued: %" PRIu64 " freed, %" PRIu64 " dropped, %" PRIu64
		   " segmented, %" PRIu64 " in qdisc, %" PRIu64 " in driver, %" PRIu64
		   " end not seen\n",
		   summary->queued, count[TX_FREED], count[TX_DROPPED], count[TX_SEGMENTED],
		   count[TX_IN_QDISC], count[TX_IN_DRIVER], count[TX_END_NOT_SEEN]);
	if (summary->uncovered)
		out_printf(out,
			   "%" PRIu64
			   " of the ends not seen fall where a CPU's events are missing\n",
			   summary->uncovered);
	if (summary->unqueued)
		out_printf(out,
			   "%" PRIu64 " more reached a driver without being seen queued "
			   "(GSO segments, or queued earlier)\n",
			   summary->unqueued);
}
