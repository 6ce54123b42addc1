// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/diagnose.h"

#include "diagnose/fold.h"
#include "diagnose/rules.h"

static const struct rule {
	void (*check)(struct inquiry *inquiry);
	/* The events without which the class can hardly be seen. */
	uint32_t needs;
} rules[CLASS_COUNT] = {
	[CLASS_SOFTIRQ_STARVED] = { check_softirq_starved, 0 },
	[CLASS_RESET_STUCK] = { check_reset_stuck, 0 },
	[CLASS_NAPI_STUCK] = { check_napi_stuck, 0 },
	[CLASS_IRQ_STORM] = { check_irq_storm, KIND(EV_IRQ_ENTRY) | KIND(EV_RECEIVE) },
	[CLASS_IRQ_LOST] = { check_irq_lost, 0 },
	[CLASS_BQL_LEAK] = { check_bql_leak, 0 },
	[CLASS_QUEUE_NOT_WOKEN] = { check_queue_not_woken, 0 },
	[CLASS_TX_NOT_COMPLETING] = { check_tx_not_completing, 0 },
	[CLASS_QDISC_NOT_RUN] = { check_qdisc_not_run, 0 },
	[CLASS_RX_STALLED] = { check_rx_stalled, KIND(EV_RECEIVE) },
	[CLASS_APP_NOT_READING] = { check_app_not_reading, 0 },
	[CLASS_DROPS] = { check_drops, KIND(EV_KFREE) },
};

static void take_trace(struct inquiry *inquiry, const struct choice *choice)
{
	struct diagnosis *diagnosis = inquiry->diagnosis;

	diagnosis->no_trace = choice->problem;
	if (choice->problem)
		return;
	if (!choice->trace->buffer->clock_in_ns) {
		diagnosis->no_trace = scope_printf(inquiry->scope,
						   "the trace clock is %s, which counts ticks, so "
						   "the trace cannot time a stall",
						   choice->trace->buffer->clock);
		return;
	}
	inquiry->trace = diagnosis->trace = choice->trace;
	inquiry->frees_are_deferred = kernel_defers_frees(choice->trace->target);
	trace_plan_passes(inquiry->trace, 1);
	inquiry->activity = activity_collect(inquiry->trace, inquiry->snapshot,
					     inquiry->thresholds.stall, inquiry->thresholds.storm);
}

static void doubt_what_is_unreadable(struct inquiry *inquiry, const struct choice *choice)
{
	const struct snapshot *snapshot = inquiry->snapshot;
	bool cpus_known = true;

	vec_each(cpu, &snapshot->cpus)
		cpus_known &= cpu->backlog.known;
	if (!snapshot->devices->complete)
		doubt(inquiry, NULL, "not all devices could be listed");
	if (!snapshot->hz.known || snapshot->now == NO_TIME)
		doubt(inquiry, NULL, "the kernel's clocks are unreadable, so nothing can be dated");
	if (!snapshot->log_known || !snapshot->irqs_known || !cpus_known)
		doubt(inquiry, NULL, "%s could not be read",
		      !cpus_known	    ? "some CPU's state"
		      : snapshot->log_known ? "some interrupts' state"
					    : "the kernel log");
	if (choice->trace && buffer_is_damaged(choice->trace->buffer))
		doubt(inquiry, NULL,
		      "the trace is damaged, and the lost events could hold a fault");
	vec_each(device, &snapshot->devices->all) {
		inquiry->diagnosis->devices_examined += filter_wants(inquiry->filter, device);
		if (device->damaged)
			doubt(inquiry, same_text(device->name, "?") ? NULL : device,
			      "net_device %" PRIx64 " is damaged or not all in the dump",
			      device->address);
		else if (same_text(device->driver, "virtio_net") && !device->rings.count &&
			 device_should_work(device))
			note(inquiry, device,
			     "its rings were not checked; try `mod -s virtio_ring`");
		else if (device->bus_address && device->up.value && !device_should_work(device))
			note(inquiry, device, "it is up, but %s",
			     device->present.value ? "has no carrier" : "detached or suspended");
	}
}

struct diagnosis *diagnose(struct snapshot *snapshot, const struct choice *choice,
			   struct thresholds thresholds, const struct filter *filter)
{
	struct scope *scope = snapshot->target->scope;
	struct diagnosis *diagnosis = scope_new(scope, struct diagnosis);
	struct inquiry inquiry = { .scope = scope,
				   .snapshot = snapshot,
				   .thresholds = thresholds,
				   .filter = filter,
				   .diagnosis = diagnosis };

	snapshot_find_full_sockets(snapshot);
	take_trace(&inquiry, choice);
	inquiry_set_times(&inquiry);
	doubt_what_is_unreadable(&inquiry, choice);
	stalls_find(&inquiry);
	for (enum hang_class class = 0; class < CLASS_COUNT; class ++) {
		uint32_t recorded =
			inquiry.trace && inquiry.trace_end != NO_TIME ? inquiry.trace->recorded : 0;

		if (!target_cancelled(snapshot->target))
			rules[class].check(&inquiry);
		if ((rules[class].needs & ~recorded) ||
		    (class == CLASS_APP_NOT_READING && !snapshot->sockets_known))
			*vec_push(scope, &diagnosis->unchecked) = class_name(class);
	}
	fold_findings(&inquiry);
	diagnosis->verdict = diagnosis->findings.count ? VERDICT_FAULT
			     : diagnosis->doubts.count ? VERDICT_UNKNOWN
						       : VERDICT_CLEAR;
	return diagnosis;
}
