// SPDX-License-Identifier: GPL-2.0-or-later
/* A CPU, or a NAPI's thread, did not get to the network work that was waiting for it. */
#include "diagnose/polling.h"
#include "diagnose/rule.h"

#define NEXT_STEP "find out why that task keeps the CPU; the NIC is not at fault"

static void add_device(struct context *context, struct finding *finding,
		       const struct net_device *device)
{
	if (!finding->device)
		finding->device = device;
	else if (finding->device != device &&
		 !(finding->also_on.count && *vec_last(&finding->also_on) == device))
		*vec_push(context->scope, &finding->also_on) = device;
}

/* Returns whether a NAPI is listed there, or a queue is stalled whose interrupt goes there. */
static bool add_devices(struct context *context, struct finding *finding, bool irqs_off)
{
	bool work_waits = false;

	for (size_t i = 0; i < context->snapshot->devices->all.count; i++) {
		const struct device_evidence *device = &context->evidence->devices[i];

		vec_each(napi, &device->state->napis) {
			if (napi->listed_on_cpu != finding->cpu)
				continue;
			add_device(context, finding, device->state);
			work_waits = true;
		}
		vec_each(irq, &device->irqs) {
			if (!irqs_off || irq->cpu != finding->cpu ||
			    !device_should_work(device->state) || known_zero(irq->state->count))
				continue;
			add_device(context, finding, device->state);
			work_waits |= device->ongoing != NULL;
		}
	}
	return work_waits;
}

static void cite_cpu(struct context *context, struct finding *finding,
		     const struct cpu_evidence *cpu, bool irqs_off)
{
	const struct cpu_state *state = cpu->state;

	cite(context, finding, FROM_STATE, "CPU %u runs %s%s%s%s; its %s overdue by %s", state->cpu,
	     say_task(context->scope, &state->current),
	     state->current.real_time ? " at real-time priority (SCHED_FIFO or SCHED_RR)" : "",
	     state->softirqs_disabled.value ? " with BH disabled" : "",
	     state->in_softirq.value ? " inside a softirq" : "",
	     irqs_off ? "timer tick is" : "softirqs are", say_duration(cpu->starved_for).text);
	if (state->pending.value & PENDING_NET)
		cite(context, finding, FROM_STATE, "%s is pending there",
		     state->pending.value & PENDING_NET_RX ? "NET_RX" : "NET_TX");
	if (state->backlog.value)
		cite(context, finding, FROM_STATE, "its backlog holds %" PRIu64 " packets%s",
		     state->backlog.value,
		     context->snapshot->backlog_limit.known &&
				     state->backlog.value >= context->snapshot->backlog_limit.value
			     ? ", and is full (netdev_max_backlog)"
			     : "");
	if (is_long(context->evidence, state->ksoftirqd.waiting_for))
		cite(context, finding, FROM_STATE, "%s has been runnable for %s",
		     say_task(context->scope, &state->ksoftirqd),
		     say_duration(state->ksoftirqd.waiting_for).text);
	if (cpu->raised_at != NO_TIME)
		cite(context, finding, FROM_TRACE, "NET_RX was raised at %s and never entered",
		     say_time(cpu->raised_at).text);
	cite_log(context, finding, &context->evidence->machine_log, LOGGED(LOG_LOCKUP),
		 finding->episode.began.time);
}

static struct answer on_cpu(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct cpu_evidence *cpu = subject->cpu;
	const struct cpu_state *state = cpu->state;
	bool irqs_off = is_long(evidence, cpu->irqs_off_for);
	const struct device_evidence *polled;

	if (!is_long(evidence, cpu->starved_for))
		return state->pending.known ? not_found("its softirqs and its tick are not overdue")
					    : cannot_tell("the pending softirqs are unreadable");
	if (napi_polled_by(evidence, cpu, &polled))
		return not_found("it is inside a NAPI's poll");

	const char *task = say_task(context->scope, &state->current);
	struct finding *finding =
		report(context, "%s held off by %s", irqs_off ? "interrupts" : "softirqs", task);
	bool work_waits =
		add_devices(context, finding, irqs_off) || (state->pending.value & PENDING_NET);

	if (!work_waits && !finding->device)
		return suspect(
			context,
			"CPU %u has been locked up%s for %s under %s, though no network work "
			"waits there (bt -c %u)",
			state->cpu, state->in_softirq.value ? " in a softirq" : "",
			say_duration(cpu->starved_for).text, task, state->cpu);
	if (finding->device)
		finding->summary =
			scope_printf(context->scope, "%s on CPU %u", finding->summary, state->cpu);
	date_by_age(context, finding, cpu->starved_for);
	cite_cpu(context, finding, cpu, irqs_off);
	rule_out(context, finding, "the panic itself, a pause of the whole machine");
	suggest_check(context, finding, "bt -c %u", state->cpu);
	finding->next_step = NEXT_STEP;
	if (irqs_off && finding->device) {
		cite(context, finding, FROM_STATE, "the device's interrupt is routed to that CPU");
		leave_open(context, finding, "cpu-not-scheduled",
			   "in a guest, the host may not have run that CPU");
	}
	if (work_waits)
		return found(finding, CONFIDENCE_HIGH, "network work is waiting on that CPU");
	return found(finding, CONFIDENCE_MEDIUM,
		     "an interrupt that is held off leaves no mark in memory");
}

