// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "evidence/log.h"

#include <ctype.h>
#include <stdio.h>

#include "drivers/drivers.h"
#include "evidence/parts.h"

/* A line names its device near its start. */
#define WORDS_READ 10
#define WORDS_FOR_A_NAME 5
#define STACK_LINES 60
#define MOST_QUOTED_BYTES 200

struct word {
	const char *text;
	size_t length;
};

struct function {
	VEC(const struct net_device *) devices;
};

struct log_reader {
	struct evidence *evidence;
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

static const struct net_device *device_among_namesakes(const struct net_device *first,
						       const char *text, bool starts_line)
{
	const struct net_device *meant = NULL;

	/* A container's veth may have the name that a NIC had when the line was logged. */
	if (!first->name_is_shared && (starts_line || !first->passes_through))
		return first;
	for (const struct net_device *device = first; device; device = device->namesake) {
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
	const struct devices *devices = reader->evidence->snapshot->devices;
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
		for (const struct net_device *each = first; each; each = each->namesake)
			if (!*candidate || (*candidate)->passes_through)
				*candidate = each;
		return device_among_namesakes(first, text, i == 0);
	}
	return NULL;
}

static enum log_kind machine_kind(const char *text)
{
	static const struct {
		const char *phrase;
		enum log_kind kind;
	} phrases[] = {
		{ "page allocation failure", LOG_NO_MEMORY },
		{ "nobody cared", LOG_NOBODY_CARED },
		{ "soft lockup", LOG_LOCKUP },
		{ "hard LOCKUP", LOG_LOCKUP },
		{ "detected stall", LOG_LOCKUP },
		{ "nf_queue: full at", LOG_COMPLAINT },
		{ "dst cache overflow", LOG_COMPLAINT },
		{ "Route cache is full", LOG_COMPLAINT },
		{ "expectation table full", LOG_COMPLAINT },
		{ "Possible SYN flooding", LOG_REMARK },
		{ "time wait bucket table overflow", LOG_REMARK },
	};

	if (is_limit_complaint(text))
		return LOG_LIMIT;
	if (is_departure_complaint(text))
		return LOG_UNREGISTER;
	if (starts_with(text, "nfs: server ") && strstr(text, " not responding"))
		return LOG_COMPLAINT;
	/* The watchdog's own warning has a line that names the device. */
	if (starts_with(text, "WARNING: ") && !strstr(text, "dev_watchdog") &&
	    (strstr(text, " at net/") || strstr(text, " at drivers/net/")))
		return LOG_COMPLAINT;
	for (size_t i = 0; i < COUNT_OF(phrases); i++)
		if (strcasestr(text, phrases[i].phrase))
			return phrases[i].kind;
	return LOG_OTHER;
}

static void take_line(struct log_reader *reader, size_t index)
{
	struct evidence *evidence = reader->evidence;
	const struct log_line *line = &evidence->snapshot->log.items[index];
	struct logged logged = { line->time, machine_kind(line->text), NULL, NO_INDEX, line->text,
				 index };
	const struct net_device *candidate = NULL;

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
		*vec_push(evidence->scope, &evidence->log) = logged;
}

static int by_time(const void *a, const void *b)
{
	const struct logged *first = a, *second = b;
	int order = compare_u64(first->time, second->time);

	return order ? order : compare_u64(first->index, second->index);
}

void log_collect(struct evidence *evidence)
{
	const struct snapshot *snapshot = evidence->snapshot;
	struct scope *scope = evidence->scope;
	struct log_reader reader = { .evidence = evidence };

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
	vec_sort(&evidence->log, by_time);
	vec_each(line, &evidence->log) {
		struct logged_lines *lines = line->device
						     ? &evidence_of(evidence, line->device)->log
						     : &evidence->machine_log;

		*vec_push(scope, lines) = line;
	}
}

/* How many lines came before `time`. */
static size_t count_before(const struct logged_lines *lines, uint64_t time)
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
	for (size_t i = count_before(lines, from);
	     i < lines->count && lines->items[i]->time <= until; i++)
		if (kinds & LOGGED(lines->items[i]->kind))
			return lines->items[i];
	return NULL;
}

const struct logged *log_last(const struct logged_lines *lines, unsigned kinds, uint64_t from,
			      uint64_t until)
{
	for (size_t i = until == NO_TIME ? lines->count : count_before(lines, until + 1);
	     i-- && lines->items[i]->time >= from;)
		if (kinds & LOGGED(lines->items[i]->kind))
			return lines->items[i];
	return NULL;
}

const char *say_logged(struct scope *scope, const struct logged *line)
{
	size_t length = strlen(line->text), shown = min_u64(length, MOST_QUOTED_BYTES);

	while (shown < length && shown > MOST_QUOTED_BYTES / 2 && line->text[shown] != ' ')
		shown--;
	return scope_printf(scope, "[%s] %.*s%s", say_time(line->time).text, (int)shown, line->text,
			    shown < length ? " ..." : "");
}

void log_quote(struct scope *scope, struct facts *facts, const struct logged_lines *lines,
	       unsigned kinds, int32_t queue, uint64_t from, uint64_t until)
{
	unsigned quoted = 0;
	uint64_t more = 0, last = 0;

	for (size_t i = count_before(lines, from);
	     i < lines->count && lines->items[i]->time <= until; i++) {
		const struct logged *line = lines->items[i];

		if (!(kinds & LOGGED(line->kind)) ||
		    (queue != NO_INDEX && line->queue != NO_INDEX && line->queue != queue))
			continue;
		if (quoted & LOGGED(line->kind))
			more++;
		else
			*vec_push(scope, facts) =
				(struct fact){ FROM_LOG, say_logged(scope, line) };
		quoted |= LOGGED(line->kind);
		last = line->time;
	}
	if (more)
		facts_add(scope, facts, FROM_LOG, "and %" PRIu64 " more such line%s, up to %s",
			  more, plural(more), say_time(last).text);
}

bool log_shows_refill(const struct evidence *evidence, const struct logged *failure,
		      const struct net_device *device)
{
	static const char *const allocators[] = { "napi_alloc_",  "netdev_alloc_", "page_frag_",
						  "page_pool_",	  "alloc_rx",	   "rx_alloc",
						  "alloc_mapped", "fill" };
	const struct snapshot *snapshot = evidence->snapshot;
	bool allocates = false, in_driver = false;

	for (size_t i = failure->index + 1;
	     i < min_u64(snapshot->log.count, failure->index + STACK_LINES); i++) {
		const char *text = snapshot->log.items[i].text;

		/* "? name+0x10" is a stale word on the stack. */
		if (!strstr(text, "+0x") || strstr(text, "? "))
			continue;
		for (size_t j = 0; j < COUNT_OF(allocators); j++)
			allocates |= strstr(text, allocators[j]) != NULL;
		in_driver |= device->driver && text_has_word(text, device->driver);
		vec_each(napi, &device->napis)
			in_driver |= napi->poll && strstr(text, napi->poll);
	}
	return allocates && in_driver;
}
