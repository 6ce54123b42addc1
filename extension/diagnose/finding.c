// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/finding.h"

const char *class_name(enum hang_class class)
{
	static const char *const names[CLASS_COUNT] = {
		[CLASS_SOFTIRQ_STARVED] = "softirq-starved",
		[CLASS_RESET_STUCK] = "reset-stuck",
		[CLASS_NAPI_STUCK] = "napi-stuck",
		[CLASS_IRQ_STORM] = "irq-storm",
		[CLASS_IRQ_LOST] = "irq-lost",
		[CLASS_BQL_LEAK] = "bql-leak",
		[CLASS_QUEUE_NOT_WOKEN] = "queue-not-woken",
		[CLASS_TX_NOT_COMPLETING] = "tx-not-completing",
		[CLASS_QDISC_NOT_RUN] = "qdisc-not-run",
		[CLASS_RX_STALLED] = "rx-stalled",
		[CLASS_APP_NOT_READING] = "app-not-reading",
		[CLASS_DROPS] = "drops",
	};

	return names[class];
}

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
