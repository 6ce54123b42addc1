// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "analysis/log.h"

#include <ctype.h>
#include <stdio.h>

#include "drivers/drivers.h"
#include "netdev/host.h"
#include "netdev/log_names.h"
#include "target/object.h"

/* A line names its device near its start. */
#define WORDS_READ 10
#define WORDS_FOR_A_NAME 5
#define APEI_PREFIX "[Hardware Error]: "
#define MAX_BUS_DEPTH 32
/* A bridge's line is repeated for each function below it, and there may be hundreds. */
#define MAX_REPEATED_LINES 100000
#define WAITING_FOR "unregister_netdevice: waiting for "

struct word {
	const char *text;
	size_t length;
};

struct function {
	VEC(const struct net_device *) devices;
	/* The log has reported an error that a bridge's recovery would end. */
	bool awaits_recovery;
};

struct bridge {
	VEC(uint32_t) functions_below;
};

struct log_reader {
	struct host *host;
	struct intern_table bus_addresses;
	/* By the id of their bus address. A PF and its representors share one. */
	VEC(struct function) functions;
	struct intern_table bridge_addresses;
	VEC(struct bridge) bridges;
	size_t repeated_lines;
	/* What the section of an APEI record that is being printed amounts to. */
	enum log_kind apei_kind;
};

static size_t split(const char *text, struct word *words)
{
	static const char separators[] = " (),[]";
	size_t count = 0;

	while (count < WORDS_READ && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		words[count++] = (struct word){ text, length - (text[length - 1] == ':') };
		text += length;
	}
	return count;
}

static bool is_word(struct word word, const char *text)
{
	return text && strlen(text) == word.length && memcmp(word.text, text, word.length) == 0;
}

/* "0000:3b:00.0" */
static bool is_pci_address(struct word word)
{
	const char *end = word.text + word.length;

	return word.length >= strlen("0000:3b:00.0") && end[-2] == '.' && end[-5] == ':' &&
	       end[-8] == ':' && isxdigit((unsigned char)*word.text);
}

/* `address` is the first of `count` words. */
static const struct net_device *device_on(const struct function *function,
					  const struct word *address, size_t count)
{
	bool has_name = count > 1 && address->text[address->length] == ' ' &&
			address[1].text[address[1].length] == ':';

	for (size_t i = 1; i < count; i++)
		vec_each(device, &function->devices)
			if (is_word(address[i], (*device)->name))
				return *device;
	/* An address alone means the function, whose own netdev was made first. */
	return has_name && function->devices.count > 1 ? NULL : function->devices.items[0];
}

static const struct net_device *device_of_that_name(const struct net_device *first,
						    const char *text, bool starts_line)
{
	const struct net_device *meant = NULL;

	/* A container's veth may have the name that a NIC had when the line was logged. */
	if (!first->name_is_shared && (starts_line || !first->is_noqueue))
		return first;
	for (const struct net_device *device = first; device; device = device->next_same_name) {
		if (!device->driver || !text_has_word(text, device->driver))
			continue;
		if (meant)
			return NULL;
		meant = device;
	}
	return meant;
}

/* The IOMMUs name a function without its domain: "[3b:00.0]", "device=3b:00.0". */
static const struct net_device *device_of_iommu_fault(const struct log_reader *reader,
						      const char *text)
{
	const char *at = strstr(text, "Request device ["), *after = at ? strchr(at, '[') : NULL;
	char address[16];

	if (!after && (at = strstr(text, "IO_PAGE_FAULT device=")))
		after = strchr(at, '=');
	if (!after)
		return NULL;
	snprintf(address, sizeof(address), "0000:%.7s", after + strspn(after, "[="));

	uint32_t id = intern_find(&reader->bus_addresses, address, strlen(address));

	return id && id < reader->functions.count ? reader->functions.items[id].devices.items[0]
						  : NULL;
}

