// SPDX-License-Identifier: GPL-2.0-or-later
/* A NAPI that nothing will poll, that polls for ever with no work, or whose poll never returns. */
#include "analysis/coverage.h"
#include "diagnose/check.h"
#include "util/paste.h"

#define NEXT_STEP(what) "give this to the driver's maintainers: " what
#define NEEDS_TRACE "needs a trace to show that a busy NAPI's polls bring packets"

static struct finding *report_napi(struct context *context, const struct napi *napi,
				   const char *summary)
{
	struct finding *finding = report(context, "%s", summary);

	cite(context, finding, FROM_STATE, "%s", format_napi(context->scope, napi));
	suggest(context, finding, "struct napi_struct.state,poll_list %" PRIx64, napi->address);
	return finding;
}

static struct answer on_cpu(struct context *context, const struct cpu_softirqs *cpu)
{
	if (!cpu->stuck_in)
		return ok("it is not known to have been inside a poll for long");

	struct finding *finding =
		report_napi(context, cpu->stuck_in->state, "stuck inside a NAPI poll");
	uint32_t number = cpu->state->cpu;

	finding->at = at_napi(cpu->stuck_on, cpu->stuck_in);
	finding->at.cpu = (int32_t)number;
	finding->stops = STOPS_DEVICE;
	finding->episode = episode_of_age(context->host, cpu->starved_for);
	cite(context, finding, FROM_STATE, "CPU %u has been inside one softirq for %s", number,
	     format_age(cpu->starved_for).text);
	cite_log(context, finding, &context->host->machine_log, LOGGED(LOG_LOCKUP),
		 finding->episode.began);
	suggest(context, finding, "bt -c %u", number);
	finding->next_step = NEXT_STEP("the stack shows where the poll loops");
	if (cpu->entered_at != NO_TIME)
		cite(context, finding, FROM_TRACE, "CPU %u entered NET_RX at %s and never left",
		     number, format_time(cpu->entered_at).text);
	if (surely(cpu->in_net_rx))
		return fault(finding, CONFIDENCE_HIGH, "the CPU is known to be inside NET_RX");
	leave_open(context, finding, "softirq-starved", "the CPU may be stuck in another softirq");
	return fault(finding, CONFIDENCE_MEDIUM,
		     "the CPU's stack will show whether it is this poll");
}

static struct answer on_no_list(struct context *context, const struct host_device *device,
				const struct host_napi *napi)
{
	const struct host *host = context->host;
	const struct softirqs *softirqs = context->softirqs;
	uint64_t last_poll = napi->activity ? recent_last(&napi->activity->polls) : NO_TIME;
	struct truth is_unpolled =
		host->coverage.current && sees(host, KIND(EV_POLL), device->state->name)
			? is_stall(host, silent_for(host, last_poll))
			: unsure(NULL);
	size_t home = napi->irq ? (size_t)napi->irq->cpu : SIZE_MAX;
	const struct stall *stall = NULL;
	bool is_in_irq = false, is_busy_polled = false;

	vec_each(txq, &stalls_of(context, device)->queues)
		if (!stall && (!txq->channel->napi || txq->channel->napi == napi))
			stall = txq->ongoing;
	/* Between being marked and being listed, a NAPI is in its interrupt's handler. */
	vec_each(irq, &device->irqs)
		is_in_irq |= irq->state->in_progress && (!napi->irq || napi->irq == irq);
	vec_each(cpu, &softirqs->cpus) {
		if (cpu->stuck_in == napi)
			return ok("a CPU is polling it");
		is_busy_polled |= cpu->state->busy_polls;
	}
	if (!context->state->marks_unused_napis && last_poll == NO_TIME &&
	    device->napis.count > 1 && !stall)
		return suspect(context,
			       "napi_struct %" PRIx64
			       " is stuck, or was never enabled; this kernel "
			       "does not say which",
			       napi->state->address);

	bool may_be_polled = softirqs->cpus_polling || is_in_irq;

	if (may_be_polled && !(surely(is_unpolled) && stall)) {
		if (surely_not(is_unpolled) || is_in_irq)
			return ok("it was polled a moment ago, or its interrupt is scheduling it");
		/* A NAPI is polled on the CPU that took its interrupt, unless a task busy-polls it.
		 */
		if (softirqs->napis_on_no_list > softirqs->cpus_polling ||
		    (!is_busy_polled &&
		     (home < softirqs->cpus.count
			      ? !context->state->cpus.items[home].in_softirq.value
			      : !context->state->cpus.items->in_softirq.known)))
			return suspect(context,
				       "napi_struct %" PRIx64
				       " is scheduled and on no poll list, and no "
				       "CPU is known to be polling it",
				       napi->state->address);
		return not_checked(
			"a NAPI that was being polled at the dump looks like a stuck one");
	}

	/* virtio_net also frees its sent packets at each send, so its queue may go on without. */
	if (!stall && same_text(napi->state->poll, "virtnet_poll_tx")) {
		note(context, "%s; its queue has not stalled, but will once it is full",
		     format_napi(context->scope, napi->state));
		return ok("it only cleans a transmit queue, which moves without it");
	}

	struct finding *finding =
		report_napi(context, napi->state, "NAPI scheduled and never polled");

	if (surely(is_unpolled) && last_poll != NO_TIME)
		cite(context, finding, FROM_TRACE, "its last poll ended at %s",
		     format_time(last_poll).text);
	if (stall)
		finding->episode = stall->episode;
	rule_out(context, finding, "a disabled, threaded or busy-polled NAPI",
		 yes_if(is_busy_polled));
	finding->next_step = NEXT_STEP("a poll returned early without napi_complete_done(), or "
				       "napi_schedule_prep() had no __napi_schedule()");
	return may_be_polled ? fault(finding, CONFIDENCE_MEDIUM,
				     "a CPU may have begun to poll it just then")
			     : fault(finding, CONFIDENCE_HIGH,
				     "no CPU was polling it, or in its interrupt");
}