static struct answer on_napi(struct context *context, const struct subject *subject)
{
	const struct napi *napi = subject->napi->state;
	const struct task *thread = &napi->thread;
	uint64_t waited = age_before_panic(context->evidence, thread->waiting_for);

	if (!napi->scheduled || thread->state != 'R' || thread->on_cpu)
		return not_found("no thread of its own waits for a CPU");
	if (waited == NO_TIME || (size_t)thread->cpu >= context->snapshot->cpus.count)
		return cannot_tell("this kernel does not date a task's wait for its CPU");
	if (!is_long(context->evidence, waited))
		return not_found("its thread has only just been woken");

	const struct task *running = &context->snapshot->cpus.items[thread->cpu].current;
	struct finding *finding = report(context, "NAPI thread kept off CPU %d by %s", thread->cpu,
					 say_task(context->scope, running));

	finding->cpu = thread->cpu;
	date_by_age(context, finding, waited);
	cite(context, finding, FROM_STATE, "the NAPI is %s; its thread %s has been runnable for %s",
	     napi->state_names, say_task(context->scope, thread), say_duration(waited).text);
	suggest_check(context, finding, "runq -c %d", thread->cpu);
	finding->next_step = NEXT_STEP;
	return found(finding, CONFIDENCE_HIGH, "the scheduler's own stamp dates the wait");
}

static struct answer on_wait(struct context *context, const struct subject *subject)
{
	const struct episode *episode = subject->episode;
	uint32_t cpu = subject->cpu->state->cpu;
	struct finding *finding = report(context, "network softirq waiting on CPU %u", cpu);

	cite_log(context, finding, &context->evidence->machine_log, LOGGED(LOG_LOCKUP),
		 episode->began.time);
	rule_out(context, finding, "a pause of the whole machine");
	suggest_check(context, finding, "netdev_times events cpu=%u since=%s until=%s", cpu,
		      say_trace_time(context->evidence, episode->began.time).text,
		      say_trace_time(context->evidence, episode->last + 1000).text);
	finding->next_step = "find out what that task was doing; the NIC is not at fault";
	return found(finding, CONFIDENCE_HIGH, "other events went on during the wait");
}

static struct answer on_stall(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;

	if (subject->stall->polls.value)
		return not_found("it was polled meanwhile");
	if (subject->episode->ending != ONGOING || subject->stall->never_recovered)
		return cannot_tell(NULL);
	for (size_t i = 0; i < context->snapshot->cpus.count; i++)
		if (!evidence->cpus[i].state->pending.known ||
		    is_long(evidence, evidence->cpus[i].starved_for))
			return cannot_tell("some CPU may not be running its softirqs");
	return not_found("every CPU runs its softirqs");
}

const struct rule softirq_starved_rule = {
	"softirq-starved",
	NO_POLLS | CLASS(CLASS_RESET_STUCK) | CLASS(CLASS_IRQ_LOST) | CLASS(CLASS_QDISC_NOT_RUN) |
		CLASS(CLASS_LIMIT_REACHED),
	NO_ANSWERS | CLASS(CLASS_RTNL_STUCK) | CLASS(CLASS_LIMIT_REACHED) | CLASS(CLASS_DROPS),
	.on = { [ON_CPU] = on_cpu,
		[ON_NAPI] = on_napi,
		[ON_SOFTIRQ_WAIT] = on_wait,
		[ON_STALL] = on_stall }
};
