// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/queued.h"

#include "analysis/activity.h"
#include "analysis/waiting.h"

static const struct waiting *read_skbs(const struct host *host, struct snapshot *snapshot,
				       const struct host_device *device)
{
	struct traced_skbs traced = { .trace = host->activity ? host->activity->trace : NULL };

	vec_each(channel, &device->channels)
		if (channel->activity)
			vec_each(packet, &channel->activity->in_flight)
				traced_skbs_add(&traced, packet);
	return waiting_on_device(snapshot, device->state, traced);
}

static const struct place *ring_of(const struct waiting *waiting, const struct channel *channel)
{
	vec_each(place, &waiting->places)
		if ((*place)->where == IN_RING && (*place)->queue == channel->queue->index &&
		    !(*place)->unreadable)
			return *place;
	return NULL;
}

/* A ring is sent in order, so undated packets have waited as long as the first dated one behind. */
static uint64_t first_age(const struct waiting *waiting, const struct place *ring)
{
	uint64_t age = NO_TIME;

	for (size_t i = 0; i < ring->count && age == NO_TIME; i++)
		age = waiting->packets.items[ring->first + i].age;
	return age;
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

/* TCP's time stamp also counts any wait in this queue's qdisc, or in that of a device above. */
static bool may_have_waited_before(const struct host *host, const struct channel *channel)
{
	vec_each(other, &host->state->devices->all)
		if (!other->bus_address)
			vec_each(queue, &other->queues)
				if (may_delay(&queue->qdisc))
					return true;
	return may_delay(&channel->queue->qdisc);
}

/* Some devices report, and some drivers clean, a finished packet only when others follow it. */
static bool may_be_finished(const struct host *host, const struct net_device *device,
			    const struct channel *channel, struct age age)
{
	unsigned traits = device->hardware.traits;

	if (channel->ring->unreported)
		return true;
	if (known_zero(channel->ring->done) || !(traits & (LAZY_TX_CLEAN | CLEANS_ON_SEND)))
		return false;
	return !(traits & CLEANS_ON_SEND) || channel->idle_for.max > age.min ||
	       age.min - channel->idle_for.max < long_wait(&host->thresholds);
}

static void describe_first(const struct waiting *waiting, const struct waiting_packet *packet,
			   struct queued_skbs *skbs)
{
	const struct stream_key *stream = stream_of(waiting, packet);
	struct target *target = waiting->snapshot->target;
	struct scope *scope = target->scope;
	struct lines parts = { 0 };
	struct skb skb;

	skb_read(target, packet->skb, &skb);

	struct skb_offloads offloads = skb_offloads(target, &skb);

	lines_add(scope, &parts, "skb 0x%" PRIx64 ", len %u, gso_size %s", packet->skb, packet->len,
		  format_number(offloads.gso_size).text);
	if (same_text(offloads.checksum, "PARTIAL"))
		lines_add(scope, &parts, "checksum offloaded");
	if (offloads.vlan_tci.known)
		lines_add(scope, &parts, "vlan %" PRIu64, offloads.vlan_tci.value & VLAN_ID_MASK);
	lines_add(scope, &parts, "%s", format_stream(stream).text);
	if (stream->owner)
		lines_add(scope, &parts, "sent by %s", format_owner(stream->owner).text);
	skbs->first = packet->skb;
	skbs->first_stream = stream;
	skbs->first_text = lines_join(scope, &parts, parts.count);
	skbs->first_has_gso = offloads.gso_size.value;
}

static void read_channel(const struct host *host, const struct waiting *waiting,
			 const struct net_device *device, struct channel *channel)
{
	const struct place *ring = ring_of(waiting, channel);
	const struct dump *dump = &host->state->dump;
	const struct qdisc *qdisc = &channel->queue->qdisc;

	if (qdisc_conserves_work(qdisc) || same_text(qdisc->kind, "fq"))
		channel->skbs.in_qdisc = tick_age(dump, oldest_in_qdisc(waiting, channel), NULL);
	if (!ring)
		return;
	describe_first(waiting, &waiting->packets.items[ring->first], &channel->skbs);

	struct age age = tick_age(dump, first_age(waiting, ring), NULL);

	if (channel->ring && channel->ring->oldest_age == NO_TIME && surely(is_stall(host, age)) &&
	    !may_be_finished(host, device, channel, age)) {
		channel->skbs.in_ring = age;
		channel->skbs.only_in_ring = !may_have_waited_before(host, channel);
	}
}

void queued_collect(const struct host *host, struct snapshot *snapshot, struct host_device *device)
{
	const struct net_device *state = device->state;
	const struct waiting *waiting = NULL;

	vec_each(channel, &device->channels) {
		/*
		 * Taking the dump can make a device hand everything back, and a ring that only the
		 * next send cleans then looks idle. It was not, if an skb outlasted later sends.
		 */
		bool may_hide_work = (state->hardware.traits & LAZY_TX_CLEAN) && channel->ring &&
				     channel->ring->outstanding.value > 1 &&
				     device_should_work(state);

		if (!channel->has_work && !may_hide_work)
			continue;
		if (!waiting)
			waiting = read_skbs(host, snapshot, device);
		read_channel(host, waiting, state, channel);
		if (!channel->has_work && channel->skbs.only_in_ring) {
			channel->in_flight = yes("an skb has outlasted later sends");
			channel->has_work = true;
		}
	}
}
