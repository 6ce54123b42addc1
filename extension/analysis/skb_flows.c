// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/skb_flows.h"

#define FIRST_KINDS (KIND(EV_QUEUE) | KIND(EV_RECEIVE))
#define LATER_KINDS (SEND_KINDS | FREE_KINDS | KIND(EV_NETIF_RX) | KIND(EV_COPY))

struct skb_flows skb_flows_open(struct trace *trace)
{
	struct stream *stream = stream_open(trace, FIRST_KINDS | KIND(EV_GAP_BEGIN));

	return (struct skb_flows){ trace, stream, .next = stream_next(stream) };
}

static void catch_up(struct skb_flows *flows, uint64_t time)
{
	for (; flows->next && flows->next->time <= time; flows->next = stream_next(flows->stream)) {
		const struct flow *flow = trace_flow(flows->trace, flows->next->flow);

		/* In a gap, any skb may have been freed and used again. */
		if (flows->next->kind == EV_GAP_BEGIN)
			map_clear(flows->trace->scope, &flows->by_skb);
		else if (flow)
			map_put(flows->trace->scope, &flows->by_skb, flows->next->address,
				(void *)flow);
		else
			map_remove(&flows->by_skb, flows->next->address);
	}
}

const struct flow *skb_flows_feed(struct skb_flows *flows, const struct event *event)
{
	if (KIND(event->kind) & HEADER_KINDS)
		return trace_flow(flows->trace, event->flow);
	if (!(KIND(event->kind) & (FIRST_KINDS | LATER_KINDS)))
		return NULL;
	catch_up(flows, event->time);

	const struct flow *flow = map_get(&flows->by_skb, event->address);

	if (KIND(event->kind) & FREE_KINDS)
		map_remove(&flows->by_skb, event->address);
	return flow;
}

void skb_flows_close(struct skb_flows *flows)
{
	stream_close(flows->stream);
}