/* Sets `candidate` to one of the devices that the line may be about, even if it is ambiguous. */
static const struct net_device *device_of_line(const struct log_reader *reader, const char *text,
					       const struct net_device **candidate)
{
	const struct devices *devices = reader->host->state->devices;
	struct word words[WORDS_READ];
	size_t count = split(text, words);
	bool other_function = false;

	if ((*candidate = device_of_iommu_fault(reader, text)))
		return *candidate;
	for (size_t i = 0; i < count; i++) {
		uint32_t id = intern_find(&reader->bus_addresses, words[i].text, words[i].length);

		if (id && id < reader->functions.count) {
			*candidate = reader->functions.items[id].devices.items[0];
			return device_on(&reader->functions.items[id], &words[i], count - i);
		}
		other_function |= is_pci_address(words[i]);
	}
	for (size_t i = 0; i < min_u64(count, WORDS_FOR_A_NAME) && !other_function; i++) {
		uint32_t id = intern_find(&devices->names, words[i].text, words[i].length);
		const struct net_device *first = id ? devices->by_name.items[id - 1] : NULL;

		if (!first)
			continue;
		for (const struct net_device *each = first; each; each = each->next_same_name)
			if (!*candidate || (*candidate)->is_noqueue)
				*candidate = each;
		return device_of_that_name(first, text, i == 0);
	}
	return NULL;
}

static const struct {
	const char *phrase;
	enum log_kind kind;
	enum limit_kind limit;
} machine_lines[] = {
	{ "nf_conntrack: table full", LOG_LIMIT, LIMIT_CONNTRACK },
	{ "arp_cache: neighbor table overflow", LOG_LIMIT, LIMIT_ARP },
	{ "ipv4: Neighbour table overflow", LOG_LIMIT, LIMIT_ARP },
	{ "ndisc_cache: neighbor table overflow", LOG_LIMIT, LIMIT_ND },
	{ "IPv6: Neighbour table overflow", LOG_LIMIT, LIMIT_ND },
	{ "out of memory -- consider tuning tcp_mem", LOG_LIMIT, LIMIT_TCP_MEMORY },
	{ "too many orphaned sockets", LOG_LIMIT, LIMIT_ORPHANS },
	{ WAITING_FOR, .kind = LOG_UNREGISTER },
	{ "page allocation failure", .kind = LOG_NO_MEMORY },
	{ "nobody cared", .kind = LOG_NOBODY_CARED },
	{ "soft lockup", .kind = LOG_LOCKUP },
	{ "hard LOCKUP", .kind = LOG_LOCKUP },
	{ "detected stall", .kind = LOG_LOCKUP },
	{ "nf_queue: full at", .kind = LOG_ERROR },
	{ "dst cache overflow", .kind = LOG_ERROR },
	{ "Route cache is full", .kind = LOG_ERROR },
	{ "expectation table full", .kind = LOG_ERROR },
	{ "Possible SYN flooding", .kind = LOG_REMARK },
	{ "time wait bucket table overflow", .kind = LOG_REMARK },
};

static void find_machine_kind(struct logged *line)
{
	const char *text = line->text;

	if (starts_with(text, NFS_SERVER))
		line->kind = strstr(text, " not responding") ? LOG_ERROR : LOG_REMARK;
	/* The watchdog's own warning has a line that names the device. */
	if (starts_with(text, "WARNING: ") && !strstr(text, "dev_watchdog") &&
	    (strstr(text, " at net/") || strstr(text, " at drivers/net/")))
		line->kind = LOG_ERROR;
	for (size_t i = 0; i < COUNT_OF(machine_lines) && line->kind == LOG_OTHER; i++) {
		if (strcasestr(text, machine_lines[i].phrase)) {
			line->kind = machine_lines[i].kind;
			line->limit = machine_lines[i].limit;
		}
	}
}

const char *log_unregistering_name(struct scope *scope, const char *text)
{
	if (!starts_with(text, WAITING_FOR))
		return NULL;
	text += strlen(WAITING_FOR);
	return scope_printf(scope, "%.*s", (int)strcspn(text, " "), text);
}

