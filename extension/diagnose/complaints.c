// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/complaints.h"

/* A reset and its aftermath take about this long. */
#define REACH (60 * NS_PER_SEC)
/* Probing a device and its first link take no longer. */
#define BOOT_TIME (120 * NS_PER_SEC)
#define FAILURES                                                                                   \
	(LOGGED(LOG_COMPLAINT) | LOGGED(LOG_BUS_FAULT) | LOGGED(LOG_DEVICE_ERROR) |                \
	 LOGGED(LOG_RESET_FAILED) | LOGGED(LOG_IRQ_LOST) | LOGGED(LOG_PAUSED) |                    \
	 LOGGED(LOG_RX_FAULT))

static bool is_complaint(const struct evidence *evidence, const struct logged *line)
{
	const struct device_evidence *device = evidence_of(evidence, line->device);

	if (LOGGED(line->kind) & FAILURES)
		return !device || device->state->up.value;
	if (!device || !device->state->bus_address || !device->state->up.value ||
	    !evidence->snapshot->log.items[line->index].is_error)
		return false;
	/* Some drivers reset a device that lost its link, to be rid of the packets in it. */
	if (line->kind == LOG_RESET)
		return !log_first(&device->log, LOGGED(LOG_LINK_DOWN), elapsed(REACH, line->time),
				  line->time + NS_PER_SEC);
	return line->kind == LOG_OTHER &&
	       (line->time > BOOT_TIME ||
		log_first(&device->log, LOGGED(LOG_LINK_UP), 0, line->time));
}

static bool covers(const struct finding *finding, const struct logged *line)
{
	const struct episode *episode = &finding->episode;
	bool is_about_it = line->device && finding->device == line->device;

	vec_each(fact, &episode->facts)
		if (fact->source == FROM_LOG && strstr(fact->text, line->text))
			return true;
	vec_each(device, &finding->also_on)
		is_about_it |= *device == line->device;
	return is_about_it &&
	       (episode->began.time == NO_TIME || line->time + REACH >= episode->began.time) &&
	       (episode->ending != OVER || elapsed(episode->last, line->time) <= REACH);
}

static bool is_explained(const struct findings *findings, const struct logged *line)
{
	vec_each(finding, findings)
		if (covers(*finding, line))
			return true;
	return false;
}

/* The newest is quoted. Only a few are compared with the findings, as a log can be full of them. */
static void doubt_lines(struct context *context, const struct findings *findings,
			const struct logged_lines *lines, size_t most_quoted)
{
	const struct evidence *evidence = context->evidence;
	const char *quoted = NULL;
	size_t compared = 0;

	for (size_t i = lines->count;
	     i-- && most_quoted && compared < 100 && is_recent(evidence, lines->items[i]->time);) {
		const struct logged *line = lines->items[i];

		if (line->time >= evidence->end || !is_complaint(evidence, line) ||
		    (quoted && same_but_for_numbers(quoted, line->text)))
			continue;
		compared++;
		if (is_explained(findings, line))
			continue;
		lines_add(context->scope, &context->diagnosis->doubts,
			  "no rule explains this line of the log, from %s ago: %s",
			  say_duration(elapsed(line->time, evidence->end)).text,
			  say_logged(context->scope, line));
		quoted = line->text;
		most_quoted--;
	}
}

void doubt_the_unexplained(struct context *context, const struct findings *findings)
{
	const struct evidence *evidence = context->evidence;

	vec_each(device, &evidence->snapshot->devices->all)
		if (is_selected(&context->selection, device, NO_INDEX))
			doubt_lines(context, findings, &evidence_of(evidence, device)->log, 1);
	doubt_lines(context, findings, &evidence->machine_log, 3);
}
