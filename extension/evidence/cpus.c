// SPDX-License-Identifier: GPL-2.0-or-later
#include "evidence/coverage.h"
#include "evidence/parts.h"

static void add_wait(struct evidence *evidence, const struct cpu_evidence *cpu,
		     const struct softirq_wait *wait, uint64_t until)
{
	struct episode *episode = traced_episode(evidence, (struct streak){ wait->from, until, 1 });
	struct trace *trace = evidence->activity->trace;

	episode->ending = OVER;
	episode->until = wait->until;
	episode->maybe_earlier = !evidence->coverage.anchored;
	facts_add(evidence->scope, &episode->facts, FROM_TRACE,
		  "raised at %s, while %d:%s ran; not entered before %s", say_time(wait->from).text,
		  wait->behind, comm_of(&trace->comms, wait->behind), say_time(until).text);
	*vec_push(evidence->scope, &evidence->subjects) =
		(struct subject){ ON_SOFTIRQ_WAIT,
				  wait->polled_next ? wait->polled_next->device : NULL, .cpu = cpu,
				  .episode = episode };
}

/* A CPU's own events are whole from its last gap on, whatever the other CPUs have lost. */
static void take_trace(struct evidence *evidence, struct cpu_evidence *cpu)
{
	const struct coverage *coverage = &evidence->coverage;
	const struct cpu_state *state = cpu->state;
	const struct cpu_activity *traced = &evidence->activity->cpus[state->cpu];
	const struct softirq_wait *raised = &traced->raised[1];

	vec_each(wait, &traced->long_waits)
		add_wait(evidence, cpu, wait, wait->until);
	if (!sees(evidence, SOFTIRQ_KINDS, "3") || coverage->damaged)
		return;
	cpu->raised_at = raised->from;
	if (coverage->current) {
		uint64_t since = state->in_softirq.value && traced->in_net_rx_since != NO_TIME
					 ? traced->in_net_rx_since
				 : state->pending.value & 1 << SOFTIRQ_NET_RX ? raised->from
									      : NO_TIME;

		cpu->entered_at = traced->in_net_rx_since;
		cpu->starved_for = known_max(cpu->starved_for, elapsed(since, coverage->until));
		/* Only a trace that ran into the panic shows where a CPU that moves on was. */
		if (!cpu->in_net_rx.known &&
		    (evidence->activity->trace->buffer->recording.value ||
		     is_long(evidence, cpu->starved_for)) &&
		    (cpu->entered_at != NO_TIME || !is_long(evidence, cpu->starved_for) ||
		     at_least(elapsed(coverage->from, coverage->until), cpu->starved_for)))
			cpu->in_net_rx = known(cpu->entered_at != NO_TIME);
	} else if (!is_long(evidence, cpu->starved_for) &&
		   is_long(evidence, activity_awake_time(evidence->activity, raised->from,
							 coverage->until))) {
		add_wait(evidence, cpu, raised, coverage->until);
	}
}

void cpus_collect(struct evidence *evidence)
{
	const struct snapshot *snapshot = evidence->snapshot;

	evidence->cpus = scope_array(evidence->scope, snapshot->cpus.count, struct cpu_evidence);
	for (size_t i = 0; i < snapshot->cpus.count; i++) {
		const struct cpu_state *state = &snapshot->cpus.items[i];
		struct cpu_evidence *cpu = &evidence->cpus[i];

		*cpu = (struct cpu_evidence){
			.state = state,
			.irqs_off_for = age_before_panic(evidence, state->tick_overdue),
			.starved_for = age_before_panic(
				evidence, known_max(state->tick_overdue, state->softirqs_overdue)),
			.in_net_rx =
				known_zero(state->in_softirq) ? known(false) : state->in_net_rx,
			.entered_at = NO_TIME,
			.raised_at = NO_TIME,
		};
		*vec_push(evidence->scope, &evidence->subjects) =
			(struct subject){ ON_CPU, .cpu = cpu };
		if (evidence->activity)
			take_trace(evidence, cpu);
		evidence->cpus_polling += !known_zero(cpu->in_net_rx);
	}
	vec_each(device, &snapshot->devices->all)
		vec_each(napi, &device->napis)
			evidence->unlisted_napis += device->up.value && napi_is_unlisted(napi);
}
