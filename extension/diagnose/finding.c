// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/finding.h"

const char *confidence_name(enum confidence confidence)
{
	static const char *const names[] = { "low", "medium", "high" };

	return names[confidence];
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "clear", "unknown", "fault" };

	return names[verdict];
}

const char *say_device(struct scope *scope, const struct net_device *device)
{
	if (!device->name_is_shared || !device->namespace.known)
		return device->name;
	return scope_printf(scope, "%s (netns %" PRIu64 ")", device->name, device->namespace.value);
}

const char *finding_subject(struct scope *scope, const struct finding *finding)
{
	const struct net_device *device = finding->device;

	if (!device && finding->cpu != NO_INDEX)
		return scope_printf(scope, "CPU %d", finding->cpu);
	if (!device)
		return "the machine";

	const char *subject = device->name;

	if (device->name_is_shared && device->namespace.known)
		subject = scope_printf(scope, "%s (%s, netns %" PRIu64 ")", subject,
				       device->driver ? device->driver : "driver unknown",
				       device->namespace.value);
	else if (device->driver)
		subject = scope_printf(scope, "%s (%s)", subject, device->driver);
	if (finding->queue != NO_INDEX)
		subject = scope_printf(scope, "%s txq %d", subject, finding->queue);
	return subject;
}
