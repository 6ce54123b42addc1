// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_packet.h"

const char *tx_outcome_name(enum tx_outcome outcome)
{
	static const char *const names[TX_OUTCOME_COUNT] = {
		"freed", "dropped", "segmented", "in_qdisc", "in_driver", "end_not_seen",
	};

	return names[outcome];
}

bool tx_is_wanted(struct filter *filter, const struct trace *trace, const struct tx_packet *packet)
{
	if (filter->slower.known && !filter_is_slow(filter, tx_qdisc_time(packet)) &&
	    !filter_is_slow(filter, tx_driver_time(packet)) &&
	    !filter_is_slow(filter, tx_age(trace, packet)))
		return false;
	return filter_time(filter, tx_time(packet)) && filter_device(filter, trace, packet->dev) &&
	       filter_cpu(filter, packet->cpu) && filter_number(filter->pid, packet->pid) &&
	       filter_number(filter->queue, packet->queue) && filter_skb(filter, packet->address) &&
	       filter_flow(filter, trace_flow(trace, packet->flow));
}
