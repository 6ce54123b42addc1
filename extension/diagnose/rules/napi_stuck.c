// SPDX-License-Identifier: GPL-2.0-or-later
/* A NAPI that nothing will poll, that polls for ever in vain, or whose poll never returns. */
#include "diagnose/rules.h"

#define FEWEST_SPINS 1000
#define NEXT_STEP(what) "give this to the driver's maintainers: " what

bool napi_is_unowned(const struct napi *napi)
{
	return napi->scheduled && known_zero(napi->linked) && !napi->busy_polled &&
	       !(napi->threaded && (napi->thread_woken || napi->thread.state != 'S'));
}

/* The core unlinks a NAPI while it polls it, so one being polled looks unowned. */
const struct napi *napi_holding(const struct inquiry *inquiry, const struct cpu_state *cpu,
				const struct net_device **owner)
{
	const struct napi *found = NULL;
	bool found_here = false;

	if (!cpu->in_softirq.value)
		return NULL;
	vec_each(device, &inquiry->snapshot->devices->all) {
		bool here = false;

		vec_each(irq, &device->irqs)
			here |= irq->busiest_cpu == (int32_t)cpu->cpu;
		vec_each(napi, &device->napis) {
			if (napi_is_unowned(napi) && (!found || (here && !found_here))) {
				found = napi;
				found_here = here;
				*owner = device;
			}
		}
	}
	return found;
}

static struct finding *report_napi(struct inquiry *inquiry, const struct net_device *device,
				   const struct napi *napi, const char *summary)
{
	struct finding *finding = report(inquiry, CLASS_NAPI_STUCK, device, "%s", summary);

	cite(inquiry, finding, FROM_STATE, "the NAPI of %s is %s%s",
	     napi->poll ? napi->poll : "an unknown function", napi->state_names,
	     napi_is_unowned(napi) ? ", and on no poll list" : "");
	suggest_check(inquiry, finding, "struct napi_struct.state,poll_list %" PRIx64,
		      napi->address);
	return finding;
}

static const struct napi *check_endless_poll(struct inquiry *inquiry, const struct cpu_state *cpu)
{
	uint64_t held = cpu_held_for(inquiry, cpu);
	const struct net_device *device;
	const struct napi *napi =
		is_long(inquiry, held) ? napi_holding(inquiry, cpu, &device) : NULL;

	if (!napi)
		return NULL;

	struct finding *finding = report_napi(inquiry, device, napi, "stuck inside a NAPI poll");

	finding->cpu = (int32_t)cpu->cpu;
	date_by_age(inquiry, finding, held);
	cite(inquiry, finding, FROM_STATE, "CPU %u has been inside one softirq for %s", cpu->cpu,
	     say_duration(held).text);
	rate(finding, CONFIDENCE_MEDIUM, "the CPU's stack will show whether it is this poll");
	if (sees(inquiry, SOFTIRQ_KINDS, "3") &&
	    inquiry->activity->cpus[cpu->cpu].in_net_rx_since != NO_TIME) {
		cite(inquiry, finding, FROM_TRACE, "CPU %u entered NET_RX at %s and never left",
		     cpu->cpu, say_time(inquiry->activity->cpus[cpu->cpu].in_net_rx_since).text);
		rate(finding, CONFIDENCE_HIGH, "the trace and the state agree");
	}
	cite_log(inquiry, finding, LOGGED(LOG_LOCKUP), finding->since);
	rule_out(inquiry, finding, "a poll that was merely running at the panic");
	suggest_check(inquiry, finding, "bt -c %u", cpu->cpu);
	finding->next_step = NEXT_STEP("the stack shows where the poll loops");
	return napi;
}

static size_t cpus_that_may_poll(const struct inquiry *inquiry)
{
	size_t count = 0;

	vec_each(cpu, &inquiry->snapshot->cpus)
		count += !known_zero(cpu->in_softirq) || cpu->softirqs_disabled.value;
	return count;
}

static bool may_be_in_passing(const struct inquiry *inquiry, const struct net_device *device)
{
	if (cpus_that_may_poll(inquiry))
		return true;
	vec_each(irq, &device->irqs)
		if (irq->in_progress)
			return true;
	return false;
}

