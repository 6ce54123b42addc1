// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking a device down or resetting it never ends, or never helps. */
#include "diagnose/rule.h"
#include "util/paste.h"

/* A whole reset can take tens of seconds when the firmware is slow. */
#define SLOW_RESET_STALLS 60

static struct finding *report_blocked(struct context *context, const struct device_evidence *device)
{
	const struct evidence *evidence = context->evidence;
	const struct rtnl *rtnl = &context->snapshot->rtnl;
	const char *function = evidence->rtnl_stopping;
	struct finding *finding = report(context, "reset or close not finishing");

	finding->napi = NULL;
	finding->irq = NULL;
	cite_log(context, finding, &device->log, HANG_LINES | RESET_LINES, NO_TIME);
	finding->next_step = "give the stack of the blocked task to the driver's maintainers";
	if (!rtnl->owner.address) {
		suggest_check(context, finding, "foreach UN bt");
		return finding;
	}
	finding->task = &rtnl->owner;
	if (is_long(evidence, evidence->rtnl_held_for))
		date_by_age(context, finding, evidence->rtnl_held_for);
	cite(context, finding, FROM_STATE, "%s holds the RTNL%s%s; %zu task%s waiting for it",
	     say_task(context->scope, &rtnl->owner), function ? ", with this on its stack: " : "",
	     function ? function : "", rtnl->waiters.count,
	     rtnl->waiters.count == 1 ? " is" : "s are");
	suggest_check(context, finding, "bt %d", rtnl->owner.pid);
	return finding;
}

static const struct napi *napi_being_disabled(const struct net_device *device)
{
	vec_each(napi, &device->napis)
		if (napi->being_disabled)
			return napi;
	return NULL;
}

static struct answer on_disabling(struct context *context, const struct device_evidence *device,
				  const struct napi *napi)
{
	bool abandoned = napi_is_unlisted(napi) && !context->evidence->cpus_polling;

	if (!abandoned && !is_long(context->evidence, context->evidence->rtnl_held_for))
		return suspect(context, "a NAPI is being disabled, for an unknown time");

	struct finding *finding = report_blocked(context, device);

	cite(context, finding, FROM_STATE, "napi_disable() waits for a NAPI that is %s%s",
	     napi->state_names, abandoned ? " and that nothing will poll" : "");
	suggest_check(context, finding, "struct napi_struct.state,poll_list %" PRIx64,
		      napi->address);
	rule_out(context, finding, "a normal ifdown");
	return found(finding, CONFIDENCE_HIGH, "the NAPI's state shows the wait");
}

static struct answer on_resetting(struct context *context, const struct device_evidence *device)
{
	const struct evidence *evidence = context->evidence;
	const struct logged *last = log_last(&device->log, RESET_LINES | LINK_LINES, 0, NO_TIME);
	uint64_t age = last && (last->kind == LOG_RESET || last->kind == LOG_HANG_AND_RESET)
			       ? elapsed(last->time, evidence->end)
			       : NO_TIME;
	const char *state = say_out_of_order(context->scope, device->state);

	if (!at_least(age, SLOW_RESET_STALLS * evidence->thresholds.stall))
		return suspect(context, "a reset is under way: %s", state);

	struct finding *finding = report_blocked(context, device);

	date_by_age(context, finding, age);
	cite(context, finding, FROM_STATE, "%s", state);
	return found(finding, CONFIDENCE_HIGH, "the driver's flags and the log agree");
}

static struct answer on_device(struct context *context, const struct subject *subject)
{
	const struct evidence *evidence = context->evidence;
	const struct device_evidence *device = subject->device;
	const struct napi *napi = napi_being_disabled(device->state);

	if (napi)
		return on_disabling(context, device, napi);
	if (context->snapshot->rtnl.device == device->state && evidence->rtnl_stopping &&
	    is_slow_close(evidence))
		return found(
			report_blocked(context, device), CONFIDENCE_MEDIUM,
			"the device and the function are taken from words on the owner's stack");
	if (device->state->hardware.resetting && device->state->up.value)
		return on_resetting(context, device);
	return context->snapshot->rtnl.locked.known ? not_found("it is not being reset or closed")
						    : cannot_tell("the RTNL is unreadable");
}

static struct answer on_loop(struct context *context, const struct subject *subject)
{
	struct finding *finding =
		report(context, "hanging again despite %" PRIu64 " resets", subject->count);

	rule_out(context, finding, "one reset that worked");
	suggest_check(context, finding, "log | %s",
		      paste_grep(context->scope, finding->device->name));
	finding->next_step = "look for what survives a reset: firmware, the interrupt's route, the "
			     "switch port, or a packet that is sent again";
	return found(finding, CONFIDENCE_HIGH, "each reset is on record");
}

const struct rule reset_stuck_rule = {
	"reset-stuck",
	NO_POLLS | TX_STALLS | CLASS(CLASS_NAPI_STUCK) | CLASS(CLASS_IRQ_LOST) |
		CLASS(CLASS_LINK_FLAPPING),
	.on = { [ON_DEVICE] = on_device, [ON_RESET_LOOP] = on_loop }
};
