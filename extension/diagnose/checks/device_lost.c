// SPDX-License-Identifier: GPL-2.0-or-later
/* The device is detached or off the bus, or its reset or its firmware has failed. */
#include "diagnose/check.h"
#include "util/paste.h"

THRESHOLD(bus_fault_near_stall, 30, SECONDS,
	  "a stall that begins this close to a PCIe, IOMMU or firmware fault is put down to it");

#define FAILURE_LINES (LOGGED(LOG_RESET_FAILED) | LOGGED(LOG_DEVICE_ERROR))

static struct finding *report_lost(struct context *context, const struct host_device *device,
				   const char *summary, const struct logged *line)
{
	const struct net_device *state = device->state;
	const struct stall *stall = stalls_of(context, device)->ongoing;
	const char *firmware = state->hardware.firmware;
	struct finding *finding = report(context, "%s", summary);
	uint64_t since =
		min_u64(line ? line->time : NO_TIME, stall ? stall->episode.began : NO_TIME);

	finding->stops = STOPS_LINK;
	finding->episode = episode_of_age(context->host, age_of(context->host, since));
	if (!device_should_work(state) || state->hardware.failed)
		cite(context, finding, FROM_STATE, "%s",
		     format_out_of_order(context->scope, state));
	if (state->bus_error)
		cite(context, finding, FROM_STATE, "the PCI core has %s as %s", state->bus_address,
		     state->bus_error);
	cite_log(context, finding, &device->log, FAILURE_LINES | LOGGED(LOG_BUS_FAULT), since);
	suggest(context, finding, "log | %s",
		paste_grep(context->scope, state->bus_address ? state->bus_address : state->name));
	suggest(context, finding, "struct net_device.name,state %" PRIx64, state->address);
	finding->next_step =
		device_is_emulated(state)
			? "look at the hypervisor's log for this guest's NIC and its backend"
			: compose(context,
				  "look for PCIe errors in the BMC's log, and take the NIC to "
				  "its vendor%s%s",
				  firmware ? "; its firmware is " : "", firmware ? firmware : "");
	return finding;
}

static struct answer on_detached(struct context *context, const struct host_device *device)
{
	if (device->state->runtime_suspended || device->state->hardware.resetting)
		return ok("it is detached to save power, or for a reset");
	if (context->state->rtnl.locked.value)
		return suspect(context, "it is detached, perhaps only while it is reconfigured");

	struct finding *finding = report_lost(context, device, "device detached", NULL);

	leave_open(context, finding, "recovery", "its driver may be in the middle of a recovery");
	return fault(finding, CONFIDENCE_MEDIUM, "it is up and detached, and the log says not why");
}

/* A driver may get over a failure without a word, so its flags outrank an old line. */
static const struct logged *standing_failure(const struct host *host,
					     const struct host_device *device, uint64_t stall_began)
{
	const struct net_device *state = device->state;
	const struct logged *working =
		log_last(&device->log, LOGGED(LOG_LINK_UP) | LOGGED(LOG_RESET_DONE), 0, NO_TIME);
	uint64_t since = working ? working->time + 1 : 0;

	if (state->hardware.tells_failure && !state->hardware.failed && !state->bus_error &&
	    !state->hardware.resetting && state->present.value && host->end != NO_TIME) {
		const struct logged *link_lost =
			log_last(&device->log, LOGGED(LOG_LINK_DOWN), since, NO_TIME);
		uint64_t trouble = min_u64(stall_began, link_lost ? link_lost->time : NO_TIME);

		since = max_u64(since,
				min_u64(elapsed(host->thresholds.recent, host->end),
					elapsed(threshold(host, bus_fault_near_stall), trouble)));
	}
	return log_first(&device->log, FAILURE_LINES, since, NO_TIME);
}

static struct answer on_device(struct context *context, const struct host_device *device)
{
	const struct net_device *state = device->state;
	const struct device_stalls *stalls = stalls_of(context, device);
	uint64_t began = stalls->ongoing ? stalls->ongoing->episode.began : NO_TIME;
	const struct logged *failure = standing_failure(context->host, device, began);
	uint64_t near = threshold(context->host, bus_fault_near_stall);
	const struct logged *bus_fault = began == NO_TIME
						 ? NULL
						 : log_first(&device->log, LOGGED(LOG_BUS_FAULT),
							     elapsed(near, began), began + near);
	bool is_failed = state->hardware.failed || state->bus_error;

	if (!state->present.known)
		return not_checked("a device's state is unreadable");
	/* A driver that gives up may close the device itself. */
	if (!state->up.value && !(failure && is_recent(context->host, failure->time))) {
		if (is_failed || failure)
			note(context, "it has failed, but is down");
		return ok("it is administratively down");
	}
	if (failure && (is_failed || !device_should_work(state) || stalls->ongoing))
		return fault(report_lost(context, device,
					 failure->kind == LOG_RESET_FAILED || stalls->all.count
						 ? "device lost, and no reset brought it back"
						 : "device lost",
					 failure),
			     CONFIDENCE_HIGH, "the log reports it, and it has not worked since");
	if (is_failed)
		return fault(report_lost(context, device, "device lost", bus_fault),
			     CONFIDENCE_HIGH, "its driver or the PCI core has marked it as failed");
	if (bus_fault)
		return fault(
			report_lost(context, device, "stopped by a PCIe or IOMMU fault", bus_fault),
			CONFIDENCE_MEDIUM, "the stall began at about the time of the fault");
	return state->present.value ? ok("it is attached, and no failure stands")
				    : on_detached(context, device);
}

static const struct check device_lost = { "device-lost", LAYER_BUS, .on_device = on_device };
CHECK(device_lost);