static void check_unowned(struct inquiry *inquiry, const struct net_device *device,
			  const struct napi *napi)
{
	const struct stall *stall = ongoing_stall_of(inquiry, device);
	const struct napi_activity *traced = traced_napi(inquiry, napi);
	uint64_t last_poll = traced ? recent_last(&traced->polls) : NO_TIME;
	bool long_unpolled = traced && sees(inquiry, KIND(EV_POLL), device->name) &&
			     is_long(inquiry, silent_for(inquiry, last_poll));
	bool in_passing = may_be_in_passing(inquiry, device);

	/* A poll may have been running at the panic, even beside a stuck queue. */
	if (in_passing && !(stall && long_unpolled))
		return;
	if (!inquiry->snapshot->marks_unused_napis && !traced && device->napis.count > 1 &&
	    !stall) {
		doubt(inquiry, device,
		      "napi_struct %" PRIx64
		      " is stuck, or was never enabled; this kernel does not "
		      "say which",
		      napi->address);
		return;
	}

	struct finding *finding =
		report_napi(inquiry, device, napi, "NAPI scheduled and never polled");

	if (long_unpolled)
		cite(inquiry, finding, FROM_TRACE, "its last poll ended at %s",
		     say_time(last_poll).text);
	if (stall)
		date_by_stall(finding, stall);
	rule_out(inquiry, finding, "a disabled, threaded or busy-polled NAPI");
	if (in_passing)
		rate(finding, CONFIDENCE_MEDIUM, "a CPU may have begun to poll it just then");
	else
		rate(finding, CONFIDENCE_HIGH, "no CPU was in a softirq or in its interrupt");
	finding->next_step = NEXT_STEP("a poll returned early without napi_complete_done(), or "
				       "napi_schedule_prep() had no __napi_schedule()");
}

static void check_spinning(struct inquiry *inquiry, const struct net_device *device,
			   const struct napi *napi)
{
	const struct napi_activity *traced = traced_napi(inquiry, napi);

	/* XDP and AF_XDP handle packets that have no skb. */
	if (!traced || device->has_xdp || !sees(inquiry, KIND(EV_RECEIVE), device->name) ||
	    !sees(inquiry, FREE_KINDS, NULL))
		return;

	struct episode spin =
		traced->spin.count >= FEWEST_SPINS ? traced->spin : traced->longest_spin;

	/* Such a spin fills the buffer fast, so all that is left of it may be short. */
	if (spin.count < FEWEST_SPINS ||
	    !(is_long(inquiry, episode_length(spin)) || spin.count + 1 >= traced->covered_polls))
		return;

	struct finding *finding = report_napi(inquiry, device, napi, "NAPI polling in vain");

	date_by_episode(inquiry, finding, spin);
	if (!finding->ongoing.known)
		finding->ongoing = known(napi->scheduled);
	cite(inquiry, finding, FROM_TRACE,
	     "%" PRIu64 " full-budget polls in a row, with no packet received or freed",
	     spin.count);
	rule_out(inquiry, finding, "real overload, XDP");
	rate(finding, CONFIDENCE_HIGH, "every receive and free was being recorded");
	suggest_check(inquiry, finding, "netdev_times rx dev=%s since=%s | head -40", device->name,
		      say_time(spin.from).text);
	finding->next_step = NEXT_STEP("the poll keeps asking to be called again");
}

/* Each CPU polls one NAPI at a time. */
static void count_unowned(struct inquiry *inquiry)
{
	size_t unowned = 0, polling = cpus_that_may_poll(inquiry);

	vec_each(device, &inquiry->snapshot->devices->all)
		vec_each(napi, &device->napis)
			unowned += device_should_work(device) && napi_is_unowned(napi);
	if (unowned > polling && polling && inquiry->snapshot->marks_unused_napis)
		doubt(inquiry, NULL,
		      "%zu NAPIs are scheduled and on no list, more than the CPUs can have been "
		      "polling; `state` shows them",
		      unowned);
}

void check_napi_stuck(struct inquiry *inquiry)
{
	struct map reported = { 0 };

	count_unowned(inquiry);

	vec_each(cpu, &inquiry->snapshot->cpus)
		map_mark(inquiry->scope, &reported, (uintptr_t)check_endless_poll(inquiry, cpu));
	vec_each(device, &inquiry->snapshot->devices->all) {
		vec_each(napi, &device->napis) {
			size_t found_before = inquiry->found.count;

			if (map_get(&reported, (uintptr_t)napi) || napi->being_disabled)
				continue;
			check_spinning(inquiry, device, napi);
			if (inquiry->found.count == found_before && device->up.value &&
			    device->present.value && napi_is_unowned(napi))
				check_unowned(inquiry, device, napi);
		}
	}
}
