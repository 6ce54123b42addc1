// SPDX-License-Identifier: GPL-2.0-or-later
/* A device stopped receiving. Silence alone could be a quiet peer, so it takes more. */
#include "diagnose/polling.h"
#include "diagnose/rule.h"
#include "util/paste.h"

#define SUMMARY "receive stopped"
#define NEXT_STEP "find out why the receive ring is not refilled; check for memory pressure"

static struct finding *report_silence(struct context *context, const struct device_evidence *device)
{
	const struct evidence *evidence = context->evidence;
	struct finding *finding = report(context, SUMMARY);

	finding->next_step = NEXT_STEP;
	if (!device->rx_burst)
		return finding;
	finding->episode.began = (struct when){ device->rx_last, evidence->coverage.slack };
	finding->episode.duration = device->rx_silent_for;
	finding->episode.last = evidence->coverage.until;
	finding->episode.sources = SOURCE(FROM_TRACE);
	cite(context, finding, FROM_TRACE, "%" PRIu64 " packets in %s, then none after %s",
	     device->rx_burst, say_duration(device->rx_burst_span).text,
	     say_time(device->rx_last).text);
	return finding;
}

static struct answer on_ring(struct context *context, const struct subject *subject)
{
	const struct net_device *device = subject->device->state;

	if (subject->ring->outstanding.value)
		return not_found("it has buffers");
	if (!device_should_work(device) || !napi_is_idle(subject->device, subject->napi) ||
	    (subject->napi && subject->napi->state->disabled))
		return not_found("it is not in use, or its NAPI is about to refill it");
	if (device->has_xdp)
		return cannot_tell("an AF_XDP socket may be the one to fill a receive ring");

	struct finding *finding = report_silence(context, subject->device);

	cite_ring(context, finding, subject->ring);
	rule_out(context, finding, "a quiet peer, a lost interrupt");
	return found(finding, CONFIDENCE_HIGH,
		     "nothing can be received into a ring with no buffer");
}

static struct answer on_loss(struct context *context, const struct subject *subject)
{
	struct finding *finding = report(context, SUMMARY);

	cite(context, finding, FROM_RECORDER,
	     "the device missed %" PRIu64 " frames from %s to %s, and received none",
	     subject->count, say_time(subject->episode->began.time).text,
	     say_time(subject->episode->last).text);
	rule_out(context, finding, "a quiet peer");
	leave_open(context, finding, "irq-lost",
		   "irq-lost: the ring may be full, and never polled");
	suggest_check(context, finding, "netdev_times events dev=%s since=%s | grep counters",
		      paste_device(context->scope, finding->device->name),
		      say_trace_time(context->evidence, subject->episode->began.time).text);
	finding->next_step = NEXT_STEP;
	return found(finding, CONFIDENCE_HIGH,
		     "frames kept arriving, and the counters date their loss");
}

static bool every_rx_ring_has_room(const struct device_evidence *device)
{
	vec_each(ring, &device->state->hardware.rings)
		if (!ring->tx && ring->queue != NO_INDEX &&
		    !(ring->done.known && ring->done.value < ring->outstanding.value))
			return false;
	return device->has_rx_rings;
}

static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct device_evidence *device = subject->device;
	struct maybe missed = device->state->hardware.rx_missed;

	if (!device_should_work(device->state) || !device->napis.count ||
	    device->state->passes_through)
		return not_found("it is not in use, or has no receive ring");
	if (!device->rx_is_traced)
		return device->has_rx_rings
			       ? not_found("each receive ring is judged on its own")
			       : cannot_tell("needs the receive ring, or a trace of the device");
	if (!device->rx_burst)
		return not_found("it did not fall silent after being busy");
	if (device->failed_refill) {
		struct finding *finding = report_silence(context, device);

		finding->episode.ending =
			context->evidence->coverage.current ? ONGOING : END_UNKNOWN;
		cite(context, finding, FROM_LOG, "%s",
		     say_logged(context->scope, device->failed_refill));
		leave_open(context, finding, "quiet-peer",
			   "the peer went quiet, and the rest is chance");
		suggest_check(context, finding, "log | grep -A30 'page allocation failure'");
		return found(finding, CONFIDENCE_MEDIUM, "the driver's refill failed just then");
	}
	if (missed.value && !every_rx_ring_has_room(device) && !device->counters.count)
		return suspect(context,
			       "it was busy, and received nothing after %s; a quiet peer looks the "
			       "same, and nothing dates its %" PRIu64 " missed frames",
			       say_time(device->rx_last).text, missed.value);
	if (is_long(context->evidence, device->rx_burst_span))
		note(context,
		     "it was busy, and received nothing after %s; a quiet peer looks the same",
		     say_time(device->rx_last).text);
	return not_found("it fell silent, but is not known to have missed a frame");
}

const struct rule rx_stalled_rule = {
	"rx-stalled", NO_ANSWERS,
	.on = { [ON_DEVICE] = on_device, [ON_RX_RING] = on_ring, [ON_RX_LOSS] = on_loss }
};