static struct function *function_of(const struct log_reader *reader,
				    const struct net_device *device)
{
	const char *address = device->bus_address;

	return address ? &reader->functions.items[intern_find(&reader->bus_addresses, address,
							      strlen(address))]
		       : NULL;
}

static void keep_line(struct log_reader *reader, struct logged line)
{
	struct function *function = line.device && line.kind == LOG_DEVICE_ERROR
					    ? function_of(reader, line.device)
					    : NULL;

	if (function)
		function->awaits_recovery = true;
	*vec_push(reader->host->scope, &reader->host->log) = line;
}

static void repeat_below_bridge(struct log_reader *reader, struct word address, struct logged line)
{
	uint32_t id = intern_find(&reader->bridge_addresses, address.text, address.length);

	if (!id || id >= reader->bridges.count || line.kind == LOG_OTHER)
		return;
	vec_each(below, &reader->bridges.items[id].functions_below) {
		struct function *function = &reader->functions.items[*below];

		/* After an error that is not fatal, a recovery need reset nothing. */
		if ((line.kind == LOG_RESET_DONE && !function->awaits_recovery) ||
		    reader->repeated_lines++ >= MAX_REPEATED_LINES)
			continue;
		function->awaits_recovery = line.kind != LOG_RESET_DONE;
		line.device = function->devices.items[0];
		keep_line(reader, line);
	}
}

/* "pcieport 0000:00:1c.0: ..." Returns whether the line holds for the devices below. */
static bool take_bridge_line(struct log_reader *reader, struct logged line)
{
	struct word words[WORDS_READ];

	if (split(line.text, words) < 2 ||
	    !intern_find(&reader->bridge_addresses, words[1].text, words[1].length))
		return false;
	line.kind = bridge_log_kind(line.text);
	repeat_below_bridge(reader, words[1], line);
	return line.kind != LOG_OTHER;
}

/*
 * Firmware's report has the severity on one line, and the device on a later one. A report with no
 * "{number}" before it is about the previous boot.
 */
static void take_apei_line(struct log_reader *reader, struct logged line, const char *field)
{
	struct word words[WORDS_READ];
	size_t count = split(field, words);

	if (count == 4 && is_word(words[0], "Error") && is_word(words[2], "type"))
		reader->apei_kind = *line.text != '{'		       ? LOG_REMARK
				    : is_word(words[3], "fatal")       ? LOG_DEVICE_ERROR
				    : is_word(words[3], "recoverable") ? LOG_BUS_FAULT
								       : LOG_REMARK;
	if (count != 2 || !is_word(words[0], "device_id"))
		return;

	uint32_t id = intern_find(&reader->bus_addresses, words[1].text, words[1].length);

	line.kind = reader->apei_kind;
	if (line.kind == LOG_DEVICE_ERROR)
		repeat_below_bridge(reader, words[1], line);
	if (id && id < reader->functions.count) {
		line.device = reader->functions.items[id].devices.items[0];
		keep_line(reader, line);
	}
}

/* ixgbevf puts only its own name before a hang. With several devices it is nobody's. */
static void find_hang_of_driver(const struct log_reader *reader, struct logged *line)
{
	const struct net_device *found = NULL;
	struct word name = { line->text, strcspn(line->text, ":") };
	size_t count = 0;

	if (!strstr(line->text, "Unit Hang"))
		return;
	vec_each(device, &reader->host->state->devices->all) {
		if (is_word(name, device->driver)) {
			found = device;
			count++;
		}
	}
	if (found)
		line->kind = driver_log_kind(found, line->text, &line->queue);
	line->device = count == 1 ? found : NULL;
}

