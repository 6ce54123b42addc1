// SPDX-License-Identifier: GPL-2.0-or-later
#include "diagnose/doubts.h"

THRESHOLD(error_near_finding, 60, SECONDS,
	  "a device's error this close to one of its findings, or to a loss of its carrier, "
	  "belongs to that");
THRESHOLD(boot_takes, 120, SECONDS,
	  "an error that a driver logs this soon after the boot, and before its first link, is "
	  "about probing the device");

/* A log can be full of errors, so only the newest are compared with the findings. */
#define MAX_LINES_COMPARED 100
#define MAX_MACHINE_LINES_QUOTED 3

#define ERROR_LINES                                                                                \
	(LOGGED(LOG_ERROR) | LOGGED(LOG_BUS_FAULT) | LOGGED(LOG_DEVICE_ERROR) |                    \
	 LOGGED(LOG_RESET_FAILED) | LOGGED(LOG_IRQ_LOST) | LOGGED(LOG_PAUSED) |                    \
	 LOGGED(LOG_RX_FAULT))

void doubt_the_damaged(struct context *context)
{
	struct lines *doubts = &context->diagnosis->doubts;

	vec_each(gap, &context->host->gaps)
		*vec_push(context->scope, doubts) = *gap;
	vec_each(device, &context->state->devices->all) {
		struct location at = at_device(device);

		if ((device->damaged || device->hardware.rings_damaged) &&
		    (same_text(device->name, "?") || is_selected(&context->selection, &at)))
			lines_add(context->scope, doubts,
				  "%s: %snet_device %" PRIx64 " is damaged or not all in the dump",
				  format_device(context->scope, device),
				  device->damaged ? "" : "a ring of ", device->address);
	}
}

/* "nfs: server NAME not responding" is taken back by a later "nfs: server NAME OK". */
static bool nfs_server_is_back(const struct host *host, const struct logged *line)
{
	size_t named = strlen(NFS_SERVER) + strcspn(line->text + strlen(NFS_SERVER), " ");
	const struct logged_lines *lines = &host->machine_log;

	for (size_t i = lines->count; i-- && lines->items[i] != line;)
		if (strncmp(lines->items[i]->text, line->text, named + 1) == 0)
			return same_text(lines->items[i]->text + named, " OK");
	return false;
}

static bool is_error(const struct host *host, const struct logged *line)
{
	const struct host_device *device = host_device(host, line->device);

	if (starts_with(line->text, NFS_SERVER))
		return line->kind == LOG_ERROR && !nfs_server_is_back(host, line);
	if (LOGGED(line->kind) & ERROR_LINES)
		return !device || device->state->up.value;
	if (!device || !device->state->bus_address || !device->state->up.value ||
	    !host->state->log.items[line->index].is_error)
		return false;
	/* Some drivers reset a device that lost its link, to be rid of the packets in it. */
	if (line->kind == LOG_RESET)
		return !log_first(&device->log, LOGGED(LOG_LINK_DOWN),
				  elapsed(threshold(host, error_near_finding), line->time),
				  line->time + NS_PER_SEC);
	return line->kind == LOG_OTHER &&
	       (line->time > threshold(host, boot_takes) ||
		log_first(&device->log, LOGGED(LOG_LINK_UP), 0, line->time));
}

static bool accounts_for(const struct host *host, const struct finding *finding,
			 const struct logged *line)
{
	const struct episode *episode = &finding->episode;
	uint64_t near = threshold(host, error_near_finding);
	bool is_about_it = line->device && finding->at.device == line->device;

	if (finding->is_doubt || finding->impact.reach <= REACH_UNKNOWN)
		return false;
	vec_each(fact, &finding->facts)
		if (fact->source == FROM_LOG && strstr(fact->text, line->text))
			return true;
	vec_each(device, &finding->also_on)
		is_about_it |= *device == line->device;
	return is_about_it && finding->layer < LAYER_LIMIT &&
	       (episode->began == NO_TIME || line->time + near >= episode->began) &&
	       (episode->ending != OVER || elapsed(episode->last, line->time) <= near);
}

static void doubt_lines(struct context *context, const struct logged_lines *lines, size_t to_quote)
{
	const struct host *host = context->host;
	const char *quoted = NULL;
	size_t compared = 0;

	for (size_t i = lines->count; i-- && to_quote && compared < MAX_LINES_COMPARED &&
				      is_recent(host, lines->items[i]->time);) {
		const struct logged *line = lines->items[i];
		bool is_explained = false;

		if (line->time >= host->end || may_be_shutdown(host, line->time) ||
		    (quoted && same_but_for_numbers(quoted, line->text)) || !is_error(host, line))
			continue;
		compared++;
		vec_each(finding, &context->found)
			is_explained = is_explained || accounts_for(host, *finding, line);
		if (is_explained)
			continue;
		lines_add(context->scope, &context->diagnosis->doubts,
			  "no check explains this line of the log, from %s ago: %s",
			  format_age(age_of(host, line->time)).text,
			  format_logged(context->scope, line));
		quoted = line->text;
		to_quote--;
	}
}

void doubt_the_log(struct context *context)
{
	vec_each(device, &context->host->devices) {
		struct location at = at_device(device->state);

		if (is_selected(&context->selection, &at))
			doubt_lines(context, &device->log, 1);
	}
	doubt_lines(context, &context->host->machine_log, MAX_MACHINE_LINES_QUOTED);
}
