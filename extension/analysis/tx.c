// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx.h"

#include "analysis/tx_backlog.h"
#include "events/cursor.h"

#define RC_DROPPED 1
#define RC_FIRST_REFUSAL 15
/* How many ended packets may wait behind one whose net_dev_xmit has not come. */
#define MAX_HELD_BACK 4096

struct tx_tracker {
	struct trace *trace;
	struct tx_progress progress;
	struct blindness blind;
	bool sees_starts, sees_xmits, keeps_while_blind;
	/* When some CPU's events were last missing; NO_TIME while they are. */
	uint64_t blind_until;
	tx_sink *sink;
	void *context;
	struct tx_backlog live;
	/* By address: freed before their own net_dev_xmit was logged. */
	struct map early;
	struct map segments;
	/* Ended and not yet passed on, in the order they were freed. */
	struct tracked_skb *first_ended, *last_ended;
	size_t ended_count;
};

struct tx_tracker *tx_open(struct trace *trace, const struct devices *devices, tx_sink *sink,
			   void *context)
{
	struct tx_tracker *tracker = scope_new(trace->scope, struct tx_tracker);

	tracker->trace = trace;
	tracker->progress = (struct tx_progress){
		.trace = trace, .devices = devices, .first_xmit = NO_TIME, .first_free = NO_TIME
	};
	tracker->sees_starts = trace_records(trace, EV_START_XMIT);
	tracker->sees_xmits = trace_records(trace, EV_XMIT);
	tracker->live.scope = trace->scope;
	tracker->sink = sink;
	tracker->context = context;
	return tracker;
}

static bool is_blind(const struct tx_tracker *tracker)
{
	return tracker->blind.cpus && !tracker->keeps_while_blind;
}

static void deliver(void *context, const struct tx_packet *packet)
{
	struct tx_tracker *tracker = context;
	struct tx_packet marked = *packet;

	marked.uncovered |= tracker->keeps_while_blind && tx_time(packet) < tracker->blind_until;
	tracker->sink(tracker->context, &marked);
}

static void stop_awaiting(struct tx_tracker *tracker, struct tracked_skb *tracked)
{
	struct tracked_skb *first = map_get(&tracker->early, tracked->packet.address);

	tracked->awaits_xmit = false;
	if (first != tracked) {
		while (first->next_early != tracked)
			first = first->next_early;
		first->next_early = tracked->next_early;
	} else if (tracked->next_early) {
		map_put(tracker->trace->scope, &tracker->early, tracked->packet.address,
			tracked->next_early);
	} else {
		map_remove(&tracker->early, tracked->packet.address);
	}
}

static void pass_on(struct tx_tracker *tracker, size_t most_held_back)
{
	for (struct tracked_skb *tracked; (tracked = tracker->first_ended);) {
		if (tracked->awaits_xmit && tracker->ended_count <= most_held_back)
			return;
		if (tracked->awaits_xmit)
			stop_awaiting(tracker, tracked);
		tracker->first_ended = tracked->next_ended;
		tracker->ended_count--;
		progress_note(&tracker->progress, &tracked->packet);
		deliver(tracker, &tracked->packet);
		pool_give(&tracker->live.pool, tracked);
	}
}

static void end_tracking(struct tx_tracker *tracker, struct tracked_skb *tracked,
			 enum tx_outcome outcome)
{
	tracked_set_outcome(tracked, outcome);
	tracked->next_ended = NULL;
	if (tracker->first_ended)
		tracker->last_ended->next_ended = tracked;
	else
		tracker->first_ended = tracked;
	tracker->last_ended = tracked;
	tracker->ended_count++;
}

static void give_up(struct tx_tracker *tracker, struct tracked_skb *tracked)
{
	for (; tracked; tracked = tracked->upper)
		end_tracking(tracker, tracked, TX_END_NOT_SEEN);
}