static void take_line(struct log_reader *reader, size_t index)
{
	const struct log_line *line = &reader->host->state->log.items[index];
	struct logged logged = { line->time, .queue = NO_INDEX, .text = line->text,
				 .index = index };
	const struct net_device *candidate = NULL;
	const char *apei = strstr(line->text, APEI_PREFIX);

	if (apei)
		return take_apei_line(reader, logged, apei + strlen(APEI_PREFIX));
	if (take_bridge_line(reader, logged))
		return;
	find_machine_kind(&logged);
	if (logged.kind == LOG_OTHER)
		logged.device = device_of_line(reader, line->text, &candidate);
	if (candidate)
		logged.kind = driver_log_kind(logged.device ? logged.device : candidate, line->text,
					      &logged.queue);
	else if (strstr(line->text, "NETDEV WATCHDOG"))
		logged.kind = LOG_WATCHDOG;
	else if (logged.kind == LOG_OTHER)
		find_hang_of_driver(reader, &logged);
	if (logged.device && (size_t)logged.queue >= logged.device->queues.count)
		logged.queue = NO_INDEX;
	if (logged.device || logged.kind != LOG_OTHER)
		keep_line(reader, logged);
}

static void find_bridges(struct log_reader *reader, const struct net_device *device,
			 uint32_t function)
{
	struct target *target = reader->host->state->target;
	struct scope *scope = reader->host->scope;
	uint64_t above = field_pointer(target, device->address, DEV_PARENT);

	for (unsigned depth = 0; above && depth < MAX_BUS_DEPTH; depth++) {
		above = object_number(
				object_get(object_at(target, NULL, "device", above), "parent"))
				.value;

		const char *name = field_string(target, above, DEVICE_NAME);

		if (!name || !is_pci_address((struct word){ name, strlen(name) }))
			continue;

		uint32_t id = intern(scope, &reader->bridge_addresses, name, strlen(name));
		struct bridge *bridge = vec_reach(scope, &reader->bridges, id);

		*vec_push(scope, &bridge->functions_below) = function;
	}
}

static int by_time(const void *a, const void *b)
{
	const struct logged *first = a, *second = b;
	int order = compare_u64(first->time, second->time);

	return order ? order : compare_u64(first->index, second->index);
}

void log_collect(struct host *host)
{
	const struct snapshot *snapshot = host->state;
	struct scope *scope = host->scope;
	struct log_reader reader = { .host = host };

	vec_each(device, &snapshot->devices->all) {
		if (!device->bus_address)
			continue;

		uint32_t id = intern(scope, &reader.bus_addresses, device->bus_address,
				     strlen(device->bus_address));
		struct function *function = vec_reach(scope, &reader.functions, id);

		if (!function->devices.count)
			find_bridges(&reader, device, id);
		*vec_push(scope, &function->devices) = device;
	}
	for (size_t i = 0; i < snapshot->log.count; i++) {
		if (i % 1024 == 1023 && target_cancelled(snapshot->target))
			break;
		take_line(&reader, i);
	}
	vec_sort(&host->log, by_time);

	struct mask *mask = snapshot->target->mask;
	const char *own_name = mask ? host_real_name(snapshot->target) : NULL;

	vec_each(line, &host->log) {
		struct logged_lines *lines =
			line->device ? &host_device(host, line->device)->log : &host->machine_log;

		/* Only now, as a host that is called "link" must not change what a line means. */
		line->text = log_mask_host(mask, own_name, line->text);
		*vec_push(scope, lines) = line;
	}
}

size_t log_count_before(const struct logged_lines *lines, uint64_t time)
{
	size_t low = 0, high = lines->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lines->items[middle]->time < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct logged *log_first(const struct logged_lines *lines, unsigned kinds, uint64_t from,
			       uint64_t until)
{
	for (size_t i = log_count_before(lines, from);
	     i < lines->count && lines->items[i]->time <= until; i++)
		if (kinds & LOGGED(lines->items[i]->kind))
			return lines->items[i];
	return NULL;
}

const struct logged *log_last(const struct logged_lines *lines, unsigned kinds, uint64_t from,
			      uint64_t until)
{
	for (size_t i = until == NO_TIME ? lines->count : log_count_before(lines, until + 1);
	     i-- && lines->items[i]->time >= from;)
		if (kinds & LOGGED(lines->items[i]->kind))
			return lines->items[i];
	return NULL;
}
