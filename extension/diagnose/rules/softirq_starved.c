// SPDX-License-Identifier: GPL-2.0-or-later
/* A CPU, or a NAPI's thread, did not get to the network work that was waiting for it. */
#include "diagnose/rules.h"

#define NET_SOFTIRQS (1 << SOFTIRQ_NET_RX | 1 << SOFTIRQ_NET_TX)
#define NEXT_STEP "find out why that task keeps the CPU; the NIC is not at fault"

uint64_t cpu_held_for(const struct inquiry *inquiry, const struct cpu_state *cpu)
{
	uint64_t held =
		age_before_panic(inquiry, known_max(cpu->tick_overdue, cpu->softirqs_overdue));

	if (!inquiry->trace_is_current || !sees(inquiry, SOFTIRQ_KINDS, "3"))
		return held;

	const struct cpu_activity *traced = &inquiry->activity->cpus[cpu->cpu];

	if (cpu->in_softirq.value && traced->in_net_rx_since != NO_TIME)
		return known_max(held, silent_for(inquiry, traced->in_net_rx_since));
	if (cpu->pending.value & 1 << SOFTIRQ_NET_RX && traced->raised_at[1] != NO_TIME)
		return known_max(held, silent_for(inquiry, traced->raised_at[1]));
	return held;
}

static bool is_listed_on(const struct net_device *device, const struct cpu_state *cpu)
{
	vec_each(napi, &device->napis)
		if (napi->listed_on_cpu == (int32_t)cpu->cpu)
			return true;
	return false;
}

static bool interrupts_on(const struct net_device *device, const struct cpu_state *cpu)
{
	vec_each(irq, &device->irqs)
		if (irq->busiest_cpu == (int32_t)cpu->cpu)
			return true;
	return false;
}

static struct finding *report_cpu(struct inquiry *inquiry, const struct net_device *device,
				  const struct cpu_state *cpu, uint64_t held)
{
	bool no_interrupts = is_long(inquiry, age_before_panic(inquiry, cpu->tick_overdue));
	const char *task = say_task(inquiry, &cpu->current);
	struct finding *finding =
		report(inquiry, CLASS_SOFTIRQ_STARVED, device, "CPU %u kept from %s by %s",
		       cpu->cpu, no_interrupts ? "interrupts" : "softirqs", task);

	finding->cpu = (int32_t)cpu->cpu;
	date_by_age(inquiry, finding, held);
	cite(inquiry, finding, FROM_STATE, "CPU %u runs %s%s%s; its %s overdue by %s", cpu->cpu,
	     task, cpu->softirqs_disabled.value ? " with softirqs disabled" : "",
	     cpu->in_softirq.value ? " inside a softirq" : "",
	     no_interrupts ? "timer tick is" : "softirqs are", say_duration(held).text);
	if (cpu->pending.value & NET_SOFTIRQS)
		cite(inquiry, finding, FROM_STATE, "%s is pending there%s",
		     cpu->pending.value & 1 << SOFTIRQ_NET_RX ? "NET_RX" : "NET_TX",
		     device && is_listed_on(device, cpu) ? ", with this device's NAPI listed" : "");
	if (sees(inquiry, SOFTIRQ_KINDS, "3") &&
	    inquiry->activity->cpus[cpu->cpu].raised_at[1] != NO_TIME)
		cite(inquiry, finding, FROM_TRACE, "NET_RX was raised at %s and never entered",
		     say_time(inquiry->activity->cpus[cpu->cpu].raised_at[1]).text);
	cite_log(inquiry, finding, LOGGED(LOG_LOCKUP), finding->since);
	rule_out(inquiry, finding, "the panic itself, a pause of the whole machine");
	rate(finding, CONFIDENCE_HIGH, "network work is waiting on that CPU");
	suggest_check(inquiry, finding, "bt -c %u", cpu->cpu);
	finding->next_step = NEXT_STEP;
	return finding;
}

static void check_cpu(struct inquiry *inquiry, const struct cpu_state *cpu)
{
	uint64_t held = cpu_held_for(inquiry, cpu);
	const struct net_device *polled;

	if (!is_long(inquiry, held) || napi_holding(inquiry, cpu, &polled))
		return;
	vec_each(device, &inquiry->snapshot->devices->all) {
		if (is_listed_on(device, cpu)) {
			report_cpu(inquiry, device, cpu, held);
		} else if (device_should_work(device) && interrupts_on(device, cpu) &&
			   is_long(inquiry, age_before_panic(inquiry, cpu->tick_overdue))) {
			struct finding *finding = report_cpu(inquiry, device, cpu, held);

			cite(inquiry, finding, FROM_STATE,
			     "that CPU has taken most of this device's interrupts");
			leave_open(inquiry, finding, "cpu-not-scheduled",
				   "in a guest, the host may not have run that CPU");
			if (!ongoing_stall_of(inquiry, device))
				rate(finding, CONFIDENCE_MEDIUM,
				     "an interrupt that is held off leaves no mark in memory");
		}
	}
	vec_each(finding, &inquiry->found)
		if ((*finding)->cpu == (int32_t)cpu->cpu)
			return;
	if (cpu->pending.value & NET_SOFTIRQS)
		report_cpu(inquiry, NULL, cpu, held);
	else
		doubt(inquiry, NULL,
		      "CPU %u was held by %s for %s, though no network work shows there "
		      "(bt -c %u)",
		      cpu->cpu, say_task(inquiry, &cpu->current), say_duration(held).text,
		      cpu->cpu);
}

