// SPDX-License-Identifier: GPL-2.0-or-later
/* The device is detached or off the bus, or its reset or its firmware has failed. */
#include "diagnose/rule.h"
#include "util/paste.h"

#define FAILURE_LINES (LOGGED(LOG_RESET_FAILED) | LOGGED(LOG_DEVICE_ERROR))
#define LIFE_LINES (LOGGED(LOG_LINK_UP) | LOGGED(LOG_RESET_DONE))
/* A stall that begins this close to a fault on the bus is put down to it. */
#define BUS_FAULT_REACH (30 * NS_PER_SEC)

/* The first failure since the log last showed the device alive. */
static const struct logged *standing_failure(const struct device_evidence *device)
{
	const struct logged *life = log_last(&device->log, LIFE_LINES, 0, NO_TIME);

	return log_first(&device->log, FAILURE_LINES, life ? life->time + 1 : 0, NO_TIME);
}

static const struct logged *bus_fault_at_stall(const struct device_evidence *device)
{
	uint64_t began = device->ongoing ? device->ongoing->episode.began.time : NO_TIME;

	return began == NO_TIME
		       ? NULL
		       : log_first(&device->log, LOGGED(LOG_BUS_FAULT),
				   elapsed(BUS_FAULT_REACH, began), began + BUS_FAULT_REACH);
}

static struct finding *report_lost(struct context *context, const struct device_evidence *device,
				   const char *summary, const struct logged *line)
{
	const struct net_device *state = device->state;
	struct finding *finding = report(context, "%s", summary);
	uint64_t since = min_u64(line ? line->time : NO_TIME,
				 device->ongoing ? device->ongoing->episode.began.time : NO_TIME);

	date_by_age(context, finding, elapsed(since, context->evidence->end));
	if (!device_should_work(state) || state->hardware.failed)
		cite(context, finding, FROM_STATE, "%s",
		     state->up.value ? say_out_of_order(context->scope, state) : "it is down");
	if (state->bus_error)
		cite(context, finding, FROM_STATE, "the PCI core has %s as %s", state->bus_address,
		     state->bus_error);
	cite_log(context, finding, &device->log, FAILURE_LINES | LOGGED(LOG_BUS_FAULT), since);
	suggest_check(
		context, finding, "log | %s",
		paste_grep(context->scope, state->bus_address ? state->bus_address : state->name));
	suggest_check(context, finding, "struct net_device.name,state %" PRIx64, state->address);
	finding->next_step = scope_printf(
		context->scope,
		"look for PCIe errors in the BMC's log, and take the NIC to its vendor%s%s",
		state->hardware.firmware ? "; its firmware is " : "",
		state->hardware.firmware ? state->hardware.firmware : "");
	return finding;
}

static struct answer on_detached(struct context *context, const struct device_evidence *device)
{
	const struct net_device *state = device->state;

	if (state->runtime_suspended)
		return not_found("it is detached to save power");
	if (state->hardware.resetting)
		return not_found("it is detached for a reset");
	if (context->snapshot->rtnl.locked.value)
		return suspect(context, "it is detached, perhaps only while it is reconfigured");

	struct finding *finding = report_lost(context, device, "device detached", NULL);

	leave_open(context, finding, "recovery", "its driver may be in the middle of a recovery");
	return found(finding, CONFIDENCE_MEDIUM, "it is up and detached, and the log says not why");
}

static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct device_evidence *device = subject->device;
	const struct net_device *state = device->state;
	const struct logged *failure = standing_failure(device);
	const struct logged *bus_fault = bus_fault_at_stall(device);
	bool is_failed = state->hardware.failed || state->bus_error;

	if (!state->present.known)
		return cannot_tell("a device's state is unreadable");
	/* A driver that gives up may close the device itself. */
	if (!state->up.value && !(failure && is_recent(context->evidence, failure->time))) {
		if (is_failed || failure)
			note(context, "it has failed, but is down");
		return not_found("it is administratively down");
	}
	if (failure && (is_failed || !device_should_work(state) || device->ongoing))
		return found(report_lost(context, device,
					 failure->kind == LOG_RESET_FAILED || device->stalls.count
						 ? "device lost, and no reset brought it back"
						 : "device lost",
					 failure),
			     CONFIDENCE_HIGH, "the log reports it, and it has not worked since");
	if (is_failed)
		return found(report_lost(context, device, "device lost", bus_fault),
			     CONFIDENCE_HIGH, "its driver or the PCI core has marked it as failed");
	if (bus_fault)
		return found(
			report_lost(context, device, "stopped by a PCIe or IOMMU fault", bus_fault),
			CONFIDENCE_MEDIUM, "the stall began at about the time of the fault");
	if (!state->present.value)
		return on_detached(context, device);
	return not_found(failure ? "it failed once, but is attached and has carrier"
				 : "it is attached, and no failure is on record");
}

const struct rule device_lost_rule = { "device-lost",
				       NO_POLLS | TX_STALLS | CLASS(CLASS_RESET_STUCK) |
					       CLASS(CLASS_IRQ_LOST) | CLASS(CLASS_LINK_FLAPPING),
				       .on[ON_DEVICE] = on_device };
