// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/coverage.h"
#include "evidence/parts.h"

static enum overload overload_of(struct trace *trace, const struct drop_key *key)
{
	static const char *const reasons[] = {
		[QDISC_FULL] = "QDISC_DROP QDISC_OVERLIMIT FQ_BAND_LIMIT FQ_FLOW_LIMIT",
		[BACKLOG_FULL] = "CPU_BACKLOG",
		[RING_FULL] = "FULL_RING",
		[NO_MEMORY] = "NOMEM PROTO_MEM",
	};
	const char *place = target_symbolize(trace->target, key->location)->name;

	if (reason_is_specific(&trace->reasons, key->reason)) {
		for (enum overload kind = QDISC_FULL; kind <= NO_MEMORY; kind++)
			if (text_in_list(reason_name(&trace->reasons, key->reason), reasons[kind]))
				return kind;
		return NO_OVERLOAD;
	}
	if (text_in_list(place, "enqueue_to_backlog"))
		return BACKLOG_FULL;
	return key->direction == DIRECTION_TX &&
			       text_in_list(place, "__dev_queue_xmit dev_queue_xmit __dev_xmit_skb "
						   "kfree_skb_list")
		       ? QDISC_FULL
		       : NO_OVERLOAD;
}

/* A burst is set against at least one stall time's packets, so a blip does not count. */
static struct maybe packets_around(const struct evidence *evidence, const struct drop_key *key,
				   const struct drop_streak *burst, enum overload overload)
{
	struct activity *activity = evidence->activity;
	const struct coverage *coverage = &evidence->coverage;
	const struct device_activity *device = activity_of_name(activity, key->dev);
	uint64_t total = key->direction == DIRECTION_TX	  ? device->queued
			 : key->direction == DIRECTION_RX ? device->received
							  : activity->received;
	uint64_t stalls =
		elapsed(coverage->first_event, coverage->last_event) / evidence->thresholds.stall;
	uint64_t packets =
		max_u64(burst->packets_after - burst->packets_before, total / max_u64(stalls, 1));

	/* The device that dropped them was not recorded, or no packet was. */
	if (overload == QDISC_FULL && key->direction != DIRECTION_TX)
		return UNKNOWN;
	return known(max_u64(packets + (key->dev ? 0 : burst->drops.count), burst->drops.count));
}

static void add_bursts(struct evidence *evidence, const struct drop_activity *drops)
{
	struct activity *activity = evidence->activity;
	struct trace *trace = activity->trace;
	const struct drop_key *key = drops->key;
	const struct device_activity *device = key->dev ? activity_of_name(activity, key->dev)
					       : drops->several_polled ? NULL
								       : drops->polled;

	vec_each(streak, &drops->bursts) {
		if (streak->drops.count < FEWEST_DROPS)
			continue;

		struct drop_burst *burst = scope_new(evidence->scope, struct drop_burst);

		*burst = (struct drop_burst){
			.overload = overload_of(trace, key),
			.reason = reason_name(&trace->reasons, key->reason),
			.place = target_symbolize(trace->target, key->location)->text,
			.drops = streak->drops.count,
		};
		burst->packets = packets_around(evidence, key, streak, burst->overload);
		*vec_push(evidence->scope, &evidence->subjects) =
			(struct subject){ ON_DROPS, device ? device->device : NULL,
					  .episode = traced_episode(evidence, streak->drops),
					  .drops = burst };
	}
}

void drops_collect_bursts(struct evidence *evidence)
{
	vec_each(drops, &evidence->activity->drops)
		if (drops_is_real(evidence->activity->drop_totals, (*drops)->key))
			add_bursts(evidence, *drops);
}

static void take_reads(const struct activity *activity, const struct process *process,
		       struct socket_evidence *socket)
{
	vec_each(task, &process->threads) {
		const struct reader_activity *traced =
			map_get(&activity->readers, (uint32_t)task->pid);

		if (!traced)
			continue;
		socket->last_read = known_max(socket->last_read, traced->last_read);
		socket->longest_pause = max_u64(socket->longest_pause, traced->longest_pause);
	}
}

void sockets_collect(struct evidence *evidence)
{
	const struct activity *activity = evidence->activity;
	bool sees_reads = sees(evidence, KIND(EV_COPY) | KIND(EV_CONSUME), NULL) &&
			  !activity->frees_are_deferred && evidence->coverage.current;

	vec_each(state, &evidence->snapshot->sockets) {
		struct socket_evidence *socket = scope_new(evidence->scope, struct socket_evidence);

		*socket = (struct socket_evidence){ state, NO_TIME, 0, NO_TIME };
		vec_each(holder, &state->holders)
			if (activity)
				take_reads(activity, holder->process, socket);
		if (sees_reads)
			socket->unread_for = silent_for(evidence, socket->last_read);
		*vec_push(evidence->scope, &evidence->subjects) =
			(struct subject){ ON_SOCKET, evidence_of(evidence, state->device),
					  .socket = socket };
	}
}
