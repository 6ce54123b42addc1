// SPDX-License-Identifier: GPL-2.0-or-later
/* A busy device stopped receiving. Silence alone could be a quiet peer, so it takes more. */
#include "diagnose/rules.h"

#define FEWEST_PACKETS 50
/* The missed frames must be within this factor of what the earlier rate would have brought. */
#define MISSED_TOLERANCE 4

static const struct virtio_ring *starved_ring(const struct net_device *device)
{
	vec_each(ring, &device->rings)
		if (ring_is_input(device, ring) && ring->offered == ring->reaped)
			return ring;
	return NULL;
}

static bool allocation_failed_near(const struct inquiry *inquiry, uint64_t time)
{
	vec_each(line, &inquiry->snapshot->log)
		if (line->kind == LOG_NO_MEMORY && inquiry->diagnosis->same_clock &&
		    line->time + inquiry->thresholds.stall >= time &&
		    line->time <= time + inquiry->thresholds.stall)
			return true;
	return false;
}

static bool went_silent(const struct inquiry *inquiry, const struct net_device *device,
			const struct device_activity *traced)
{
	return traced && traced->rx_flow.count >= FEWEST_PACKETS && !device->has_xdp &&
	       sees(inquiry, KIND(EV_RECEIVE), device->name) &&
	       is_long(inquiry, silent_for(inquiry, traced->rx_flow.until));
}

/* The counter has no date, so only its size, or polls that go on, can tie it to the silence. */
static bool missed_count_fits(const struct inquiry *inquiry, const struct net_device *device,
			      const struct device_activity *traced)
{
	struct episode flow = traced->rx_flow;
	double expected = (double)flow.count * (double)silent_for(inquiry, flow.until) /
			  (double)max_u64(episode_length(flow), inquiry->thresholds.stall);
	double missed = (double)device->rx_missed.value;

	return missed * MISSED_TOLERANCE >= expected &&
	       (missed <= expected * MISSED_TOLERANCE ||
		(double)traced->polls_since_receive * MISSED_TOLERANCE >= expected);
}

static void check_device(struct inquiry *inquiry, const struct net_device *device)
{
	const struct device_activity *traced = traced_device(inquiry, device);
	const struct virtio_ring *ring = napis_are_idle(device) ? starved_ring(device) : NULL;
	bool silent = went_silent(inquiry, device, traced);
	uint64_t last = silent ? traced->rx_flow.until : NO_TIME;
	bool missed = silent && missed_count_fits(inquiry, device, traced);
	bool no_memory = silent && allocation_failed_near(inquiry, last);

	if (!ring && !missed && !no_memory) {
		if (silent && is_long(inquiry, episode_length(traced->rx_flow)))
			(device->rx_missed.value ? doubt : note)(
				inquiry, device,
				"it was busy, and received nothing after %s; a quiet peer looks "
				"the "
				"same (%" PRIu64 " frames missed since boot)",
				say_time(last).text, device->rx_missed.value);
		return;
	}

	struct finding *finding = report(inquiry, CLASS_RX_STALLED, device, "receive stopped");

	if (silent) {
		finding->since = last;
		finding->duration = silent_for(inquiry, last);
		cite(inquiry, finding, FROM_TRACE, "%" PRIu64 " packets in %s, then none after %s",
		     traced->rx_flow.count, say_duration(episode_length(traced->rx_flow)).text,
		     say_time(last).text);
	}
	if (device->rx_missed.value)
		cite(inquiry, finding, FROM_STATE, "the device has missed %" PRIu64 " frames",
		     device->rx_missed.value);
	if (no_memory)
		cite_log(inquiry, finding, LOGGED(LOG_NO_MEMORY),
			 elapsed(inquiry->thresholds.stall, last));
	finding->next_step =
		"find out why the receive ring is not refilled; check for memory pressure";
	if (ring) {
		cite(inquiry, finding, FROM_STATE, "ring %s has no buffer for the host to fill",
		     ring->name);
		rule_out(inquiry, finding, "a quiet peer, a lost interrupt");
		rate(finding, CONFIDENCE_HIGH, "nothing can be received into an empty ring");
		suggest_check(inquiry, finding, "netdev_times state dev=%s", device->name);
		return;
	}
	finding->ongoing = inquiry->trace_is_current ? known(true) : UNKNOWN;
	leave_open(inquiry, finding, "quiet-peer", "the peer went quiet, and the rest is chance");
	if (traced->polls_since_receive <= 1)
		leave_open(inquiry, finding, class_name(CLASS_IRQ_LOST),
			   "a lost or masked interrupt (irq-lost)");
	rate(finding, CONFIDENCE_MEDIUM,
	     missed ? "the count of missed frames fits the silence, but has no date"
		    : "an allocation failed just then");
	suggest_check(inquiry, finding, "struct net_device.stats %" PRIx64, device->address);
}

void check_rx_stalled(struct inquiry *inquiry)
{
	vec_each(device, &inquiry->snapshot->devices->all)
		if (device_should_work(device) && device->napis.count)
			check_device(inquiry, device);
}
