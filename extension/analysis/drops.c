// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/drops.h"

#include "events/cursor.h"

#define MAX_KINDS_NAMED 3

struct drops *drops_open(struct trace *trace, struct filter *filter, struct tx_tracker *tx)
{
	struct drops *drops = scope_new(trace->scope, struct drops);

	drops->trace = trace;
	drops->filter = filter;
	drops->tx = tx;
	drops->rx = rx_ends_open(trace, false);
	return drops;
}

static const struct drop_key *count_drop(struct drops *drops, const struct event *event)
{
	struct trace *trace = drops->trace;
	const struct rx_open *received = rx_ends_find(drops->rx, event);
	const struct tx_packet *sent = tx_find(drops->tx, event);
	struct drop_key key = { .location = event->location, .reason = event->reason };
	struct filter *filter = drops->filter;
	int32_t queue = NO_INDEX;
	uint32_t flow = 0;

	if (received) {
		key.direction = DIRECTION_RX;
		key.dev = received->arrival.dev;
		flow = received->arrival.flow;
	} else if (sent) {
		key.direction = sent->looped_back ? DIRECTION_RX : DIRECTION_TX;
		key.dev = sent->dev;
		key.reached_driver = !sent->looped_back && tx_handed_at(sent) != NO_TIME &&
				     !reason_is_specific(&trace->reasons, event->reason);
		flow = sent->flow;
		queue = sent->queue;
	}
	if (key.reached_driver)
		map_mark(trace->scope, &drops->completion_places, key.location);
	if (!filter_time(filter, event->time) || !filter_cpu(filter, event->cpu) ||
	    !filter_number(filter->pid, event->pid))
		return NULL;

	bool open_device = !key.dev && filter_has_devices(filter);
	bool open_queue = filter->queue.known && queue < 0 && key.direction != DIRECTION_RX;
	bool open_flow = filter_cannot_try(filter, trace_flow(trace, flow));

	if (!(open_device || filter_device(filter, trace, key.dev)) ||
	    !(open_queue || filter_number(filter->queue, queue)) ||
	    !(open_flow || filter_flow(filter, trace_flow(trace, flow))))
		return NULL;
	key.unmatched = open_device || open_queue || open_flow;

	uint32_t id = intern(trace->scope, &drops->keys, &key, sizeof(key));

	if (id > drops->groups.count)
		*vec_push(trace->scope, &drops->groups) =
			(struct drop_group){ .key = key, .first = event->time };

	struct drop_group *group = &drops->groups.items[id - 1];

	group->count++;
	group->last = event->time;
	if (drops->timeline && !group->in_slice)
		group->in_slice = scope_array(trace->scope, drops->timeline->slices, bool);
	if (drops->timeline)
		group->in_slice[timeline_slice(drops->timeline, event->time)] = true;
	return key.reached_driver || key.unmatched ? NULL : intern_bytes(&drops->keys, id);
}

const struct drop_key *drops_feed(struct drops *drops, const struct event *event)
{
	const struct drop_key *key = event->kind == EV_KFREE ? count_drop(drops, event) : NULL;

	rx_ends_feed(drops->rx, event);
	tx_feed(drops->tx, event);
	return key;
}

/* GRO chains packets under one skb, and older kernels kfree_skb() them however that one ends. */
static bool is_part_of_another(const struct drops *drops, const struct drop_key *key)
{
	return !reason_is_specific(&drops->trace->reasons, key->reason) &&
	       same_text(target_symbolize(drops->trace->target, key->location)->name,
			 "skb_release_data");
}

bool drops_is_real(const struct drops *drops, const struct drop_key *key)
{
	if (is_part_of_another(drops, key))
		return false;
	/* Where a driver frees what it sent, it also frees packets whose sending was not seen. */
	return !key->reached_driver && (key->direction == DIRECTION_RX ||
					!map_get(&drops->completion_places, key->location) ||
					reason_is_specific(&drops->trace->reasons, key->reason));
}

static int largest_first(const void *a, const void *b)
{
	const struct drop_group *first = a, *second = b;
	int order = compare_u64(second->count, first->count);

	return order ? order : compare_u64(first->first, second->first);
}

void drops_finish(struct drops *drops)
{
	size_t kept = 0;

	rx_ends_forget_open(drops->rx);
	tx_finish(drops->tx);
	vec_each(group, &drops->groups) {
		if (group->key.unmatched) {
			if (!drops_is_real(drops, &group->key))
				continue;
			drops->unmatched += group->count;
			*vec_push(drops->trace->scope, &drops->unmatched_groups) = *group;
		} else if (drops_is_real(drops, &group->key)) {
			drops->total += group->count;
			drops->groups.items[kept++] = *group;
		} else if (is_part_of_another(drops, &group->key)) {
			drops->parts += group->count;
		} else if (group->key.reached_driver) {
			drops->completions += group->count;
		} else {
			drops->likely_completions += group->count;
		}
	}
	drops->groups.count = kept;
	vec_sort(&drops->groups, largest_first);
	vec_sort(&drops->unmatched_groups, largest_first);
}

void drops_warn_of_unmatched(const struct drops *drops)
{
	struct trace *trace = drops->trace;
	const struct filter *filter = drops->filter;
	struct lines kinds = { 0 };

	vec_each(group, &drops->unmatched_groups) {
		const char *reason = reason_name(&trace->reasons, group->key.reason);

		lines_add(trace->scope, &kinds, "%" PRIu64 " %s%sat %s", group->count,
			  reason ? reason : "", reason ? " " : "",
			  target_symbolize(trace->target, group->key.location)->text);
	}
	if (drops->unmatched)
		warn(trace->target->warnings,
		     "%" PRIu64
		     " drop%s could not be matched to a %s, and may be what you look for: %s",
		     drops->unmatched, plural(drops->unmatched),
		     filter_has_addresses(filter) ? "flow"
		     : filter->queue.known	  ? "queue"
						  : "device",
		     lines_join(trace->scope, &kinds, MAX_KINDS_NAMED));
}

static void ignore_packet(void *context, const struct tx_packet *packet)
{
	(void)context;
	(void)packet;
}

static void feed(void *drops, const struct event *event)
{
	drops_feed(drops, event);
}

struct drops *drops_collect(struct trace *trace, const struct devices *devices,
			    struct filter *filter, const struct timeline *timeline)
{
	struct drops *drops =
		drops_open(trace, filter, tx_open(trace, devices, ignore_packet, NULL));

	drops->timeline = timeline;
	pass_run(trace, TX_KINDS | RX_END_KINDS, feed, drops);
	drops_finish(drops);
	return drops;
}
