// SPDX-License-Identifier: GPL-2.0-or-later
/* What the user asked to see. Filters apply to finished results, never to the pairing. */
#pragma once

#include "events/trace.h"

struct device_pattern {
	const char *text;
	enum {
		BY_NAME,
		BY_GLOB,
		BY_PART
	} match;
	/* What followed the @ of `ip link`: a lower device or a peer, by name or as if5. Or NULL.
	 */
	const char *link;
};

struct cpu_range {
	uint32_t first, last;
};

struct prefix {
	uint8_t bytes[16];
	uint8_t version; /* 0 if none was given */
	uint8_t bits;
	struct maybe port; /* of that same end */
};

/* How `stats` splits a device's packets. */
enum grouping {
	BY_DEVICE,
	BY_QUEUE,
	BY_CPU
};

struct filter {
	VEC(struct device_pattern) devices;
	struct maybe netns; /* an inode number */
	/* Set by filter_select_devices(): the addresses of those that the two above cover. */
	struct map selected;
	struct map namespaces; /* and of the struct net of each */
	VEC(struct cpu_range) cpus;
	struct maybe skb, pid, queue, port, since, until, slower;
	struct prefix source, destination;
	/* These select only sockets: one of their two ends, a program's name, and TCP or UDP. */
	struct prefix either;
	const char *comm;
	uint8_t protocol;
	/* With their addresses, if `either` is given. */
	const struct devices *all_devices;
	/* The process, addresses and ports stand for sockets that the diagnosis is asked about. */
	bool picks_sockets;
	/* Set when an address or port could not be tried on some packet. */
	bool *met_unread_header;
	/* By name id: 0 not asked yet, then 1 + whether it matches. */
	VEC(uint8_t) device_answers;
};

bool pattern_matches(struct device_pattern pattern, const char *name);
bool pattern_fits(struct device_pattern pattern, const struct net_device *device);
/* By dev= alone, and without the devices below. */
bool filter_device_name(const struct filter *filter, const char *name);
void filter_select_devices(struct scope *scope, struct filter *filter,
			   const struct devices *devices);
/* Makes a copy of a filter select this one device instead. */
void filter_narrow_to(struct scope *scope, struct filter *filter, const struct net_device *device);
/* Whether dev= and netns= fit the device, or one that is stacked on it. */
bool filter_wants(const struct filter *filter, const struct net_device *device);
/* The same for an event's name. An ambiguous one passes only if each device of that name does. */
bool filter_device(struct filter *filter, const struct trace *trace, uint32_t name);
/* An interrupt named NAME or NAME-something belongs to device NAME. */
bool filter_irq_name(const struct filter *filter, const struct trace *trace, const char *name);
bool filter_cpu(const struct filter *filter, uint32_t cpu);
/* Whether too little is known of a flow, which may be NULL, to try the addresses and ports. */
bool filter_cannot_try(const struct filter *filter, const struct flow *flow);
/* A packet whose flow is not known matches no address or port. */
bool filter_flow(const struct filter *filter, const struct flow *flow);

static inline bool filter_has_devices(const struct filter *filter)
{
	return filter->devices.count || filter->netns.known;
}

static inline bool filter_skb(const struct filter *filter, uint64_t address)
{
	return !filter->skb.known || filter->skb.value == address;
}

static inline bool filter_has_ports(const struct filter *filter)
{
	return filter->port.known || filter->source.port.known || filter->destination.port.known;
}

static inline bool filter_has_addresses(const struct filter *filter)
{
	return filter->source.version || filter->destination.version || filter_has_ports(filter);
}

static inline bool filter_has_sockets(const struct filter *filter)
{
	return filter_has_addresses(filter) || filter->pid.known || filter->either.version ||
	       filter->either.port.known || filter->comm || filter->protocol;
}

static inline bool filter_time(const struct filter *filter, uint64_t time)
{
	return time >= filter->since.value && (!filter->until.known || time <= filter->until.value);
}

static inline bool filter_number(struct maybe wanted, int32_t number)
{
	return !wanted.known || (number >= 0 && wanted.value == (uint64_t)number);
}

static inline bool filter_is_slow(const struct filter *filter, uint64_t duration)
{
	return duration != NO_TIME && duration > filter->slower.value;
}

bool filter_is_set(const struct filter *filter);
