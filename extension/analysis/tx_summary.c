// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/tx_summary.h"

static void add_stuck(struct tx_summary *summary, const struct tx_packet *packet)
{
	struct scope *scope = summary->trace->scope;
	uint64_t key = queue_key(packet->dev, packet->queue);
	struct stuck_queue *stuck = map_get(&summary->stuck_by_key, key);

	if (!stuck) {
		stuck = scope_new(scope, struct stuck_queue);
		stuck->dev = packet->dev;
		stuck->queue = packet->queue;
		map_put(scope, &summary->stuck_by_key, key, stuck);
		*vec_push(scope, &summary->stuck) = stuck;
	}

	struct stuck_group *group = packet->outcome == TX_IN_QDISC ? &stuck->in_qdisc
				    : packet->lower_dev		   ? &stuck->passed_down
								   : &stuck->in_driver;
	uint64_t age = tx_age(summary->trace, packet);

	if (!group->count || age > tx_age(summary->trace, &group->first))
		group->first = *packet;
	group->newest_age = group->count ? min_u64(group->newest_age, age) : age;
	group->count++;
	group->bytes += packet->len;
}

void tx_summary_add(struct tx_summary *summary, const struct tx_packet *packet)
{
	if (packet->queued == NO_TIME) {
		summary->unqueued++;
	} else {
		summary->queued++;
		summary->outcomes[packet->outcome]++;
		summary->uncovered += packet->uncovered;
	}
	if (tx_is_unfinished(packet))
		add_stuck(summary, packet);
}

const char *tx_describe(const struct trace *trace, const struct tx_packet *packet)
{
	const struct offload *offload = &packet->offload;
	struct scope *scope = trace->scope;
	struct lines parts = { 0 };

	lines_add(scope, &parts, "skb 0x%" PRIx64 ", len %u", packet->address, packet->len);
	if (packet->started != NO_TIME) {
		lines_add(scope, &parts, "protocol 0x%04x, gso_size %u", offload->protocol,
			  offload->gso_size);
		if (offload->gso_size)
			lines_add(scope, &parts, "gso_segs %u", offload->gso_segs);
		if (offload->ip_summed == CHECKSUM_PARTIAL)
			lines_add(scope, &parts, "checksum offloaded");
		if (offload->vlan_tagged)
			lines_add(scope, &parts, "vlan %u", offload->vlan_tci & VLAN_ID_MASK);
	}
	if (packet->requeues)
		lines_add(scope, &parts, "refused by the driver %u time%s", packet->requeues,
			  plural(packet->requeues));
	if (packet->flow)
		lines_add(scope, &parts, "%s", flow_text(trace_flow(trace, packet->flow)).text);
	return lines_join(scope, &parts, parts.count);
}

const struct owner *tx_owner(struct trace *trace, const struct tx_packet *packet,
			     const struct stream_key *stream)
{
	if (stream && stream->owner)
		return stream->owner;
	if (!packet->sent_by_task)
		return NULL;

	struct owner *owner = scope_new(trace->scope, struct owner);

	*owner = owner_in_trace(trace, packet->pid);
	return owner;
}

const char *tx_say_whose(struct trace *trace, const struct tx_packet *packet,
			 const struct stream_key *stream)
{
	const struct owner *owner = tx_owner(trace, packet, stream);
	struct lines parts = { 0 };

	if (stream && (!packet->flow || stream->inner))
		lines_add(trace->scope, &parts, "%s", format_stream(stream).text);
	if (owner)
		lines_add(trace->scope, &parts, "sent by %s", format_owner(owner).text);
	return parts.count ? lines_join(trace->scope, &parts, parts.count) : NULL;
}
