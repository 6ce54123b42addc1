// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "analysis/log.h"

#include <ctype.h>
#include <stdio.h>

#include "drivers/drivers.h"

/* A line names its device near its start. */
#define WORDS_READ 10
#define WORDS_FOR_A_NAME 5
#define WAITING_FOR "unregister_netdevice: waiting for "

struct word {
	const char *text;
	size_t length;
};

struct function {
	VEC(const struct net_device *) devices;
};

struct log_reader {
	struct host *host;
	struct intern_table bus_addresses;
	/* By the id of their bus address. A PF and its representors share one. */
	VEC(struct function) functions;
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
	snprintf(address, sizeof(address), "0000:%.7s", after + 1);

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

static void take_line(struct log_reader *reader, size_t index)
{
	struct host *host = reader->host;
	const struct log_line *line = &host->state->log.items[index];
	struct logged logged = { line->time, .queue = NO_INDEX, .text = line->text,
				 .index = index };
	const struct net_device *candidate = NULL;

	find_machine_kind(&logged);
	if (logged.kind == LOG_OTHER)
		logged.device = device_of_line(reader, line->text, &candidate);
	if (candidate)
		logged.kind = driver_log_kind(logged.device ? logged.device : candidate, line->text,
					      &logged.queue);
	else if (strstr(line->text, "NETDEV WATCHDOG"))
		logged.kind = LOG_WATCHDOG;
	if (logged.device && (size_t)logged.queue >= logged.device->queues.count)
		logged.queue = NO_INDEX;
	if (logged.device || logged.kind != LOG_OTHER)
		*vec_push(host->scope, &host->log) = logged;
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

		*vec_push(scope, &function->devices) = device;
	}
	for (size_t i = 0; i < snapshot->log.count; i++) {
		if (i % 1024 == 1023 && target_cancelled(snapshot->target))
			break;
		take_line(&reader, i);
	}
	vec_sort(&host->log, by_time);
	vec_each(line, &host->log) {
		struct logged_lines *lines =
			line->device ? &host_device(host, line->device)->log : &host->machine_log;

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
