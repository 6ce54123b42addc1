// SPDX-License-Identifier: GPL-2.0-or-later
/* A NAPI that nothing will poll, that polls for ever with no work, or whose poll never returns. */
#include "diagnose/polling.h"
#include "diagnose/rule.h"
#include "util/paste.h"

#define NEXT_STEP(what) "give this to the driver's maintainers: " what

static struct finding *report_napi(struct context *context, const struct napi *napi,
				   const char *summary)
{
	struct finding *finding = report(context, "%s", summary);

	cite(context, finding, FROM_STATE, "%s", say_napi(context->scope, napi));
	suggest_check(context, finding, "struct napi_struct.state,poll_list %" PRIx64,
		      napi->address);
	return finding;
}

static struct answer on_cpu(struct context *context, const struct subject *subject)
{
	const struct cpu_evidence *cpu = subject->cpu;
	const struct device_evidence *device;
	const struct napi_evidence *napi = is_long(context->evidence, cpu->starved_for)
						   ? napi_polled_by(context->evidence, cpu, &device)
						   : NULL;

	if (!napi)
		return not_found("it has not long been inside a poll");

	struct finding *finding = report_napi(context, napi->state, "stuck inside a NAPI poll");

	finding->device = device->state;
	finding->queue = napi->queue;
	date_by_age(context, finding, cpu->starved_for);
	cite(context, finding, FROM_STATE, "CPU %d has been inside one softirq for %s",
	     finding->cpu, say_duration(cpu->starved_for).text);
	cite_log(context, finding, &context->evidence->machine_log, LOGGED(LOG_LOCKUP),
		 finding->episode.began.time);
	suggest_check(context, finding, "bt -c %d", finding->cpu);
	finding->next_step = NEXT_STEP("the stack shows where the poll loops");
	if (cpu->entered_at != NO_TIME)
		cite(context, finding, FROM_TRACE, "CPU %d entered NET_RX at %s and never left",
		     finding->cpu, say_time(cpu->entered_at).text);
	if (cpu->in_net_rx.value)
		return found(finding, CONFIDENCE_HIGH, "the CPU is known to be inside NET_RX");
	leave_open(context, finding, "softirq-starved", "the CPU may be stuck in another softirq");
	return found(finding, CONFIDENCE_MEDIUM,
		     "the CPU's stack will show whether it is this poll");
}

static const struct stall *stall_of(const struct subject *subject)
{
	vec_each(channel, &subject->device->channels)
		if (channel->ongoing && (!channel->napi || channel->napi == subject->napi))
			return channel->ongoing;
	return NULL;
}

/* Between being marked and being listed, a NAPI is in its interrupt's handler. */
static bool irq_is_running(const struct subject *subject)
{
	vec_each(irq, &subject->device->irqs)
		if (irq->state->in_progress && (!subject->napi->irq || subject->napi->irq == irq))
			return true;
	return false;
}

static struct answer report_unlisted(struct context *context, const struct subject *subject,
				     bool may_be_polled)
{
	const struct napi_evidence *napi = subject->napi;
	const struct stall *stall = stall_of(subject);
	struct finding *finding =
		report_napi(context, napi->state, "NAPI scheduled and never polled");

	if (is_long(context->evidence, napi->unpolled_for) && napi->last_poll != NO_TIME)
		cite(context, finding, FROM_TRACE, "its last poll ended at %s",
		     say_time(napi->last_poll).text);
	if (stall)
		date_by_episode(finding, &stall->episode);
	rule_out(context, finding, "a disabled, threaded or busy-polled NAPI");
	finding->next_step = NEXT_STEP("a poll returned early without napi_complete_done(), or "
				       "napi_schedule_prep() had no __napi_schedule()");
	if (may_be_polled)
		return found(finding, CONFIDENCE_MEDIUM,
			     "a CPU may have begun to poll it just then");
	return found(finding, CONFIDENCE_HIGH, "no CPU was polling it, or in its interrupt");
}

