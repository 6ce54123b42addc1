// SPDX-License-Identifier: GPL-2.0-or-later
/* A device stopped receiving. Silence alone could be a quiet peer, so it takes more. */
#include "analysis/coverage.h"
#include "diagnose/check.h"
#include "util/paste.h"

THRESHOLD(busy_packets, 50, COUNT,
	  "a device was busy if it received this many packets without a pause");
THRESHOLD(counter_period, 3, SECONDS, "drivers refresh their counters as seldom as this");

#define SUMMARY "receive stopped"
#define NEXT_STEP "find out why the receive ring is not refilled; check for memory pressure"
#define STACK_LINES 60

static bool sees_arrivals(const struct host *host, const struct net_device *device)
{
	/* A poll is known by its NAPI, so it shows what the name on a packet may not. */
	return host->activity && host->coverage.from != NO_TIME &&
	       ((host->activity->polls_tell_work && sees(host, KIND(EV_POLL), device->name)) ||
		(sees_receives(host, device) && !ambiguous_activity(host, device)));
}

/* When a device that had been busy received its last packet, if that was long ago; else NO_TIME. */
static uint64_t silent_since(const struct host *host, const struct host_device *device)
{
	if (!device->activity || !sees_arrivals(host, device->state))
		return NO_TIME;

	uint64_t last =
		max_u64(device->activity->rx_burst.until, device->activity->last_polled_work);

	return device->activity->rx_burst.count >= threshold(host, busy_packets) &&
			       surely(is_stall(host, silent_for(host, last)))
		       ? last
		       : NO_TIME;
}

static struct finding *report_silence(struct context *context, const struct host_device *device)
{
	const struct host *host = context->host;
	struct finding *finding = report(context, SUMMARY);
	uint64_t since = silent_since(host, device);

	finding->next_step = NEXT_STEP;
	if (since == NO_TIME)
		return finding;
	finding->episode =
		episode_of_trace(host, (struct streak){ since, host->coverage.until, 1 });
	cite(context, finding, FROM_TRACE, "%" PRIu64 " packets in %s, then none after %s",
	     device->activity->rx_burst.count,
	     format_duration(streak_length(device->activity->rx_burst)).text,
	     format_time(since).text);
	return finding;
}

static struct answer on_rx_ring(struct context *context, const struct host_device *device,
				const struct ring *ring)
{
	const struct host_napi *napi = context->at.napi;

	if (!known_zero(ring->outstanding))
		return ok("it has buffers, or its driver posts none");
	if (!device_should_work(device->state) || !surely(napi_is_idle(device, napi)) ||
	    (napi && napi->state->disabled))
		return ok("it is not in use, or its NAPI is about to refill it");
	if (device->state->has_xdp)
		return not_checked("an AF_XDP socket may be the one to fill a receive ring");

	struct finding *finding = report_silence(context, device);

	finding->episode.ending = ONGOING;
	cite(context, finding, FROM_RING, "%s", format_ring(context->scope, ring));
	suggest_ring(context, finding, ring);
	rule_out(context, finding, "a quiet peer, a lost interrupt",
		 is_set(ring->outstanding, NULL));
	return fault(finding, CONFIDENCE_HIGH,
		     "nothing can be received into a ring with no buffer");
}

static struct answer on_missed(struct context *context, struct streak steps, uint64_t missed,
			       bool recovered)
{
	const struct host *host = context->host;

	if (steps.count < 2 || !spans_stall(host, steps.from, steps.until + NS_PER_SEC / 10))
		return ok("it missed frames only for a moment");

	struct finding *finding = report(context, SUMMARY);
	bool goes_on = host->coverage.current &&
		       surely_not(exceeds(host, age_of(host, steps.until), counter_period));

	finding->episode = episode_of_events(host, steps, FROM_RECORDER,
					     recovered ? OVER
					     : goes_on ? ONGOING
						       : END_UNKNOWN);
	finding->episode.until = recovered ? steps.until : NO_TIME;
	cite(context, finding, FROM_RECORDER,
	     "the device missed %" PRIu64 " frames from %s to %s, and received none", missed,
	     format_time(steps.from).text, format_time(steps.until).text);
	rule_out(context, finding, "a quiet peer", yes_if(!missed));
	leave_open(context, finding, "irq-lost",
		   "irq-lost: the ring may be full, and never polled");
	suggest(context, finding, "netdev_times events dev=%s since=%s | grep counters",
		paste_device(context->scope, finding->at.device->name),
		format_trace_time(host, steps.from).text);
	finding->next_step = NEXT_STEP;
	return fault(finding, CONFIDENCE_HIGH,
		     "frames kept arriving, and the counters date their loss");
}

