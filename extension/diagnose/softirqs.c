// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/softirqs.h"

#include "analysis/coverage.h"

/* A CPU's own events are whole from its last gap on, whatever the other CPUs have lost. */
static void take_trace(const struct host *host, struct cpu_softirqs *cpu)
{
	const struct coverage *coverage = &host->coverage;
	const struct cpu_state *state = cpu->state;
	const struct cpu_activity *traced = &host->activity->cpus[state->cpu];

	cpu->raised_at = traced->raised[1].from;
	if (!coverage->current)
		return;
	cpu->entered_at = traced->in_net_rx_since;

	bool is_inside = cpu->entered_at != NO_TIME;
	uint64_t since = state->in_softirq.value && is_inside	 ? cpu->entered_at
			 : state->pending.value & PENDING_NET_RX ? cpu->raised_at
								 : NO_TIME;

	if (since != NO_TIME)
		cpu->starved_for =
			longer_of(cpu->starved_for, exact_age(elapsed(since, coverage->until)));
	if (!is_unsure(cpu->in_net_rx))
		return;
	/* A CPU that moves on must be traced into the panic, and a stuck one from its start. */
	if (surely(is_stall(host, cpu->starved_for))
		    ? is_inside || silent_for(host, NO_TIME).min >= cpu->starved_for.min
		    : host->activity->trace->buffer->recording.value)
		cpu->in_net_rx = yes_if(is_inside);
}

/* A NAPI is polled on the CPU that took its interrupt, unless that CPU is known not to poll. */
static void find_poll(const struct host *host, const struct softirqs *softirqs,
		      struct cpu_softirqs *cpu)
{
	/* With fewer such NAPIs than CPUs in a softirq, this CPU may be in some other softirq. */
	bool polls = surely(cpu->in_net_rx) || softirqs->napis_on_no_list >= softirqs->cpus_polling;

	vec_each(device, &host->devices) {
		vec_each(napi, &device->napis) {
			size_t home = napi->irq ? (size_t)napi->irq->cpu : SIZE_MAX;
			bool is_home = home == cpu->state->cpu;
			bool is_polled_at_home = home < softirqs->cpus.count &&
						 possibly(softirqs->cpus.items[home].in_net_rx);

			if (!device->state->up.value || !napi_is_on_no_list(napi->state) ||
			    (!is_home && (cpu->stuck_in || is_polled_at_home || !polls)))
				continue;
			cpu->stuck_in = napi;
			cpu->stuck_on = device;
			if (is_home)
				return;
		}
	}
}

const struct softirqs *softirqs_find(const struct host *host)
{
	struct softirqs *softirqs = scope_new(host->scope, struct softirqs);
	const struct dump *dump = &host->state->dump;

	vec_each(state, &host->state->cpus) {
		struct cpu_softirqs *cpu = vec_push(host->scope, &softirqs->cpus);

		*cpu = (struct cpu_softirqs){
			state,
			sched_age(dump, state->tick_overdue,
				  "nothing dates the tick of a CPU that is idle or nohz_full"),
			.in_net_rx = known_zero(state->in_softirq) ? no(NULL)
								   : is_set(state->in_net_rx, NULL),
			.entered_at = NO_TIME,
			.raised_at = NO_TIME,
		};
		cpu->starved_for = longer_of(cpu->irqs_off_for,
					     sched_age(dump, state->softirqs_overdue, NULL));
		if (sees(host, SOFTIRQ_KINDS, "3") && !host->coverage.damaged)
			take_trace(host, cpu);
		softirqs->cpus_polling += possibly(cpu->in_net_rx) || state->busy_polls;
	}
	vec_each(device, &host->state->devices->all)
		vec_each(napi, &device->napis)
			softirqs->napis_on_no_list += device->up.value && napi_is_on_no_list(napi);
	vec_each(cpu, &softirqs->cpus)
		if (cpu->state->in_softirq.value && possibly(cpu->in_net_rx) &&
		    surely(is_stall(host, cpu->starved_for)))
			find_poll(host, softirqs, cpu);
	return softirqs;
}

struct truth napi_is_idle(const struct host_device *device, const struct host_napi *napi)
{
	struct truth idle = yes("the NAPI is idle");

	vec_each(each, &device->napis) {
		if (napi && each != napi)
			continue;
		if (each->state->scheduled)
			return no("the NAPI is scheduled");
		if (!each->state->state.known)
			idle = unsure("a NAPI's state is unreadable");
	}
	return idle;
}
