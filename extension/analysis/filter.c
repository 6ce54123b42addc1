// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/filter.h"

#include <fnmatch.h>
#include <netinet/in.h>
#include <stdio.h>

#include "util/paste.h"

bool pattern_matches(struct device_pattern pattern, const char *name)
{
	if (pattern.match == BY_PART)
		return strstr(name, pattern.text) != NULL;
	return same_text(pattern.text, name) ||
	       (pattern.match == BY_GLOB && fnmatch(pattern.text, name, FNM_NOESCAPE) == 0);
}

static bool is_link(const char *link, const struct net_device *other)
{
	return same_text(link, other->name) ||
	       (starts_with(link, "if") && same_text(link + 2, format_number(other->ifindex).text));
}

bool pattern_fits(struct device_pattern pattern, const struct net_device *device)
{
	if (!pattern_matches(pattern, device->name))
		return false;
	if (!pattern.link || (device->peer && is_link(pattern.link, device->peer)))
		return true;
	vec_each(lower, &device->lowers)
		if (is_link(pattern.link, *lower))
			return true;
	/* A tunnel has a link too, which is on no list. */
	return !device->peer && !device->lowers.count && !device->bus_address &&
	       (!device->name_is_shared || same_text(pattern.link, "NONE"));
}

static bool fits_any(const struct filter *filter, const struct net_device *device)
{
	vec_each(pattern, &filter->devices)
		if (pattern_fits(*pattern, device))
			return true;
	return !filter->devices.count;
}

bool filter_device_name(const struct filter *filter, const char *name)
{
	vec_each(pattern, &filter->devices)
		if (name && pattern_matches(*pattern, name))
			return true;
	return !filter->devices.count;
}

void filter_select_devices(struct scope *scope, struct filter *filter,
			   const struct devices *devices)
{
	VEC(const struct net_device *) to_do = { 0 };

	vec_each(device, &devices->all)
		if (fits_any(filter, device) &&
		    (!filter->netns.known || device->namespace.value == filter->netns.value))
			*vec_push(scope, &to_do) = device;
	while (to_do.count) {
		const struct net_device *device = to_do.items[--to_do.count];

		map_mark(scope, &filter->namespaces, device->net);
		if (map_mark(scope, &filter->selected, device->address))
			vec_each(lower, &device->lowers)
				*vec_push(scope, &to_do) = *lower;
	}
}

void filter_narrow_to(struct scope *scope, struct filter *filter, const struct net_device *device)
{
	memset(&filter->devices, 0, sizeof(filter->devices));
	memset(&filter->device_answers, 0, sizeof(filter->device_answers));
	filter->selected = (struct map){ 0 };
	*vec_push(scope, &filter->devices) = (struct device_pattern){ .text = device->name };
	map_mark(scope, &filter->selected, device->address);
}

bool filter_wants(const struct filter *filter, const struct net_device *device)
{
	return !filter_has_devices(filter) || map_get(&filter->selected, device->address);
}

static bool wants_name(const struct filter *filter, const struct trace *trace, uint32_t id)
{
	const struct net_device *device = trace_device(trace, id);
	const char *name = trace_name(trace, id);
	bool some = false, all = true;

	if (device)
		return filter_wants(filter, device);
	if (!trace_is_ambiguous(trace, id))
		return !filter->netns.known && filter_device_name(filter, name);
	for (device = devices_named(trace->devices, name); device;
	     device = device->next_same_name) {
		some |= filter_wants(filter, device);
		all &= filter_wants(filter, device);
	}
	if (some && !all)
		warn(trace->target->warnings,
		     "events of %s whose namespace cannot be told were left out; dev=%s alone "
		     "shows them",
		     name, paste_device(trace->scope, name));
	return all;
}

bool filter_device(struct filter *filter, const struct trace *trace, uint32_t name)
{
	if (!filter_has_devices(filter))
		return true;

	uint8_t *answer = vec_reach(trace->scope, &filter->device_answers, name);

	if (!*answer)
		*answer = 1 + wants_name(filter, trace, name);
	return *answer == 2;
}

static bool wants_irq_of(const struct filter *filter, const struct trace *trace, const char *name)
{
	for (const struct net_device *device = devices_named(trace->devices, name); device;
	     device = device->next_same_name)
		if (!device->is_noqueue && filter_wants(filter, device))
			return true;
	return !filter->netns.known && filter_device_name(filter, name);
}

bool filter_irq_name(const struct filter *filter, const struct trace *trace, const char *name)
{
	char start[64];

	for (const char *dash = strchr(name, '-'); dash; dash = strchr(dash + 1, '-')) {
		snprintf(start, sizeof(start), "%.*s", (int)(dash - name), name);
		if (wants_irq_of(filter, trace, start))
			return true;
	}
	return wants_irq_of(filter, trace, name);
}

bool filter_cpu(const struct filter *filter, uint32_t cpu)
{
	vec_each(range, &filter->cpus)
		if (cpu >= range->first && cpu <= range->last)
			return true;
	return !filter->cpus.count;
}

static bool prefix_holds(const struct prefix *prefix, const struct flow *flow,
			 const uint8_t *address)
{
	size_t whole = prefix->bits / 8;
	unsigned rest = prefix->bits % 8;

	if (!prefix->version)
		return true;
	return prefix->version == flow->version && memcmp(prefix->bytes, address, whole) == 0 &&
	       (!rest || (prefix->bytes[whole] ^ address[whole]) >> (8 - rest) == 0);
}

static bool has_wanted_addresses(const struct filter *filter, const struct flow *flow)
{
	return prefix_holds(&filter->source, flow, flow->source) &&
	       prefix_holds(&filter->destination, flow, flow->destination);
}

static bool has_wanted_ports(const struct filter *filter, const struct flow *flow)
{
	return flow->has_ports && filter_number(filter->source.port, flow->source_port) &&
	       filter_number(filter->destination.port, flow->destination_port) &&
	       (filter_number(filter->port, flow->source_port) ||
		filter_number(filter->port, flow->destination_port));
}

bool filter_cannot_try(const struct filter *filter, const struct flow *flow)
{
	if (!flow)
		return filter_has_addresses(filter);
	return filter_has_ports(filter) && !flow->has_ports && has_wanted_addresses(filter, flow) &&
	       (!flow->has_protocol || flow->protocol == IPPROTO_TCP ||
		flow->protocol == IPPROTO_UDP);
}

bool filter_flow(const struct filter *filter, const struct flow *flow)
{
	if (!filter_has_addresses(filter))
		return true;
	*filter->met_unread_header |= filter_cannot_try(filter, flow);
	return flow && has_wanted_addresses(filter, flow) &&
	       (!filter_has_ports(filter) || has_wanted_ports(filter, flow));
}

bool filter_is_set(const struct filter *filter)
{
	return filter_has_devices(filter) || filter->skb.known || filter->cpus.count ||
	       filter->pid.known || filter->queue.known || filter->since.known ||
	       filter->until.known || filter->slower.known || filter_has_addresses(filter);
}
