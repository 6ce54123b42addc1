// SPDX-License-Identifier: GPL-2.0-or-later
/* Finding a device's driver, and what its log lines mean. */
#define _GNU_SOURCE
#include "drivers/table.h"

#include <ctype.h>

#include "util/text.h"

static const struct log_row core_log[] = {
	{ "NETDEV WATCHDOG: *transmit queue # timed out", LOG_WATCHDOG },
	{ "NETDEV WATCHDOG", LOG_WATCHDOG },
	/* From the bus and the IOMMU. */
	{ "severity=Uncorrect*(Fatal)", LOG_DEVICE_ERROR },
	{ "Uncorrect*(Fatal) error", LOG_DEVICE_ERROR },
	{ "AER: can't recover", LOG_DEVICE_ERROR },
	{ "change power state*inaccessible", LOG_DEVICE_ERROR },
	{ "not ready*giving up", LOG_RESET_FAILED },
	{ "Uncorrect*(Non-Fatal)", LOG_BUS_FAULT },
	{ "aer_uncor_severity: ", LOG_BUS_FAULT },
	{ "Request device [", LOG_BUS_FAULT },
	{ "IO_PAGE_FAULT", LOG_BUS_FAULT },
	{ "EEH: *Frozen", LOG_BUS_FAULT },
	/* Older kernels log a corrected error at KERN_ERR. Only its first line has the severity. */
	{ "severity=Correct", LOG_REMARK },
	{ "AER: *Correct@ error", LOG_REMARK },
	{ "] error status/mask=", LOG_REMARK },
	{ ".@: [@] ", LOG_REMARK },
	{ ".@: [ @] ", LOG_REMARK },
	{ "AER: [", LOG_REMARK },
	{ "Error of this Agent", LOG_REMARK },
	{ "aer_status: ", LOG_REMARK },
	{ "aer_layer=", LOG_REMARK },
	/* Drivers try files that need not exist, and say so themselves if they need one. */
	{ "firmware: failed to load ", LOG_REMARK },
	{ "Direct firmware load for ", LOG_REMARK },
	/* From a bond or a bridge. */
	{ "link status definitely down", LOG_PORT_DOWN },
	{ "link status down", LOG_REMARK },
	{ "link status up", LOG_REMARK },
	{ "the new active one", LOG_FAILOVER },
	{ "without any active interface", LOG_FAILOVER },
	{ "No 802.3ad response", LOG_REMARK },
	{ "with own address as source address", LOG_ERROR },
	/* From the stack. */
	{ "hw csum failure", LOG_ERROR },
	{ "Dead loop on", LOG_ERROR },
	{ "asks to queue packet", LOG_ERROR },
	{ "duplicate address", LOG_ERROR },
	{ "caps=(", LOG_ERROR },
	{ 0 },
};

/* What a bridge says of itself. "error received" is not here, since it may be about any device. */
static const struct log_row bridge_log[] = {
	{ "severity=Uncorrect*(Fatal)", LOG_DEVICE_ERROR },
	{ "DPC: containment event", LOG_DEVICE_ERROR },
	{ "subordinate device reset failed", LOG_RESET_FAILED },
	{ "AER: *evice recovery failed", LOG_RESET_FAILED },
	{ "AER: *evice recovery successful", LOG_RESET_DONE },
	{ 0 },
};

/* Phrases that mean the same whoever prints them, in any case. */
static const struct log_row common_phrases[] = {
	{ "unit hang", LOG_HANG },
	{ "tx hang", LOG_HANG },
	{ "tx timeout", LOG_HANG },
	{ "tx_timeout", LOG_HANG },
	{ "tx-timeout", LOG_HANG },
	{ "tx timed out", LOG_HANG },
	{ "transmit timeout", LOG_HANG },
	{ "transmit timed out", LOG_HANG },
	{ "link is up", LOG_LINK_UP },
	{ "link up", LOG_LINK_UP },
	{ "link is down", LOG_LINK_DOWN },
	{ "link down", LOG_LINK_DOWN },
	{ 0 },
};

