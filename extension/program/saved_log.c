// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/saved_log.h"

#include <regex.h>
#include <stdio.h>

#include "netdev/log_names.h"
#include "program/process.h"
#include "util/text.h"

#define MAX_LOG_BYTES ((long)256 << 20)
#define MAX_LINE 2048
/* A priority above this has a facility other than the kernel's. */
#define KERNEL_PRIORITIES 7

#define BUS_ADDRESS "[0-9a-f]+:[0-9a-f:.]+[0-9a-f]|virtio[0-9]+|[0-9a-f-]{36}"

enum pattern {
	LINE,
	NETDEV_PREFIX,
	WATCHDOG,
	QUEUE,
	BANNER,
	PATTERN_COUNT
};

static const char *const patterns[PATTERN_COUNT] = {
	[LINE] = "^(<([0-9]+)>)?\\[ *([0-9]{1,10})\\.([0-9]{6})\\](\\[ *[TC][0-9]+\\])? ?",
	[NETDEV_PREFIX] = ("^([[:alnum:]_-]+) (" BUS_ADDRESS ") ([^ :]{1,15}): "),
	[WATCHDOG] = "^NETDEV WATCHDOG: ([^ :]{1,15}) \\(([^ ]*)\\): ",
	[QUEUE] = "transmit queue ([0-9]{1,4}) timed out( ([0-9]{1,9}) ms)?",
	[BANNER] = "^Linux version ([^ ]+)",
};

struct reading {
	struct snapshot *snapshot;
	regex_t compiled[PATTERN_COUNT];
	const char *text;
	regmatch_t groups[6];
};

static bool matches(struct reading *reading, enum pattern pattern, const char *text)
{
	reading->text = text;
	return regexec(&reading->compiled[pattern], text, COUNT_OF(reading->groups),
		       reading->groups, 0) == 0;
}

static const char *group(const struct reading *reading, size_t index)
{
	regmatch_t match = reading->groups[index];

	return match.rm_so < 0
		       ? ""
		       : text_of("%.*s", match.rm_eo - match.rm_so, reading->text + match.rm_so);
}

static struct net_device *device_named(struct devices *devices, const char *name)
{
	vec_each(device, &devices->all)
		if (same_text(device->name, name))
			return device;
	*vec_push(&program_scope, &devices->all) = (struct net_device){ .name = name };
	return vec_last(&devices->all);
}

static void note_device(struct reading *reading, const char *text)
{
	static const char renamed[] = ": renamed from ";
	struct devices *devices = reading->snapshot->devices;
	const char *old = strstr(text, renamed);
	struct net_device *device = NULL;

	if (matches(reading, NETDEV_PREFIX, text)) {
		old = old ? old + strlen(renamed) : group(reading, 3);
		device = device_named(devices, text_of("%.*s", (int)strcspn(old, " "), old));
		device->driver = group(reading, 1);
		device->bus_address = group(reading, 2);
		device->name = group(reading, 3);
	} else if (matches(reading, WATCHDOG, text)) {
		device = device_named(devices, group(reading, 1));
		device->driver = device->driver ? device->driver : group(reading, 2);
	}
	if (!device || !matches(reading, QUEUE, text))
		return;

	uint64_t waited = strtoull(group(reading, 3), NULL, 10) * NS_PER_MS;

	device->queue_count.value =
		max_u64(device->queue_count.value, strtoul(group(reading, 1), NULL, 10) + 1);
	/* Each stall has lasted at least as long as the shortest that was reported. */
	if (!device->watchdog_period || waited < device->watchdog_period)
		device->watchdog_period = waited;
}

static void take_line(struct reading *reading, const char *line)
{
	struct snapshot *snapshot = reading->snapshot;

	if (!matches(reading, LINE, line))
		return;

	const char *priority = group(reading, 2), *raw = line + reading->groups[0].rm_eo;
	const char *text = text_escape(&program_scope, raw, strcspn(raw, "\r\n"));
	uint64_t time = strtoull(group(reading, 3), NULL, 10) * NS_PER_SEC +
			strtoull(group(reading, 4), NULL, 10) * 1000;

	if (strtoul(priority, NULL, 10) > KERNEL_PRIORITIES) {
		snapshot->program_lines++;
		return;
	}
	/* A console's log may go on with the next boot, which is not the one that hung. */
	if (matches(reading, BANNER, text) && snapshot->panic_began == NO_TIME) {
		snapshot->target->release = group(reading, 1);
		snapshot->log.count = snapshot->devices->all.count = 0;
		snapshot->now = NO_TIME;
	} else if (snapshot->panic_began != NO_TIME && time + NS_PER_SEC < snapshot->panic_began) {
		return;
	}
	snapshot->now = known_max(snapshot->now, time);
	log_note_death(snapshot, time, text);
	note_device(reading, text);
	*vec_push(&program_scope, &snapshot->log) =
		(struct log_line){ time, log_mask_names(snapshot->target->mask, text),
				   *priority && strtoul(priority, NULL, 10) <= LOGLEVEL_ERR };
}

void saved_log_read(const char *path, struct snapshot *snapshot)
{
	struct reading reading = { .snapshot = snapshot };
	FILE *file = fopen(path, "re");
	char line[MAX_LINE];

	if (!file || fseek(file, 0, SEEK_END) || ftell(file) > MAX_LOG_BYTES)
		die("%s is larger than %ld MB, which no kernel's log is", shown(path),
		    MAX_LOG_BYTES >> 20);
	rewind(file);
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		regcomp(&reading.compiled[i], patterns[i], REG_EXTENDED);
	while (fgets(line, sizeof(line), file) && !interrupted())
		take_line(&reading, line + (starts_with(line, "\xef\xbb\xbf") ? 3 : 0));
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		regfree(&reading.compiled[i]);
	fclose(file);
	snapshot->log_known = true;
}