static void check_thread(struct inquiry *inquiry, const struct net_device *device,
			 const struct napi *napi)
{
	const struct task *thread = &napi->thread;

	if (!napi->scheduled || thread->state != 'R' || thread->on_cpu || thread->cpu == NO_INDEX ||
	    (size_t)thread->cpu >= inquiry->snapshot->cpus.count)
		return;

	const struct task *holder = &inquiry->snapshot->cpus.items[thread->cpu].current;
	uint64_t waited = age_before_panic(inquiry, thread->waiting_for);

	if (!is_long(inquiry, waited))
		return;

	struct finding *finding =
		report(inquiry, CLASS_SOFTIRQ_STARVED, device, "NAPI thread kept off CPU %d by %s",
		       thread->cpu, say_task(inquiry, holder));

	finding->cpu = thread->cpu;
	date_by_age(inquiry, finding, waited);
	cite(inquiry, finding, FROM_STATE, "the NAPI is %s; its thread %s has been runnable for %s",
	     napi->state_names, say_task(inquiry, thread), say_duration(waited).text);
	cite(inquiry, finding, FROM_STATE, "CPU %d has run %s for %s", thread->cpu,
	     say_task(inquiry, holder), say_duration(holder->running_for).text);
	rate(finding, CONFIDENCE_HIGH, "the scheduler's own stamp dates the wait");
	suggest_check(inquiry, finding, "runq -c %d", thread->cpu);
	finding->next_step = NEXT_STEP;
}

static void check_past(struct inquiry *inquiry, uint32_t cpu)
{
	const struct cpu_activity *traced = &inquiry->activity->cpus[cpu];
	struct episode wait = traced->longest_wait;
	int32_t behind = traced->waited_behind;

	if (!inquiry->trace_is_current && traced->raised_at[1] != NO_TIME &&
	    is_long(inquiry, activity_awake_time(inquiry->activity, traced->raised_at[1],
						 inquiry->trace_end)) &&
	    !is_long(inquiry, cpu_held_for(inquiry, &inquiry->snapshot->cpus.items[cpu]))) {
		wait = (struct episode){ traced->raised_at[1], inquiry->trace_end, 1 };
		behind = traced->raised_behind[1];
	}
	if (!wait.count)
		return;

	struct finding *finding = report(inquiry, CLASS_SOFTIRQ_STARVED,
					 device_of_name(inquiry, traced->polled_after_wait),
					 "network softirq waiting on CPU %u", cpu);

	finding->cpu = (int32_t)cpu;
	date_by_episode(inquiry, finding, wait);
	finding->ongoing = known(false);
	finding->until = wait.until == inquiry->trace_end ? NO_TIME : wait.until;
	cite(inquiry, finding, FROM_TRACE, "raised at %s, while %d:%s ran; not entered before %s",
	     say_time(wait.from).text, behind, comm_of(&inquiry->trace->comms, behind),
	     say_time(wait.until).text);
	cite_log(inquiry, finding, LOGGED(LOG_LOCKUP), NO_TIME);
	rule_out(inquiry, finding, "a pause of the whole machine");
	rate(finding, CONFIDENCE_HIGH, "other events went on during the wait");
	suggest_check(inquiry, finding, "netdev_times events cpu=%u since=%s until=%s", cpu,
		      say_time(wait.from).text, say_time(wait.until + 1000).text);
	finding->next_step = "find out what that task was doing; the NIC is not at fault";
}

void check_softirq_starved(struct inquiry *inquiry)
{
	vec_each(device, &inquiry->snapshot->devices->all)
		vec_each(napi, &device->napis)
			check_thread(inquiry, device, napi);
	vec_each(cpu, &inquiry->snapshot->cpus) {
		check_cpu(inquiry, cpu);
		if (sees(inquiry, KIND(EV_SOFTIRQ_RAISE) | KIND(EV_SOFTIRQ_ENTRY), "3"))
			check_past(inquiry, cpu->cpu);
	}
}
