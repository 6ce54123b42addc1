// SPDX-License-Identifier: GPL-2.0-or-later
/* The device has work to report, and its interrupt does not get through. */
#include "diagnose/rules.h"

#define SUMMARY "interrupt not arriving"
#define NEXT_STEP "check the interrupt's mask and route: MSI-X table, IOMMU, affinity, hypervisor"

static void cite_line(struct inquiry *inquiry, struct finding *finding, const struct irq_line *line)
{
	cite(inquiry, finding, FROM_STATE, "irq %d (%s): depth %s, %smasked, count %s",
	     line->number, line->name, say_number(line->depth).text, line->masked ? "" : "not ",
	     say_number(line->count).text);
	suggest_check(inquiry, finding, "struct irq_desc.depth,irq_common_data %" PRIx64,
		      line->address);
}

/* A line that never fired may be a spare, for wake-up or a queue that is not in use. */
static const struct irq_line *switched_off_line(const struct net_device *device, bool *all_are)
{
	const struct irq_line *found = NULL;

	*all_are = true;
	vec_each(line, &device->irqs) {
		bool off = line->depth.value || (line->masked && !line->in_progress);

		if (off && !found && !known_zero(line->count))
			found = line;
		*all_are &= off;
	}
	return found;
}

static bool host_is_done(const struct virtio_ring *ring)
{
	return ring &&
	       (uint16_t)(ring->used - ring->reaped) > (uint16_t)(ring->offered - ring->used);
}

/* Packets were received, or were reaped by later sends, while no interrupt came. */
static bool worked_without_interrupts(const struct inquiry *inquiry, const struct stall *stall)
{
	const struct net_device *device = stall->device;

	if (!known_zero(interrupts_during(inquiry, stall)))
		return false;

	uint64_t last = known_max(recent_last(stall->traced_device->interrupts),
				  inquiry->trace->covered_from);

	vec_each(ring, &device->rings)
		if (ring_is_input(device, ring) && ring->used != ring->reaped)
			return true;
	return stall->hold->after != NO_TIME &&
	       is_long(inquiry, 4 * elapsed(last, stall->hold->after));
}

/* A host that was stuck hands everything back when the kdump kernel resets the device. */
static bool host_was_done(const struct inquiry *inquiry, const struct stall *stall)
{
	return host_is_done(stall->queue->ring) && !stall->device->frees_lazily &&
	       !later_sends_reaped_nothing(inquiry, stall->device, stall->hold) &&
	       (!inquiry->snapshot->saved_by_kdump || worked_without_interrupts(inquiry, stall));
}

static void check_stall(struct inquiry *inquiry, struct stall *stall)
{
	const struct net_device *device = stall->device;
	const struct hold *hold = stall->hold;
	bool all_off;
	const struct irq_line *line = switched_off_line(device, &all_off);
	bool ring_done = host_was_done(inquiry, stall);
	bool reaped_unasked = hold && hold->ended_in_softirq && !hold->outlived_timeout &&
			      known_zero(interrupts_during(inquiry, stall));

	if (stall->ongoing.value ? !(line || ring_done) || !napis_are_idle(device) ||
					   known_zero(stall->queue->bytes_in_flight)
				 : !reaped_unasked)
		return;

	struct finding *finding = report_stall(inquiry, stall, CLASS_IRQ_LOST, SUMMARY);

	finding->next_step = NEXT_STEP;
	if (!stall->ongoing.value) {
		cite(inquiry, finding, FROM_TRACE,
		     "a poll that no interrupt had asked for reaped it");
		leave_open(inquiry, finding, "deferred-interrupts",
			   "the driver may put off its interrupts on purpose");
		rate(finding, CONFIDENCE_MEDIUM, "the trace cannot show when the device finished");
	} else if (line) {
		cite_line(inquiry, finding, line);
		rule_out(inquiry, finding, "a stuck NAPI, carrier loss");
		rate(finding, all_off || ring_done ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM,
		     all_off || ring_done ? "the kernel has the line switched off"
					  : "a line is off, but may serve another queue");
		finding->next_step = "find the disable_irq() or mask that was never undone";
	} else {
		rule_out(inquiry, finding, "the host or backend, a stuck NAPI");
		rate(finding, CONFIDENCE_HIGH,
		     "the ring holds finished work, and the NAPI is idle");
		suggest_check(inquiry, finding, "netdev_times state dev=%s", device->name);
	}
}

/* The host goes on filling a ring after the panic, so a full one needs the trace's silence too. */
static void check_input_rings(struct inquiry *inquiry, const struct net_device *device)
{
	const struct device_activity *traced = traced_device(inquiry, device);

	if (!traced || !traced->interrupts->total || !sees_interrupts(inquiry, device) ||
	    !is_long(inquiry, silent_for(inquiry, recent_last(traced->interrupts))))
		return;
	vec_each(ring, &device->rings) {
		if (!ring_is_input(device, ring) || !host_is_done(ring))
			continue;

		struct finding *finding = report(inquiry, CLASS_IRQ_LOST, device, SUMMARY);
		uint64_t last = recent_last(traced->interrupts);

		finding->since = last;
		finding->duration = silent_for(inquiry, last);
		cite(inquiry, finding, FROM_TRACE, "its last interrupt came at %s",
		     say_time(last).text);
		cite(inquiry, finding, FROM_STATE,
		     "ring %s holds %u received packets that nobody took; the NAPI is idle",
		     ring->name, (uint16_t)(ring->used - ring->reaped));
		leave_open(inquiry, finding, "after-the-panic",
			   "they may all have arrived after the panic");
		rate(finding, CONFIDENCE_MEDIUM, "the ring does not say when they arrived");
		suggest_check(inquiry, finding, "netdev_times state dev=%s", device->name);
		finding->next_step = NEXT_STEP;
		return;
	}
}

static void check_without_stall(struct inquiry *inquiry, const struct net_device *device)
{
	bool all_off;
	const struct irq_line *line = switched_off_line(device, &all_off);

	if (!line || !line->depth.value) {
		check_input_rings(inquiry, device);
		return;
	}
	if (!all_off) {
		doubt(inquiry, device,
		      "irq %d (%s) was in use and is disabled, with no NAPI running", line->number,
		      line->name);
		return;
	}

	struct finding *finding = report(inquiry, CLASS_IRQ_LOST, device, SUMMARY);

	cite_line(inquiry, finding, line);
	leave_open(inquiry, finding, "deferred-interrupts",
		   "the driver may poll by timer on purpose");
	rate(finding, CONFIDENCE_MEDIUM,
	     "the line is off and the NAPI idle, but no work is seen waiting");
	finding->next_step = "find the disable_irq() that was never undone";
}

void check_irq_lost(struct inquiry *inquiry)
{
	vec_each(stall, &inquiry->stalls)
		check_stall(inquiry, *stall);
	vec_each(device, &inquiry->snapshot->devices->all) {
		const struct stall *stall = ongoing_stall_of(inquiry, device);

		if (device_should_work(device) && napis_are_idle(device) &&
		    !(stall && stall->explained))
			check_without_stall(inquiry, device);
	}
}
