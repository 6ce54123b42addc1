// SPDX-License-Identifier: GPL-2.0-or-later
/* A CPU, or a NAPI's thread, did not get to the network work that was waiting for it. */
#include "analysis/coverage.h"
#include "diagnose/check.h"

#define NEXT_STEP "find out why that task keeps the CPU; the NIC is not at fault"

static void add_device(struct context *context, struct finding *finding,
		       const struct net_device *device)
{
	if (!finding->at.device)
		finding->at.device = device;
	else if (finding->at.device != device &&
		 !(finding->also_on.count && *vec_last(&finding->also_on) == device))
		*vec_push(context->scope, &finding->also_on) = device;
}

/* Returns whether a NAPI is listed there, or a queue is stalled whose interrupt goes there. */
static bool add_devices(struct context *context, struct finding *finding, bool irqs_off)
{
	bool work_waits = false;

	vec_each(device, &context->host->devices) {
		vec_each(napi, &device->state->napis) {
			if (napi->listed_on_cpu != finding->at.cpu)
				continue;
			add_device(context, finding, device->state);
			work_waits = true;
		}
		vec_each(irq, &device->irqs) {
			/* The reset after a stall has taken the carrier. */
			bool is_stalled = stalls_of(context, device)->ongoing;

			if (!irqs_off || irq->cpu != finding->at.cpu ||
			    !(device_should_work(device->state) || is_stalled) ||
			    known_zero(irq->state->count))
				continue;
			add_device(context, finding, device->state);
			work_waits |= is_stalled;
		}
	}
	return work_waits;
}

static void cite_cpu(struct context *context, struct finding *finding,
		     const struct cpu_softirqs *cpu, bool irqs_off)
{
	const struct cpu_state *state = cpu->state;
	struct maybe most = context->state->backlog_limit;

	cite(context, finding, FROM_STATE, "CPU %u runs %s%s%s%s; its %s overdue by %s", state->cpu,
	     format_task(context->scope, &state->current),
	     state->current.real_time ? " at real-time priority (SCHED_FIFO or SCHED_RR)" : "",
	     state->softirqs_disabled.value ? " with BH disabled" : "",
	     state->in_softirq.value ? " inside a softirq" : "",
	     irqs_off ? "timer tick is" : "softirqs are", format_age(cpu->starved_for).text);
	if (state->pending.value & PENDING_NET)
		cite(context, finding, FROM_STATE, "%s is pending there",
		     state->pending.value & PENDING_NET_RX ? "NET_RX" : "NET_TX");
	if (state->backlog.value)
		cite(context, finding, FROM_STATE, "its backlog holds %" PRIu64 " packets%s",
		     state->backlog.value,
		     most.known && state->backlog.value >= most.value
			     ? ", and is full (netdev_max_backlog)"
			     : "");
	if (surely(is_stall(context->host,
			    sched_age(&context->state->dump, state->ksoftirqd.waiting_for, NULL))))
		cite(context, finding, FROM_STATE, "%s has been runnable for %s",
		     format_task(context->scope, &state->ksoftirqd),
		     format_duration(state->ksoftirqd.waiting_for).text);
	if (cpu->raised_at != NO_TIME)
		cite(context, finding, FROM_TRACE, "NET_RX was raised at %s and never entered",
		     format_time(cpu->raised_at).text);
	cite_log(context, finding, &context->host->machine_log, LOGGED(LOG_LOCKUP),
		 finding->episode.began);
}

static struct answer on_late_softirq(struct context *context, const struct softirq_wait *wait,
				     uint64_t until)
{
	const struct host *host = context->host;
	struct finding *finding =
		report(context, "network softirq waiting on CPU %d", context->at.cpu);

	if (wait->polled_next && wait->polled_next->device)
		finding->at.device = wait->polled_next->device->state;
	finding->episode = episode_of_trace(host, (struct streak){ wait->from, until, 1 });
	finding->episode.ending = OVER;
	finding->episode.until = wait->until;
	finding->episode.maybe_earlier = !host->coverage.offset_known;
	cite(context, finding, FROM_TRACE, "raised at %s, while %d:%s ran; not entered before %s",
	     format_time(wait->from).text, wait->behind,
	     comm_of(&host->activity->trace->comms, wait->behind), format_time(until).text);
	cite_log(context, finding, &host->machine_log, LOGGED(LOG_LOCKUP), wait->from);
	rule_out(context, finding, "a pause of the whole machine",
		 yes_if(!activity_spans_stall(host->activity, wait->from, until)));
	suggest(context, finding, "netdev_times events cpu=%d since=%s until=%s", context->at.cpu,
		format_trace_time(host, wait->from).text,
		format_trace_time(host, until + 1000).text);
	finding->next_step = "find out what that task was doing; the NIC is not at fault";
	return fault(finding, CONFIDENCE_HIGH, "other events went on during the wait");
}

static void judge_trace(struct context *context, const struct cpu_softirqs *cpu)
{
	const struct host *host = context->host;
	const struct cpu_activity *traced = &host->activity->cpus[cpu->state->cpu];

	vec_each(wait, &traced->long_waits)
		record(context, on_late_softirq(context, wait, wait->until));
	if (!host->coverage.current && !surely(is_stall(host, cpu->starved_for)) &&
	    activity_spans_stall(host->activity, cpu->raised_at, host->coverage.until))
		record(context, on_late_softirq(context, &traced->raised[1], host->coverage.until));
}