static struct tracked_skb *track(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *tracked =
		pool_take(tracker->trace->scope, &tracker->live.pool, sizeof(*tracked));

	*tracked =
		(struct tracked_skb){ .packet = {
					      .address = event->address,
					      .queued = NO_TIME,
					      .started = NO_TIME,
					      .sent = NO_TIME,
					      .ended = NO_TIME,
					      .dev = event->name,
					      .len = event->len,
					      .flow = event->flow,
					      .cpu = event->cpu,
					      .pid = event->pid,
					      .sent_by_task =
						      event->kind == EV_QUEUE && event->pid > 0 &&
						      !(event->flags & (IN_HARDIRQ | IN_SOFTIRQ)),
					      .queue = NO_INDEX,
					      .drop_reason = ABSENT,
				      } };
	tracked->xmit_cpu = event->cpu;
	if (event->flow)
		tracked->packet.segment = trace_segment(tracker->trace, &tracker->segments, event);
	return tracked;
}

/* Whether the event may come from inside the driver's transmit routine for this packet. */
static bool is_inside_xmit(const struct tx_tracker *tracker, const struct tracked_skb *tracked,
			   const struct event *event)
{
	return tracked->xmit_cpu == event->cpu && tracked->packet.sent == NO_TIME &&
	       (!tracker->sees_starts || tracked->packet.started != NO_TIME);
}

static bool is_passed_down(const struct tx_tracker *tracker, const struct tracked_skb *tracked,
			   const struct event *event)
{
	const struct trace *trace = tracker->trace;

	if (!is_inside_xmit(tracker, tracked, event))
		return false;
	if (!trace_may_be_same(trace, tracked->packet.dev, event->name))
		return true;
	/* A macvlan may have its lower device's name, in another namespace. */
	return (trace_is_ambiguous(trace, tracked->packet.dev) ||
		trace_is_ambiguous(trace, event->name)) &&
	       tracker->sees_starts && tracker->sees_xmits;
}

/* One event that tells which device of a name it is settles that for the whole packet. */
static struct tracked_skb *with_device_of(const struct tx_tracker *tracker,
					  struct tracked_skb *tracked, const struct event *event)
{
	if (trace_is_ambiguous(tracker->trace, tracked->packet.dev)) {
		if (tracked->upper && tracked->upper->packet.lower_dev == tracked->packet.dev)
			tracked->upper->packet.lower_dev = event->name;
		tracked->packet.dev = event->name;
	}
	return tracked;
}

/* Without net_dev_start_xmit, only the reuse of its address shows that no xmit will come. */
static void settle_unstarted(struct tx_tracker *tracker, uint64_t address)
{
	for (struct tracked_skb *tracked = map_get(&tracker->early, address); tracked;
	     tracked = tracked->next_early)
		if (tracked->packet.started == NO_TIME)
			stop_awaiting(tracker, tracked);
}

static void on_queue(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *before = backlog_find(&tracker->live, event->address);
	struct tracked_skb *tracked = track(tracker, event);

	tracked->packet.queued = event->time;
	if (is_blind(tracker)) {
		tracked->packet.uncovered = true;
		give_up(tracker, tracked);
		return;
	}
	settle_unstarted(tracker, event->address);
	if (before && before->depth < MAX_STACKED &&
	    (before->packet.looped_back
		     ? before->has_arrived &&
			       arrival_continues(tracker->trace, before->arrival, event)
		     : is_passed_down(tracker, before, event))) {
		tracked->upper = before;
		tracked->depth = before->depth + 1;
		if (!before->packet.looped_back)
			before->packet.lower_dev = event->name;
	} else {
		give_up(tracker, before);
	}
	map_put(tracker->trace->scope, &tracker->live.by_address, event->address, tracked);
}

/* The packet that a start or xmit event is about; a new one if it was never seen queued. */
static struct tracked_skb *skb_being_sent(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *lowest = backlog_find(&tracker->live, event->address);

	for (struct tracked_skb *tracked = lowest; tracked; tracked = tracked->upper)
		if (trace_may_be_same(tracker->trace, tracked->packet.dev, event->name) &&
		    tracked->packet.sent == NO_TIME &&
		    (event->kind == EV_XMIT || tracked->packet.started == NO_TIME))
			return with_device_of(tracker, tracked, event);
	give_up(tracker, lowest);

	struct tracked_skb *tracked = track(tracker, event);

	map_put(tracker->trace->scope, &tracker->live.by_address, event->address, tracked);
	return tracked;
}

