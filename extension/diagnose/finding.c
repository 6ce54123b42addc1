// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/finding.h"

const char *confidence_name(enum confidence confidence)
{
	return confidence == CONFIDENCE_HIGH ? "high" : "medium";
}

const char *reach_name(enum reach reach)
{
	static const char *const names[] = { "nobody", "unknown", "peer",   "program", "guest",
					     "netns",  "service", "device", "host" };

	return names[reach];
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "clear", "partial", "unknown", "fault" };

	return names[verdict];
}

const char *finding_subject(struct scope *scope, const struct finding *finding)
{
	const struct net_device *device = finding->at.device;

	/* The NIC delivered its packets, and has no part in it. */
	if (finding->stops == STOPS_PROGRAM)
		return "one program";
	if (!device && finding->at.cpu != NO_INDEX)
		return scope_printf(scope, "CPU %d", finding->at.cpu);
	if (!device)
		return "the machine";

	const char *subject = device->name;

	if (device->name_is_shared && device->namespace.known)
		subject = scope_printf(scope, "%s (%s, netns %" PRIu64 ")", subject,
				       device->driver ? device->driver : "driver unknown",
				       device->namespace.value);
	else if (device->driver)
		subject = scope_printf(scope, "%s (%s)", subject, device->driver);
	if (finding->at.queue != NO_INDEX)
		subject = scope_printf(scope, "%s txq %d", subject, finding->at.queue);
	return subject;
}

const char *finding_headline(struct scope *scope, const struct finding *finding)
{
	static const char *const endings[] = { [ONGOING] = "",
					       [END_UNKNOWN] = " (end not seen)",
					       [OVER] = " (over before the dump)" };
	const struct episode *episode = &finding->episode;
	uint64_t duration = episode_duration(episode);
	const char *lasting =
		duration == NO_TIME
			? ""
			: scope_printf(scope, " for %s%s", format_duration(duration).text,
				       episode->maybe_earlier ? " or more" : "");

	return scope_printf(scope, "%s: %s%s%s", finding_subject(scope, finding), finding->summary,
			    lasting, endings[episode->ending]);
}

const char *finding_sentence(struct scope *scope, const struct finding *finding)
{
	const struct impact *impact = &finding->impact;
	uint64_t waiting = impact->waiting.value, answered = impact->answered.value;
	const char *counts = "";

	if (impact->reach <= REACH_UNKNOWN)
		return scope_printf(scope, "%s: %s.",
				    impact->reach == REACH_NOBODY
					    ? "Nobody is hurt"
					    : "It is not known whether anyone is hurt",
				    impact->who);
	if (waiting)
		counts = scope_printf(scope, ": %" PRIu64 " connection%s waiting, and %s through",
				      waiting, waiting == 1 ? " is" : "s are",
				      answered ? scope_printf(scope, "%" PRIu64 " still get%s",
							      answered, answered == 1 ? "s" : "")
					       : "none is seen to get");
	return scope_printf(scope, "This affect%s %s%s.",
			    finding->episode.ending == ONGOING ? "s" : "ed", impact->who, counts);
}