/* The spans in which the recorder saw the device miss frames and receive none. */
static void judge_counters(struct context *context, const struct host_device *device)
{
	struct streak steps = { 0 };
	uint64_t missed = 0;

	vec_each(step, &device->counters) {
		if (steps.count &&
		    (step->rx_packets ||
		     (step->rx_missed &&
		      step->time - steps.until > threshold(context->host, counter_period)))) {
			record(context, on_missed(context, steps, missed, step->rx_packets));
			steps.count = missed = 0;
		}
		if (step->rx_missed && !step->rx_packets) {
			streak_add(&steps, step->time);
			missed += step->rx_missed;
		}
	}
	if (steps.count)
		record(context, on_missed(context, steps, missed, false));
}

/* An allocation failure of that time, if the stack that follows it is the device's refill. */
static const struct logged *failed_refill(const struct host *host, const struct net_device *device,
					  uint64_t time)
{
	static const char *const allocators[] = { "napi_alloc_",  "netdev_alloc_", "page_frag_",
						  "page_pool_",	  "alloc_rx",	   "rx_alloc",
						  "alloc_mapped", "fill" };
	uint64_t margin = host->thresholds.stall + host->coverage.clock_error;
	const struct logged *failure = log_first(&host->machine_log, LOGGED(LOG_NO_MEMORY),
						 elapsed(margin, time), time + margin);
	bool allocates = false, in_driver = false;

	for (size_t i = 1;
	     failure && i < STACK_LINES && failure->index + i < host->state->log.count; i++) {
		const char *text = host->state->log.items[failure->index + i].text;

		/* "? name+0x10" is a stale word on the stack. */
		if (!strstr(text, "+0x") || strstr(text, "? "))
			continue;
		for (size_t j = 0; j < COUNT_OF(allocators); j++)
			allocates |= strstr(text, allocators[j]) != NULL;
		in_driver |= device->driver && text_has_word(text, device->driver);
		vec_each(napi, &device->napis)
			in_driver |= napi->poll && strstr(text, napi->poll);
	}
	return allocates && in_driver && host->coverage.offset_known ? failure : NULL;
}

static struct answer on_device(struct context *context, const struct host_device *device)
{
	const struct host *host = context->host;
	const struct net_device *state = device->state;
	uint64_t since = silent_since(host, device);
	bool has_rings = false, all_have_room = true;

	judge_counters(context, device);
	if (!device_should_work(state) || !device->napis.count || state->is_noqueue)
		return ok("it is not in use, or has no receive ring");
	vec_each(ring, &state->hardware.rings) {
		has_rings |= is_rx_ring(state, ring);
		all_have_room &=
			!is_rx_ring(state, ring) ||
			(ring->done.known && ring->outstanding.known && !rx_ring_is_full(ring));
	}
	if (since == NO_TIME)
		return has_rings || sees_arrivals(host, state)
			       ? ok("it is not known to have fallen silent after being busy")
			       : not_checked("needs the receive ring, or a trace of the device");

	const struct logged *failure = failed_refill(host, state, since);

	if (failure) {
		struct finding *finding = report_silence(context, device);

		cite(context, finding, FROM_LOG, "%s", format_logged(context->scope, failure));
		leave_open(context, finding, "quiet-peer",
			   "the peer went quiet, and the rest is chance");
		suggest(context, finding, "log | grep -A30 'page allocation failure'");
		return fault(finding, CONFIDENCE_MEDIUM, "the driver's refill failed just then");
	}
	if (state->hardware.rx_missed.value && !(has_rings && all_have_room) &&
	    !device->counters.count)
		return suspect(context,
			       "it was busy, and received nothing after %s; a quiet peer looks the "
			       "same, and "
			       "nothing dates its %" PRIu64 " missed frames",
			       format_time(since).text, state->hardware.rx_missed.value);
	if (spans_stall(host, device->activity->rx_burst.from, device->activity->rx_burst.until))
		note(context,
		     "it was busy, and received nothing after %s; a quiet peer looks the same",
		     format_time(since).text);
	return ok("it fell silent, but is not known to have missed a frame");
}

static const struct check rx_stalled = { "rx-stalled", LAYER_RX_RING, .on_device = on_device,
					 .on_rx_ring = on_rx_ring };
CHECK(rx_stalled);