static void note_handed(struct tx_tracker *tracker, const struct tracked_skb *tracked,
			uint64_t time)
{
	struct device_progress *device = progress_of(&tracker->progress, tracked->packet.dev);

	tracker->progress.first_xmit = min_u64(tracker->progress.first_xmit, time);

	device->newest_sent = known_max(device->newest_sent, tracked->packet.queued);
}

static void on_start(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *tracked = skb_being_sent(tracker, event);

	tracked->packet.started = event->time;
	tracked->packet.queue = event->queue < MAX_QUEUES ? event->queue : NO_INDEX;
	tracked->packet.offload = event->offload;
	tracked->xmit_cpu = event->cpu;
	note_handed(tracker, tracked, event->time);
}

static struct tracked_skb *freed_early(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *tracked = map_get(&tracker->early, event->address);

	for (; tracked; tracked = tracked->next_early)
		if (trace_may_be_same(tracker->trace, tracked->packet.dev, event->name) &&
		    (tracked->packet.started != NO_TIME
			     ? tracked->xmit_cpu == event->cpu
			     : differs_by_tags(tracked->packet.len, event->len)))
			break;
	return tracked;
}

static void on_xmit(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *tracked = freed_early(tracker, event);
	bool dropped = event->rc < 0 || event->rc == RC_DROPPED;

	if (tracked) {
		stop_awaiting(tracker, tracked);
		if (dropped || tracked->packet.started == NO_TIME)
			tracked->packet.outcome = dropped ? TX_DROPPED : TX_FREED;
	} else {
		tracked = skb_being_sent(tracker, event);
		if (event->rc >= RC_FIRST_REFUSAL) {
			tracked->packet.requeues++;
			if (tracked->packet.queued != NO_TIME) {
				tracked->packet.started = NO_TIME;
			} else if (tracked == backlog_find(&tracker->live, event->address)) {
				/* A refused segment has no other time to be known by. */
				map_remove(&tracker->live.by_address, event->address);
				pool_give(&tracker->live.pool, tracked);
			}
			return;
		}
		tracked->refused_by_rc = dropped;
	}
	tracked->packet.sent = event->time;
	note_handed(tracker, tracked, event->time);
}

static enum tx_outcome outcome_of_free(struct tx_tracker *tracker, struct tracked_skb *tracked,
				       const struct event *event)
{
	bool is_kfree = event->kind == EV_KFREE;
	/* Drivers also use kfree_skb for good completions, but then they give no reason. */
	bool has_reason = is_kfree && reason_is_specific(&tracker->trace->reasons, event->reason);

	if (tx_handed_at(&tracked->packet) != NO_TIME || tracked->packet.looped_back ||
	    !(tracker->sees_starts || tracker->sees_xmits)) {
		tracked->awaits_xmit = tracker->sees_xmits && tracked->packet.sent == NO_TIME;
		return has_reason && !tracked->packet.looped_back ? TX_DROPPED : TX_FREED;
	}
	tracked->awaits_xmit = !tracker->sees_starts && !has_reason;
	return is_kfree ? TX_DROPPED : TX_SEGMENTED;
}

/* Once it has been received again, it may have been freed unseen as any received packet. */
static bool ends_with(const struct tx_tracker *tracker, const struct tracked_skb *tracked,
		      const struct event *event)
{
	return !tracked->has_arrived || (tracked->was_read && event->kind != EV_KFREE) ||
	       arrival_ends_with(tracker->trace, tracked->arrival, event);
}

static void on_free(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *tracked = backlog_find(&tracker->live, event->address);

	tracker->progress.first_free = min_u64(tracker->progress.first_free, event->time);
	if (tracked)
		map_remove(&tracker->live.by_address, event->address);
	if (tracked && !ends_with(tracker, tracked, event)) {
		give_up(tracker, tracked);
		return;
	}
	for (; tracked; tracked = tracked->upper) {
		struct tx_packet *packet = &tracked->packet;

		packet->ended = event->time;
		packet->free_was_deferred =
			!packet->looped_back && progress_is_deferred(&tracker->progress, event);
		packet->outlived_timeout =
			tx_handed_at(packet) <
			progress_of(&tracker->progress, packet->dev)->last_timeout;
		if (event->kind == EV_KFREE) {
			packet->drop_reason = event->reason;
			packet->drop_location = event->location;
		}
		end_tracking(tracker, tracked, outcome_of_free(tracker, tracked, event));
		if (tracked->awaits_xmit) {
			tracked->next_early = map_get(&tracker->early, event->address);
			map_put(tracker->trace->scope, &tracker->early, event->address, tracked);
		}
	}
}