static struct answer on_unlisted(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct napi_evidence *napi = subject->napi;
	size_t home = napi->irq ? (size_t)napi->irq->cpu : SIZE_MAX;
	bool may_be_polled = evidence->cpus_polling || irq_is_running(subject);
	bool long_unpolled = is_long(evidence, napi->unpolled_for);
	const struct device_evidence *owner;

	for (size_t i = 0; i < context->snapshot->cpus.count; i++) {
		const struct cpu_evidence *cpu = &evidence->cpus[i];

		if (is_long(evidence, cpu->starved_for) &&
		    napi_polled_by(evidence, cpu, &owner) == napi)
			return not_found("the CPU that is polling it is judged on its own");
	}
	if (!context->snapshot->marks_unused_napis && napi->last_poll == NO_TIME &&
	    subject->device->napis.count > 1 && !stall_of(subject))
		return suspect(context,
			       "napi_struct %" PRIx64 " is stuck, or was never enabled; "
			       "this kernel does not say which",
			       napi->state->address);
	if (!may_be_polled || (long_unpolled && stall_of(subject)))
		return report_unlisted(context, subject, may_be_polled);
	if (napi->unpolled_for != NO_TIME && !long_unpolled)
		return not_found("it was polled a moment ago");
	if (irq_is_running(subject))
		return not_found("its interrupt is scheduling it");
	/* A NAPI is polled on the CPU that took its interrupt, and each CPU polls one at a time. */
	if (evidence->unlisted_napis > evidence->cpus_polling ||
	    (home < context->snapshot->cpus.count ? !evidence->cpus[home].state->in_softirq.value
						  : !evidence->cpus->state->in_softirq.known))
		return suspect(context,
			       "napi_struct %" PRIx64 " is scheduled and on no poll list, "
			       "and no CPU is known to be polling it",
			       napi->state->address);
	return cannot_tell("a NAPI that was being polled at the dump looks like a stuck one");
}

static struct answer on_napi(struct context *context, const struct subject *subject)
{
	const struct net_device *device = subject->device->state;
	const struct napi *napi = subject->napi->state;

	if (!napi->state.known || (napi->scheduled && !napi->linked.known))
		return cannot_tell("a NAPI's state is unreadable");
	if (!napi->scheduled || napi->being_disabled || !device->up.value || !device->present.value)
		return not_found("it is idle, disabled or being disabled");
	if (napi_is_unlisted(napi))
		return on_unlisted(context, subject);
	if (!subject->napi->work_is_traced)
		return cannot_tell("needs a trace to show that a busy NAPI's polls bring packets");
	return not_found("it is on a poll list, or has a thread");
}

static struct answer on_idle_polls(struct context *context, const struct subject *subject)
{
	if (!subject->napi->work_is_traced)
		return cannot_tell("needs a trace to show that a busy NAPI's polls bring packets");

	struct finding *finding =
		report_napi(context, subject->napi->state, "NAPI polling with no work");

	cite(context, finding, FROM_TRACE,
	     "%" PRIu64 " full-budget polls in a row, with no packet received or freed",
	     subject->count);
	rule_out(context, finding, "real overload, XDP");
	suggest_check(context, finding, "netdev_times rx dev=%s since=%s | head -40",
		      paste_device(context->scope, finding->device->name),
		      say_trace_time(context->evidence, subject->episode->began.time).text);
	finding->next_step = NEXT_STEP("the poll keeps asking to be called again");
	if (!subject->device->state->xdp_is_known) {
		leave_open(context, finding, "xdp",
			   "an XDP program, which this kernel does not record");
		return found(finding, CONFIDENCE_MEDIUM, "XDP handles packets that leave no event");
	}
	return found(finding, CONFIDENCE_HIGH, "every receive and free was being recorded");
}

static struct answer on_stall(struct context *context, const struct subject *subject)
{
	const struct stall *stall = subject->stall;

	(void)context;
	if (stall->polls.value)
		return not_found("it was polled meanwhile");
	if (stall->episode.ending != ONGOING || stall->never_recovered || !subject->channel)
		return cannot_tell(NULL);
	if (napi_is_idle(subject->device, subject->channel->napi))
		return not_found("the NAPI is idle");
	return cannot_tell("the NAPI is scheduled, and may not be running");
}

const struct rule napi_stuck_rule = { "napi-stuck",
				      NO_POLLS | CLASS(CLASS_IRQ_STORM) | CLASS(CLASS_IRQ_LOST),
				      .on = { [ON_CPU] = on_cpu,
					      [ON_NAPI] = on_napi,
					      [ON_IDLE_POLLS] = on_idle_polls,
					      [ON_STALL] = on_stall } };