/*
 * Nothing dates a lockup on a CPU that had stopped its tick. But a handler takes microseconds, so a
 * CPU that is found inside one explains a queue that has long waited for an interrupt there.
 */
static struct answer on_tickless_cpu(struct context *context, const struct cpu_state *state,
				     const char *why_undated)
{
	vec_each(device, &context->host->devices) {
		const struct stall *stall = stalls_of(context, device)->ongoing;

		if (!stall || stall->cause != CAUSE_IRQ_LOST || !stall->channel ||
		    !stall->channel->irq || stall->channel->irq->cpu != context->at.cpu)
			continue;

		struct finding *finding =
			report(context, "interrupts held off by a handler on CPU %u", state->cpu);

		add_device(context, finding, device->state);
		add_devices(context, finding, true);
		finding->episode = stall->episode;
		cite(context, finding, FROM_STATE,
		     "CPU %u has stopped its tick, and is inside an interrupt handler; the "
		     "device's interrupt is routed to that CPU",
		     state->cpu);
		leave_open(context, finding, "irq-lost",
			   "the handler may have only just begun, and the interrupt be lost");
		suggest(context, finding, "bt -c %u", state->cpu);
		finding->next_step = "find out which handler keeps the CPU";
		return fault(finding, CONFIDENCE_MEDIUM, "only the queue's stall dates it");
	}
	return not_checked(why_undated);
}

static struct answer on_cpu(struct context *context, const struct cpu_softirqs *cpu)
{
	const struct cpu_state *state = cpu->state;
	struct truth irqs_off = is_stall(context->host, cpu->irqs_off_for);
	struct truth is_starved = is_stall(context->host, cpu->starved_for);

	if (context->host->activity)
		judge_trace(context, cpu);
	if (!surely(is_starved) && !state->pending.known)
		return not_checked("the pending softirqs are unreadable");
	if (!surely(is_starved) && is_unsure(irqs_off) && state->in_hardirq)
		return on_tickless_cpu(context, state, irqs_off.why);
	if (!surely(is_starved))
		return ok_if_not(possibly(irqs_off) ? irqs_off : is_starved,
				 "its softirqs and its tick are not overdue");
	if (cpu->stuck_in)
		return ok("it is inside a NAPI's poll");

	const char *task = format_task(context->scope, &state->current);
	struct finding *finding = report(context, "%s held off by %s",
					 surely(irqs_off) ? "interrupts" : "softirqs", task);
	bool work_waits = add_devices(context, finding, surely(irqs_off)) ||
			  (state->pending.value & PENDING_NET);

	if (!work_waits && !finding->at.device)
		return suspect(
			context,
			"CPU %u has been locked up%s for %s under %s, though no network work waits "
			"there (bt -c %u)",
			state->cpu, state->in_softirq.value ? " in a softirq" : "",
			format_age(cpu->starved_for).text, task, state->cpu);
	if (finding->at.device)
		finding->summary = compose(context, "%s on CPU %u", finding->summary, state->cpu);
	finding->episode = episode_of_age(context->host, cpu->starved_for);
	cite_cpu(context, finding, cpu, surely(irqs_off));
	suggest(context, finding, "bt -c %u", state->cpu);
	finding->next_step = NEXT_STEP;
	if (surely(irqs_off) && finding->at.device) {
		cite(context, finding, FROM_STATE, "the device's interrupt is routed to that CPU");
		leave_open(context, finding, "cpu-not-scheduled",
			   "in a guest, the host may not have run that CPU");
	}
	return work_waits ? fault(finding, CONFIDENCE_HIGH, "network work is waiting on that CPU")
			  : fault(finding, CONFIDENCE_MEDIUM,
				  "an interrupt that is held off leaves no mark in memory");
}

static struct answer on_napi(struct context *context, const struct host_device *device,
			     const struct host_napi *napi)
{
	const struct task *thread = &napi->state->thread;
	struct age waited = sched_age(&context->state->dump, thread->waiting_for,
				      "this kernel does not date a task's wait for its CPU");

	(void)device;
	if (!napi->state->scheduled || thread->state != 'R' || thread->on_cpu)
		return ok("no thread of its own waits for a CPU");
	if (!surely(is_stall(context->host, waited)) ||
	    (size_t)thread->cpu >= context->state->cpus.count)
		return ok_if_not(is_stall(context->host, waited),
				 "its thread has only just been woken");

	struct finding *finding = report(
		context, "NAPI thread kept off CPU %d by %s", thread->cpu,
		format_task(context->scope, &context->state->cpus.items[thread->cpu].current));

	finding->at.cpu = thread->cpu;
	finding->episode = episode_of_age(context->host, waited);
	cite(context, finding, FROM_STATE, "the NAPI is %s; its thread %s has been runnable for %s",
	     napi->state->state_names, format_task(context->scope, thread),
	     format_age(waited).text);
	suggest(context, finding, "runq -c %d", thread->cpu);
	finding->next_step = NEXT_STEP;
	return fault(finding, CONFIDENCE_HIGH, "the scheduler's own time stamp dates the wait");
}

static const struct check softirq_starved = { "softirq-starved", LAYER_CPU,
					      .holds_in_shutdown = true, .on_cpu = on_cpu,
					      .on_napi = on_napi };
CHECK(softirq_starved);