static bool is_the_same_packet(struct tx_tracker *tracker, const struct tracked_skb *tracked,
			       const struct event *event)
{
	if (tracked->has_arrived)
		return event->kind == EV_COPY
			       ? ends_with(tracker, tracked, event)
			       : arrival_continues(tracker->trace, tracked->arrival, event);
	if (event->kind == EV_COPY)
		return tracked->packet.looped_back || !trace_records(tracker->trace, EV_RECEIVE);
	if (tracked->packet.looped_back)
		return event->kind == EV_RECEIVE;
	if (event->kind == EV_NETIF_RX)
		return is_inside_xmit(tracker, tracked, event);
	/* veth with NAPI, or netif_rx not recorded. A missed free would look the same. */
	return tx_handed_at(&tracked->packet) != NO_TIME &&
	       differs_by_tags(tracked->packet.len, event->len + ETHERNET_HEADER_LENGTH) &&
	       trace_sees_all(tracker->trace, FREE_KINDS, NULL);
}

static void on_receive_side(struct tx_tracker *tracker, const struct event *event)
{
	struct tracked_skb *tracked = backlog_find(&tracker->live, event->address);

	if (!tracked)
		return;
	if (!is_the_same_packet(tracker, tracked, event)) {
		map_remove(&tracker->live.by_address, event->address);
		give_up(tracker, tracked);
		return;
	}
	tracked->packet.looped_back = true;
	tracked->was_read = event->kind == EV_COPY;
	if (event->kind != EV_COPY) {
		tracked->has_arrived = event->kind == EV_RECEIVE;
		tracked->arrival = arrival_of(event);
	}
}

static void end_all(struct tx_tracker *tracker, bool at_hole)
{
	pass_on(tracker, 0);
	backlog_end(&tracker->live, &tracker->progress, at_hole, deliver, tracker);
}

void tx_feed(struct tx_tracker *tracker, const struct event *event)
{
	switch (event->kind) {
	case EV_QUEUE:
		on_queue(tracker, event);
		break;
	case EV_START_XMIT:
		if (!is_blind(tracker))
			on_start(tracker, event);
		break;
	case EV_XMIT:
		if (!is_blind(tracker))
			on_xmit(tracker, event);
		break;
	case EV_CONSUME:
	case EV_KFREE:
		on_free(tracker, event);
		break;
	case EV_RECEIVE:
	case EV_NETIF_RX:
	case EV_COPY:
		on_receive_side(tracker, event);
		break;
	case EV_TIMEOUT:
		progress_of(&tracker->progress, event->name)->last_timeout = event->time;
		return;
	case EV_GAP_BEGIN:
	case EV_GAP_END:
		if (blindness_update(&tracker->blind, tracker->trace, event) && is_blind(tracker))
			end_all(tracker, true);
		if (!tracker->trace->loose)
			tracker->blind_until = tracker->blind.cpus ? NO_TIME : event->time;
		return;
	default:
		return;
	}
	if (tracker->first_ended)
		pass_on(tracker, MAX_HELD_BACK);
}

void tx_keep_while_blind(struct tx_tracker *tracker)
{
	tracker->keeps_while_blind = true;
}

void tx_finish(struct tx_tracker *tracker)
{
	if (tracker->trace->target->cancelled)
		return;
	end_all(tracker, false);
	/* A later pass of the same command may need as much again. */
	backlog_clear(&tracker->live);
}

const struct tx_packet *tx_find(struct tx_tracker *tracker, const struct event *event)
{
	const struct tracked_skb *tracked = backlog_find(&tracker->live, event->address);

	return tracked && ends_with(tracker, tracked, event) ? &tracked->packet : NULL;
}

static void feed(void *tracker, const struct event *event)
{
	tx_feed(tracker, event);
}

void tx_each(struct trace *trace, const struct devices *devices, tx_sink *sink, void *context)
{
	struct tx_tracker *tracker = tx_open(trace, devices, sink, context);

	pass_run(trace, TX_KINDS, feed, tracker);
	tx_finish(tracker);
}