static bool sees_work(const struct host *host, const struct host_device *device,
		      const struct host_napi *napi)
{
	return host->activity && sees_receives(host, device->state) &&
	       sees(host, FREE_KINDS, NULL) &&
	       (host->activity->polls_tell_work || !napi->activity || !napi->activity->polls.total);
}

static struct answer on_idle_polls(struct context *context, const struct host_device *device,
				   const struct host_napi *napi, struct streak polls)
{
	const struct host *host = context->host;
	const struct device_activity *ambiguous = ambiguous_activity(host, device->state);

	/* A spin fills the buffer fast, so all that is left of it may be short. */
	if (polls.count < MIN_IDLE_POLLS || !(spans_stall(host, polls.from, polls.until) ||
					      polls.count + 1 >= napi->activity->covered_polls))
		return ok("few polls in a row brought nothing");
	/* With RPS, a packet that may be another namespace's may also be this poll's. */
	if (!sees_work(host, device, napi) || (ambiguous && ambiguous->received >= polls.count))
		return not_checked(NEEDS_TRACE);

	struct finding *finding = report_napi(context, napi->state, "NAPI polling with no work");

	finding->episode = episode_of_trace(host, polls);
	if (finding->episode.ending == END_UNKNOWN)
		finding->episode.ending = napi->state->scheduled ? ONGOING : OVER;
	cite(context, finding, FROM_TRACE,
	     "%" PRIu64 " full-budget polls in a row, with no packet received or freed",
	     polls.count);
	rule_out(context, finding, "XDP", yes_if(!device->state->xdp_is_known));
	suggest(context, finding, "netdev_times rx dev=%s since=%s | head -40",
		paste_device(context->scope, device->state->name),
		format_trace_time(host, polls.from).text);
	finding->next_step = NEXT_STEP("the poll keeps asking to be called again");
	if (device->state->xdp_is_known)
		return fault(finding, CONFIDENCE_HIGH, "every receive and free was being recorded");
	leave_open(context, finding, "xdp", "an XDP program, which this kernel does not record");
	return fault(finding, CONFIDENCE_MEDIUM, "XDP handles packets that leave no event");
}

static struct answer on_napi(struct context *context, const struct host_device *device,
			     const struct host_napi *napi)
{
	const struct napi *state = napi->state;

	if (napi->activity)
		vec_each(polls, &napi->activity->idle_polls)
			record(context, on_idle_polls(context, device, napi, *polls));
	if (!state->state.known || (state->scheduled && !state->linked.known))
		return not_checked("a NAPI's state is unreadable");
	if (!state->scheduled || state->being_disabled || !device->state->up.value ||
	    !device->state->present.value)
		return ok("it is idle, disabled or being disabled");
	if (napi_is_on_no_list(state))
		return on_no_list(context, device, napi);
	return sees_work(context->host, device, napi) ? ok("it is on a poll list, or has a thread")
						      : not_checked(NEEDS_TRACE);
}

static const struct check napi_stuck = { "napi-stuck", LAYER_NAPI, .holds_in_shutdown = true,
					 .on_cpu = on_cpu, .on_napi = on_napi };
CHECK(napi_stuck);
