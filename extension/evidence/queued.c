// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/queued.h"

#include "analysis/tx_summary.h"

static const struct waiting *waiting_of(struct evidence *evidence,
					const struct device_evidence *device)
{
	struct device_evidence *own = evidence_of(evidence, device->state);
	struct traced_skbs traced = { .trace = evidence->activity ? evidence->activity->trace
								  : NULL };

	if (own->waiting)
		return own->waiting;
	vec_each(channel, &device->channels)
		if (channel->activity)
			vec_each(packet, &channel->activity->in_flight)
				traced_skbs_add(&traced, packet);
	own->waiting =
		waiting_on_device((struct snapshot *)evidence->snapshot, device->state, traced);
	return own->waiting;
}

static const struct waiting_packet *first_in_ring(const struct waiting *waiting,
						  const struct channel *channel)
{
	vec_each(place, &waiting->places)
		if ((*place)->where == IN_RING && (*place)->queue == channel->queue->index &&
		    !(*place)->unreadable)
			return &waiting->packets.items[(*place)->first];
	return NULL;
}

static uint64_t oldest_in_qdisc(const struct waiting *waiting, const struct channel *channel)
{
	uint64_t oldest = NO_TIME;

	vec_each(place, &waiting->places)
		for (size_t i = 0;
		     (*place)->address == channel->queue->qdisc.address && i < (*place)->count;
		     i++) {
			const struct waiting_packet *packet =
				&waiting->packets.items[(*place)->first + i];

			if (stream_of(waiting, packet)->queue == channel->queue->index)
				oldest = known_max(oldest, packet->age);
		}
	return oldest;
}

/* fq holds a TCP packet only until the time that is stamped on it, unless it has a backlog. */
static bool may_delay(const struct qdisc *qdisc)
{
	return !known_zero(qdisc->packets) ||
	       !(qdisc_conserves_work(qdisc) || text_in_list(qdisc->kind, "fq noqueue noop"));
}

/* TCP's stamp also counts any wait in a qdisc on the way: this queue's, or that of a device above.
 */
static bool may_have_waited_before(const struct evidence *evidence, const struct channel *channel)
{
	vec_each(other, &evidence->snapshot->devices->all)
		if (!other->bus_address)
			vec_each(queue, &other->queues)
				if (may_delay(&queue->qdisc))
					return true;
	return may_delay(&channel->queue->qdisc);
}

/* Some devices report, and some drivers clean, a finished packet only when others follow it. */
static bool may_be_finished(const struct evidence *evidence, const struct net_device *device,
			    const struct channel *channel, uint64_t age)
{
	unsigned traits = device->hardware.traits;

	if (channel->ring->unreported)
		return true;
	if (known_zero(channel->ring->done) || !(traits & (LAZY_TX_CLEAN | CLEANS_ON_SEND)))
		return false;
	return !(traits & CLEANS_ON_SEND) || !is_longish(evidence, elapsed(channel->idle_for, age));
}

struct queued_ages queued_ages(struct evidence *evidence, const struct device_evidence *device,
			       const struct channel *channel)
{
	const struct waiting *waiting = waiting_of(evidence, device);
	const struct waiting_packet *first = first_in_ring(waiting, channel);
	const struct qdisc *qdisc = &channel->queue->qdisc;
	struct queued_ages ages = { .in_ring = NO_TIME, .in_qdisc = NO_TIME };

	if (qdisc_conserves_work(qdisc) || same_text(qdisc->kind, "fq"))
		ages.in_qdisc = age_before_panic(evidence, oldest_in_qdisc(waiting, channel));
	if (!first || !channel->ring || channel->ring->oldest_age != NO_TIME)
		return ages;

	uint64_t age = age_before_panic(evidence, first->age);

	if (is_long(evidence, age) && !may_be_finished(evidence, device->state, channel, age)) {
		ages.in_ring = age;
		ages.ring_is_proof = !may_have_waited_before(evidence, channel);
	}
	return ages;
}

static const char *say_dumped(struct evidence *evidence, const struct waiting *waiting,
			      const struct waiting_packet *packet, struct stall *stall)
{
	const struct stream_key *stream = stream_of(waiting, packet);
	struct target *target = evidence->snapshot->target;
	struct scope *scope = evidence->scope;
	struct lines parts = { 0 };
	struct skb skb;

	skb_read(target, packet->skb, &skb);

	struct skb_offloads offloads = skb_offloads(target, &skb);

	stall->first_has_gso = offloads.gso_size.value;
	lines_add(scope, &parts, "skb 0x%" PRIx64 ", len %u, gso_size %s", packet->skb, packet->len,
		  say_number(offloads.gso_size).text);
	if (same_text(offloads.checksum, "PARTIAL"))
		lines_add(scope, &parts, "checksum offloaded");
	if (offloads.vlan_tci.known)
		lines_add(scope, &parts, "vlan %" PRIu64, offloads.vlan_tci.value & VLAN_ID_MASK);
	lines_add(scope, &parts, "%s", say_stream(stream).text);
	if (stream->owner)
		lines_add(scope, &parts, "sent by %s", say_owner(stream->owner).text);
	return lines_join(scope, &parts, parts.count);
}

static void describe_traced(struct evidence *evidence, struct facts *facts,
			    const struct outstanding *packets, const struct stream_key *stream)
{
	struct trace *trace = evidence->activity->trace;
	const char *whose = tx_say_whose(trace, &packets->first, stream);
	const char *difference = tx_difference(evidence->scope, &packets->before, &packets->first);

	facts_add(evidence->scope, facts, FROM_TRACE, "first stuck packet: %s%s%s",
		  tx_describe(trace, &packets->first), whose ? ", " : "", whose ? whose : "");
	if (difference)
		facts_add(evidence->scope, facts, FROM_TRACE, "%s", difference);
}

void describe_first_packet(struct evidence *evidence, const struct device_evidence *device,
			   struct stall *stall, const struct outstanding *packets)
{
	bool is_there = stall->episode.ending == ONGOING && stall->channel->waiting &&
			stall->reset_at == NO_TIME;
	const struct waiting *waiting = is_there ? waiting_of(evidence, device) : NULL;
	const struct waiting_packet *first =
		is_there ? first_in_ring(waiting, stall->channel) : NULL;
	bool is_traced = first && packets && packets->first.address == first->skb;

	if (packets)
		describe_traced(evidence, &stall->episode.facts, packets,
				is_traced ? stream_of(waiting, first) : NULL);
	if (first && !is_traced)
		facts_add(evidence->scope, &stall->episode.facts, FROM_RING, "first %s: %s",
			  packets ? "in the ring" : "stuck packet",
			  say_dumped(evidence, waiting, first, stall));
}
