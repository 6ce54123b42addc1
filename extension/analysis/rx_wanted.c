// SPDX-License-Identifier: GPL-2.0-or-later
/* Which runs and received packets a filter lets through. */
#include "analysis/rx.h"

static bool concerns_device(struct filter *filter, const struct trace *trace,
			    const struct rx_run *run)
{
	vec_each(item, &run->items)
		if (filter_device(filter, trace, item->dev))
			return true;
	vec_each(irq, &run->irqs)
		if (filter_irq_name(filter, trace, trace_name(trace, irq->name)))
			return true;
	return false;
}

static bool has_slow_stage(const struct filter *filter, const struct trace *trace,
			   const struct rx_run *run)
{
	uint64_t start = run->entry != NO_TIME ? run->entry : run->time;
	bool never_entered = run->cut_end == RX_CUT_BY_END && run->entry == NO_TIME;

	vec_each(item, &run->items)
		if (!item->is_poll && (filter_is_slow(filter, elapsed(start, item->time)) ||
				       filter_is_slow(filter, item->end_delay)))
			return true;
	if (run->cut_end == RX_CUT_BY_END &&
	    filter_is_slow(filter, elapsed(start, trace->last_time)))
		return true;
	return !never_entered && filter_is_slow(filter, elapsed(run->time, run->entry));
}

static bool has_wanted_packet(const struct filter *filter, const struct trace *trace,
			      const struct rx_run *run)
{
	/* A softirq that merely interrupted a task is not that task's. */
	bool own = run->context != RX_SOFTIRQ && filter_number(filter->pid, run->pid);

	vec_each(item, &run->items)
		if (!item->is_poll && rx_item_is_wanted(filter, trace, item) &&
		    (own || filter_number(filter->pid, item->end->pid)))
			return true;
	return own && !filter_has_addresses(filter) && !filter->skb.known;
}

bool rx_is_wanted(struct filter *filter, const struct trace *trace, const struct rx_run *run)
{
	return filter_time(filter, run->time) && filter_cpu(filter, run->cpu) &&
	       (!filter_has_devices(filter) || concerns_device(filter, trace, run)) &&
	       (!filter->slower.known || has_slow_stage(filter, trace, run)) &&
	       (!(filter->pid.known || filter->skb.known || filter_has_addresses(filter)) ||
		has_wanted_packet(filter, trace, run));
}

static bool is_slow_item(const struct filter *filter, const struct trace *trace,
			 const struct rx_run *run, const struct rx_item *item)
{
	if (!run->items.count)
		return has_slow_stage(filter, trace, run);
	return filter_is_slow(filter, rx_irq_delay(run)) ||
	       (!item->is_poll && (filter_is_slow(filter, elapsed(run->entry, item->time)) ||
				   filter_is_slow(filter, item->end_delay)));
}

bool rx_packet_is_wanted(struct filter *filter, const struct trace *trace, const struct rx_run *run,
			 const struct rx_item *item)
{
	if (filter->pid.known &&
	    !(run->context != RX_SOFTIRQ && filter_number(filter->pid, run->pid)) &&
	    (item->is_poll || !filter_number(filter->pid, item->end->pid)))
		return false;
	return filter_time(filter, run->time) && filter_cpu(filter, run->cpu) &&
	       filter_device(filter, trace, item->dev) &&
	       filter_flow(filter, trace_flow(trace, item->flow)) &&
	       (!filter->slower.known || is_slow_item(filter, trace, run, item));
}