/* The word "reset" alone also stands in lines about a VF, a PHY or a counter. */
static const struct log_row reset_phrases[] = {
	{ "reset failed", LOG_RESET_FAILED }, { "failed to reset", LOG_RESET_FAILED },
	{ "reset adapter", LOG_RESET },	      { "resetting", LOG_RESET },
	{ "initiating reset", LOG_RESET },    { 0 },
};

const struct driver *driver_of(const struct net_device *device)
{
	const struct driver *driver;

	for (size_t i = 0; (driver = driver_at(i)); i++)
		if (text_in_list(device->driver, driver->names))
			break;
	return driver;
}

static bool is_in_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

/* Where the text goes on behind a part of a pattern that it starts with, or NULL. */
static const char *skip_part(const char *text, const char *part, size_t length, int32_t *queue)
{
	for (const char *end = part + length; part < end; part++) {
		if (*part == '@') {
			if (!is_in_word(*text))
				return NULL;
			while (is_in_word(*text))
				text++;
			continue;
		}
		if (*part == '$')
			return *text ? NULL : text;
		if (*part != '#') {
			if (*text++ != *part)
				return NULL;
			continue;
		}
		if (!isdigit((unsigned char)*text))
			return NULL;

		unsigned long number = strtoul(text, NULL, 10);

		*queue = number < MAX_QUEUES ? (int32_t)number : NO_INDEX;
		text += strspn(text, "0123456789");
	}
	return text;
}

__attribute__((nonnull)) static bool matches(const char *text, const char *pattern, int32_t *queue)
{
	while (*pattern) {
		size_t length = strcspn(pattern, "*");
		const char *rest;

		while (!(rest = skip_part(text, pattern, length, queue)))
			if (!*text++)
				return false;
		text = rest;
		pattern += length + (pattern[length] == '*');
	}
	return true;
}

static const struct log_row *find_pattern(const struct log_row *row, const char *text,
					  int32_t *queue)
{
	for (; row && row->pattern; row++) {
		*queue = NO_INDEX;
		if (matches(text, row->pattern, queue))
			return row;
	}
	*queue = NO_INDEX;
	return NULL;
}

static enum log_kind find_phrase(const struct log_row *row, const char *text)
{
	while (row->pattern && !strcasestr(text, row->pattern))
		row++;
	return row->kind;
}

enum log_kind driver_log_kind(const struct net_device *device, const char *message, int32_t *queue)
{
	const struct driver *driver = driver_of(device);
	const struct log_row *row = find_pattern(driver ? driver->log : NULL, message, queue);

	if (row || (row = find_pattern(core_log, message, queue)))
		return row->kind;
	if (text_has_word(message, "VF") || text_has_word(message, "vf") ||
	    strcasestr(message, "timestamp"))
		return LOG_OTHER;

	enum log_kind kind = find_phrase(common_phrases, message);
	enum log_kind reset = driver ? LOG_OTHER : find_phrase(reset_phrases, message);

	if (kind == LOG_HANG && reset == LOG_RESET)
		return LOG_HANG_AND_RESET;
	return reset == LOG_OTHER ? kind : reset;
}

enum log_kind bridge_log_kind(const char *message)
{
	int32_t queue;
	const struct log_row *row = find_pattern(bridge_log, message, &queue);

	return row ? row->kind : LOG_OTHER;
}

bool driver_is_reset_function(const struct net_device *device, const char *function)
{
	const struct driver *driver = driver_of(device);
	char name[SYMBOL_NAME_SIZE] = "";

	/* The compiler names a function's copies and parts NAME.isra.0, NAME.cold and the like. */
	memcpy(name, function, min_u64(strcspn(function, "."), sizeof(name) - 1));
	return driver && driver->reset_functions && text_in_list(name, driver->reset_functions);
}
